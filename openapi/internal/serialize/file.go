package serialize

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/naming"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
)

// maxFileBytes limits the size of a file that an argument references.
const maxFileBytes = 64 << 20

// A FileSet is a file system, and single files outside it.
type FileSet struct {
	// FS may be nil.
	fs.FS
	// FindDirectory returns the directory that contains a clean absolute path, or nil if that file may not be read.
	FindDirectory func(path string) fs.FS
}

func newFileSource(files fs.FS, dir string) fileSource {
	set, isSet := files.(FileSet)
	if !isSet {
		set.FS = files
	}
	return fileSource{FileSet: set, dir: dir}
}

// A fileSource resolves file arguments.
type fileSource struct {
	FileSet
	// dir is the absolute path of FS, if known.
	dir string
	// expectsBase64 is true if the spec declares the content itself as base64.
	expectsBase64 bool
}

// A fileContent is the content of a file argument. Its name and type may be unknown.
type fileContent struct {
	name, contentType string
	data              []byte
}

// readArgument resolves a data: URL, a file: path, or literal content.
func (s fileSource) readArgument(v Value) (fileContent, error) {
	text := v.GetText()
	switch {
	case !isContentURL(text):
		return fileContent{data: text}, s.checkLiteralContent(text)
	case bytes.EqualFold(text[:schemeSize], []byte("data:")):
		return readDataURL(text[schemeSize:])
	}
	return s.readFile(string(text[schemeSize:]))
}

// readDataURL parses the part after "data:". A name or filename parameter sets the file name.
func readDataURL(rest []byte) (f fileContent, err error) {
	head, payload, ok := bytes.Cut(rest, []byte(","))
	if !ok {
		return f, errors.New(`is a data: URL without a comma; write it as "data:TYPE;base64,CONTENT"`)
	}
	header, encoded := string(head), false
	if at := len(header) - len(";base64"); at >= 0 && strings.EqualFold(header[at:], ";base64") {
		header, encoded = header[:at], true
	}
	if header != "" {
		if f, err = readDataHeader(header); err != nil {
			return f, err
		}
	}
	if bytes.IndexByte(payload, '%') >= 0 {
		text, err := url.PathUnescape(string(payload))
		if err != nil {
			return f, errors.New(`is a data: URL with a "%" that is not a valid percent-escape; write it as "%25"`)
		}
		payload = []byte(text)
	}
	if f.data = payload; encoded {
		if f.data, err = base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(payload, "=\r\n")); err != nil {
			return f, fmt.Errorf("is a data: URL with %w", err)
		}
	}
	return f, nil
}

func readDataHeader(header string) (fileContent, error) {
	if header[0] == ';' {
		header = "text/plain" + header
	}
	mediaType, parameters, err := mime.ParseMediaType(header)
	if err != nil {
		return fileContent{}, errors.New("is a data: URL whose media type is not valid")
	}
	name := cmp.Or(parameters["name"], parameters["filename"])
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	delete(parameters, "name")
	delete(parameters, "filename")
	return fileContent{name: name, contentType: mime.FormatMediaType(mediaType, parameters)}, nil
}

// readFile reads the location after "file:", which is a URL if it starts with two slashes, and otherwise a literal path.
func (s fileSource) readFile(location string) (fileContent, error) {
	files, name, err := s.resolveFile(location)
	if err != nil {
		return fileContent{}, err
	}
	data, err := readRegularFile(files, name)
	if err != nil {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		return fileContent{}, fmt.Errorf("references the file %q, which cannot be read: %w", name, err)
	}
	return fileContent{name: path.Base(name), contentType: mime.TypeByExtension(path.Ext(name)), data: data}, nil
}

// resolveFile returns the file system that may be read for location, and the file's name within it.
func (s fileSource) resolveFile(location string) (fs.FS, string, error) {
	if rest, isURL := strings.CutPrefix(location, "//"); isURL {
		unescaped, err := url.PathUnescape(rest)
		if err != nil {
			return nil, "", errors.New(`is a file: URL with a "%" that is not a valid percent-escape`)
		}
		location = unescaped
		if rest, ok := strings.CutPrefix(location, "localhost/"); ok {
			location = "/" + rest
		}
		// In a URL, a slash precedes the drive letter of Windows.
		if rest := strings.TrimPrefix(location, "/"); filepath.VolumeName(rest) != "" {
			location = rest
		}
	}
	name := filepath.Clean(filepath.FromSlash(location))
	if s.FindDirectory != nil {
		if directory := s.FindDirectory(name); directory != nil {
			return directory, filepath.Base(name), nil
		}
	}
	if s.FS == nil {
		return nil, "", errors.New("is a file: path, but reading files requires --files-dir; send the content as text or a data: URL")
	}
	if relative, err := filepath.Rel(s.dir, name); err == nil && filepath.IsAbs(name) {
		name = relative
	}
	if !filepath.IsLocal(name) {
		return nil, "", fmt.Errorf("references the file %q, which is outside --files-dir", plaintext.TruncateText(location, plaintext.MaxSummaryBytes))
	}
	return s.FS, filepath.ToSlash(name), nil
}

var (
	errFileSize   = fmt.Errorf("file size exceeds the limit of %d MB", maxFileBytes>>20)
	errBase64Size = fmt.Errorf("exceeds the limit of %d MB for the files in the base64 fields of one call", maxFileBytes>>20)
)

func readRegularFile(files fs.FS, name string) ([]byte, error) {
	// Stat first, because opening a named pipe would block.
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxFileBytes:
		return nil, errFileSize
	}
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err = content.ReadFrom(io.LimitReader(f, maxFileBytes+1)); err == nil && content.Len() > maxFileBytes {
		err = errFileSize
	}
	return content.Bytes(), err
}

// getUploadName returns the file name of the upload. Servers often check the extension, so fallback gets one from the content
// type.
func (f fileContent) getUploadName(fallback string) string {
	if base := path.Base(strings.ReplaceAll(f.name, `\`, "/")); strings.Trim(base, "./") != "" {
		return base
	}
	fallback = cmp.Or(naming.SanitizeToolName(fallback), "file")
	_, subtype, _ := strings.Cut(mediatype.StripParameters(f.contentType), "/")
	if subtype, _, _ = strings.Cut(subtype, "+"); subtype == "plain" {
		subtype = "txt"
	}
	if subtype == "" || !ascii.IsWord(subtype, "") {
		return fallback
	}
	return fallback + "." + subtype
}

// selectContentType returns the content type of f if the comma-separated list allowed matches it, and otherwise the first allowed
// type.
func (f fileContent) selectContentType(allowed string) string {
	baseType := mediatype.StripParameters(f.contentType)
	for pattern := range strings.SplitSeq(allowed, ",") {
		prefix, wildcard := strings.CutSuffix(cmp.Or(mediatype.StripParameters(pattern), "*/*"), "*")
		if baseType != "" && (baseType == prefix || wildcard && strings.HasPrefix(baseType, strings.TrimPrefix(prefix, "*/"))) {
			return f.contentType
		}
	}
	return cmp.Or(findConcreteType(allowed), f.contentType, mediatype.OctetStream)
}

// findConcreteType returns the first valid type without a wildcard in a comma-separated list, or "".
func findConcreteType(contentTypes string) string {
	for contentType := range strings.SplitSeq(contentTypes, ",") {
		if contentType = strings.TrimSpace(contentType); !strings.Contains(contentType, "*") && ascii.IsHeaderValue(contentType) {
			return contentType
		}
	}
	return ""
}
