package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/atomicfile"
)

const (
	byteOrderMark = "\ufeff"
	backupSuffix  = ".gateway.bak"
)

var errConcurrentWrite = errors.New("another program keeps modifying the file; quit it and try again")

// configFile is a client's config as it was read.
type configFile struct {
	path           string // the path that the client reads
	target         string // path with symlinks resolved
	stateDirectory string
	content        []byte
	mode           fs.FileMode
	exists         bool
	isPrivate      bool // the file is not shared, so it may contain secrets
}

// readFile reads the target's file, which may be missing.
func (t Target) readFile() (*configFile, error) {
	f := &configFile{path: t.path, target: atomicfile.ResolveSymlinks(t.path), stateDirectory: t.host.getStateDirectory(), mode: 0o600}
	f.isPrivate = t.scope == User && !f.isInRepository(t.host.Home)
	if t.scope == Project {
		f.mode = 0o644
	}
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", f.path)
	}
	f.exists, f.mode = true, info.Mode().Perm()
	f.content, err = os.ReadFile(f.path)
	return f, err
}

// getText returns the content without a byte order mark, which parsers reject.
func (f *configFile) getText() []byte {
	return bytes.TrimPrefix(f.content, []byte(byteOrderMark))
}

// replaceText replaces the file's content, keeping its byte order mark. It returns the backup's path if the file
// existed.
func (f *configFile) replaceText(text []byte) (backup string, err error) {
	if bytes.HasPrefix(f.content, []byte(byteOrderMark)) {
		text = append([]byte(byteOrderMark), text...)
	}
	if f.mode&0o200 == 0 {
		return "", fmt.Errorf("%s is read-only: make it writable, or edit it by hand", f.path)
	}
	if err := os.MkdirAll(filepath.Dir(f.target), 0o755); err != nil {
		return "", err
	}
	defer acquireLock(f.stateDirectory)()
	// A running client also rewrites its config, at any time and without our lock.
	if current, _ := os.ReadFile(f.path); !bytes.Equal(current, f.content) {
		return "", fmt.Errorf("%s: %w", f.path, errConcurrentWrite)
	}
	if f.exists {
		if backup, err = f.writeBackup(); err != nil {
			return "", fmt.Errorf("%s was not modified, because it cannot be backed up: %w", f.path, err)
		}
	}
	return backup, atomicfile.Write(f.path, text, f.mode)
}

// getBackupPath returns a sibling of a private file. The backup of a shared file goes to the state directory, since a
// .gitignore rule for the file would not match it.
func (f *configFile) getBackupPath() string {
	if f.isPrivate {
		return f.path + backupSuffix
	}
	pathHash := sha256.Sum256([]byte(f.path))
	return filepath.Join(f.stateDirectory, "backups", hex.EncodeToString(pathHash[:8]), filepath.Base(f.path)+backupSuffix)
}

// writeBackup saves the old content with mode 0600, since it may contain the secrets of other servers.
func (f *configFile) writeBackup() (path string, err error) {
	path = f.getBackupPath()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, atomicwriter.WriteFile(path, f.content, 0o600)
}

// readBackupText returns the backup without a byte order mark, or nil if there is none.
func (f *configFile) readBackupText() []byte {
	content, _ := os.ReadFile(f.getBackupPath())
	return bytes.TrimPrefix(content, []byte(byteOrderMark))
}

// acquireLock serializes concurrent installations. If the lock file cannot be created, it proceeds without the lock.
func acquireLock(directory string) (unlock func()) {
	if os.MkdirAll(directory, 0o700) == nil {
		if unlock, err := lockedfile.MutexAt(filepath.Join(directory, "install.lock")).Lock(); err == nil {
			return unlock
		}
	}
	return func() {}
}

// isInRepository reports whether the resolved file is in a git work tree, as symlinked dotfiles are. It ignores a
// repository at or above home, which would contain every file.
func (f *configFile) isInRepository(home string) bool {
	home = atomicfile.ResolveSymlinks(home)
	for dir := filepath.Dir(f.target); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if relativePath, err := filepath.Rel(dir, home); err == nil && filepath.IsLocal(relativePath) {
			break
		}
		if fileExists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
