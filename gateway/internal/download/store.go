package download

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// MaxFileBytes is the size limit of one file.
const MaxFileBytes = 1 << 30

// ErrTooLarge is the error for a body above [MaxFileBytes].
var ErrTooLarge = fmt.Errorf("its size exceeds the download limit of %d GB", MaxFileBytes>>30)

const (
	entryPrefix = "download-"
	entryIDSize = 16
	// partialName is the name of a file until it is complete. No sanitized name starts with a dot.
	partialName = ".partial"
)

// A Store is a download directory, which it creates on first use. Several processes may share the directory.
type Store struct {
	directory string // absolute
	err       error  // why there is no directory

	maxFileBytes, maxTotalBytes int64
	usage                       usageEstimate
}

// NewStore returns the Store in directory, or in the user's cache directory if that is "". It does no I/O.
func NewStore(directory string) *Store {
	s := &Store{maxFileBytes: MaxFileBytes, maxTotalBytes: maxTotalBytes}
	if directory != "" {
		s.directory, s.err = filepath.Abs(directory)
	} else if directory, s.err = os.UserCacheDir(); s.err == nil {
		s.directory = filepath.Join(directory, "mcp-gateway", "downloads")
	}
	return s
}

// A File is a complete download.
type File struct {
	Path string
	Size int64
}

// FormatURL returns the file: URL of f.
func (f File) FormatURL() string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(f.Path), "/")}).String()
}

// SaveFile copies content to a new file, and then removes old files. name must come from [SelectFileName].
// After an error, which wraps that of content, no file remains.
func (s *Store) SaveFile(name string, content io.Reader) (File, error) {
	entry := filepath.Join(s.directory, entryPrefix+rand.Text()[:entryIDSize])
	if err := s.createEntry(entry); err != nil {
		return File{}, fmt.Errorf("cannot write to the download directory (--download-dir): %w", err)
	}
	file, partialPath := File{Path: filepath.Join(entry, name)}, filepath.Join(entry, partialName)
	var err error
	if file.Size, err = s.writeFile(partialPath, content); err == nil {
		err = os.Rename(partialPath, file.Path)
	}
	if err != nil {
		_ = os.RemoveAll(entry) // RemoveOldFiles tries again
		return File{}, err
	}
	if s.usage.addFile(file.Size, s.maxTotalBytes) {
		s.RemoveOldFiles(time.Now())
	}
	return file, nil
}

func (s *Store) createEntry(entry string) error {
	if s.err != nil {
		return s.err
	}
	if err := os.MkdirAll(s.directory, 0o700); err != nil {
		return err
	}
	return os.Mkdir(entry, 0o700)
}

func (s *Store) writeFile(path string, content io.Reader) (int64, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, io.LimitReader(content, s.maxFileBytes+1))
	if size > s.maxFileBytes {
		err = ErrTooLarge
	}
	return size, errors.Join(err, file.Close())
}

// FindDirectory returns the directory of a download, given the file's clean absolute path. It returns nil for any other
// path, including other files in the download directory.
func (s *Store) FindDirectory(path string) fs.FS {
	entry := filepath.Dir(path)
	if s.err != nil || filepath.Dir(entry) != s.directory || !isEntryName(filepath.Base(entry)) || filepath.Base(path) == partialName {
		return nil
	}
	return entryFS(entry)
}

func isEntryName(name string) bool {
	id, hasPrefix := strings.CutPrefix(name, entryPrefix)
	return hasPrefix && len(id) == entryIDSize && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// entryFS is a directory that no symbolic link can escape.
type entryFS string

func (e entryFS) Open(name string) (fs.File, error) { return os.OpenInRoot(string(e), name) }
