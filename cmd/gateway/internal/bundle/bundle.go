package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"time"
)

// RootDirectory is the placeholder for the unpacked bundle's directory in arguments and environment variables.
const RootDirectory = "${__dirname}"

// Bundle is the content of a bundle.
type Bundle struct {
	Name, Title, Version, Description, Author string

	Binaries []Binary // from ReadBinaries; at least one
	Files    []File
	Args     []string
	Env      map[string]string
	Settings []Setting
	Tools    []Tool
}

// File is a file that the server reads.
type File struct {
	Name    string // slash-separated
	Content []byte
}

// Setting is a value that the client prompts its user for.
type Setting struct {
	Variable    string // the environment variable that receives the value
	Description string
	Kind        SettingKind
	Required    bool
}

// SettingKind is the type of a setting's value.
type SettingKind string

// The setting kinds. A client masks a secret and stores it in the system keyring.
const (
	SecretValue   SettingKind = ""
	FilePath      SettingKind = "file"
	DirectoryPath SettingKind = "directory"
)

// addSetting adds a setting, unless one with the same variable exists.
func (b *Bundle) addSetting(setting Setting) {
	if !slices.ContainsFunc(b.Settings, func(other Setting) bool { return other.Variable == setting.Variable }) {
		b.Settings = append(b.Settings, setting)
	}
}

// Tool is shown to the user before the bundle is installed.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// EncodeZip returns the .mcpb file.
func (b *Bundle) EncodeZip() ([]byte, error) {
	manifest, err := json.MarshalIndent(b.buildManifest(), "", "  ")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err = addZipEntry(archive, File{"manifest.json", append(manifest, '\n')}, 0o644)
	for _, file := range b.Files {
		err = errors.Join(err, addZipEntry(archive, file, 0o644))
	}
	for _, binary := range b.Binaries {
		err = errors.Join(err, addZipEntry(archive, File{binary.getArchivePath(), binary.content}, 0o755))
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func addZipEntry(archive *zip.Writer, file File, mode fs.FileMode) error {
	header := &zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(mode)
	w, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = w.Write(file.Content)
	return err
}
