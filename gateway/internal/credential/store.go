package credential

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/moby/sys/atomicwriter"
	"github.com/zalando/go-keyring"
)

const (
	keyringService = "mcp-gateway"
	storeVersion   = 1
)

// storedLogin is the data that `gateway login` saves. It suffices to refresh the token without environment variables.
type storedLogin struct {
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	Expiry       time.Time `json:"expiry,omitzero"`
	TokenURL     string    `json:"token_url"`
	ClientID     string    `json:"client_id"`
	ClientSecret string    `json:"client_secret,omitempty"`
	// Resource is the RFC 8707 resource indicator, which each refresh repeats.
	Resource string `json:"resource,omitempty"`
}

// loginRecord is the stored format, in the file and in the keyring. A file without Login indicates that the login is in
// the keyring, so the keyring, which may prompt the user, is opened only if a login exists.
type loginRecord struct {
	Version int          `json:"version"`
	Login   *storedLogin `json:"login,omitempty"`
}

// loginStore stores logins by name. directory is "" if the user has no configuration directory.
type loginStore struct{ directory string }

func newLoginStore(getenv func(string) string) loginStore {
	systemDirectory, _ := os.UserConfigDir()
	if root := cmp.Or(getenv("XDG_CONFIG_HOME"), systemDirectory); filepath.IsAbs(root) {
		return loginStore{filepath.Join(root, "mcp-gateway", "logins")}
	}
	return loginStore{}
}

func (s loginStore) getFilePath(name string) string { return filepath.Join(s.directory, name+".json") }

// getVersion returns a string that changes whenever the login is saved, or "" if there is no login.
func (s loginStore) getVersion(name string) string {
	if s.directory == "" {
		return ""
	}
	info, err := os.Stat(s.getFilePath(name))
	if err != nil {
		return ""
	}
	return info.ModTime().UTC().Format(time.RFC3339Nano)
}

// saveLogin stores l in the keyring, or in the file if that fails, and returns the location.
func (s loginStore) saveLogin(name string, l *storedLogin) (location string, err error) {
	if s.directory == "" {
		return "", errors.New("no configuration directory to store the login in; set HOME or XDG_CONFIG_HOME")
	}
	data, err := json.Marshal(loginRecord{storeVersion, l})
	if err != nil {
		return "", err
	}
	location = s.getFilePath(name)
	if keyring.Set(keyringService, name, string(data)) == nil {
		location, data = "the system keyring", fmt.Appendf(nil, `{"version":%d}`, storeVersion)
	}
	if err := os.MkdirAll(s.directory, 0o700); err != nil {
		return "", err
	}
	return location, atomicwriter.WriteFile(s.getFilePath(name), data, 0o600)
}

func (s loginStore) loadLogin(name string) (*storedLogin, error) {
	data, err := os.ReadFile(s.getFilePath(name))
	if err != nil {
		return nil, err
	}
	l, err := decodeRecord(data)
	if l != nil || err != nil {
		return l, err
	}
	text, err := keyring.Get(keyringService, name)
	if err != nil {
		return nil, fmt.Errorf("the system keyring: %w", err)
	}
	if l, err = decodeRecord([]byte(text)); l == nil && err == nil {
		err = errors.New("the keyring entry contains no login")
	}
	return l, err
}

func decodeRecord(data []byte) (*storedLogin, error) {
	var r loginRecord
	err := json.Unmarshal(data, &r)
	if r.Version > storeVersion {
		return nil, fmt.Errorf("the stored login has format %d, and this gateway reads format %d", r.Version, storeVersion)
	}
	if err != nil || r.Version != storeVersion {
		return nil, errors.New("the stored login is corrupt")
	}
	return r.Login, nil
}

// removeLogin deletes a login, and reports whether there was one.
func (s loginStore) removeLogin(name string) (bool, error) {
	if s.directory == "" {
		return false, nil
	}
	data, err := os.ReadFile(s.getFilePath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	l, decodeError := decodeRecord(data)
	// The keyring may contain an earlier login even if the current one is in the file.
	err = keyring.Delete(keyringService, name)
	if inKeyring := l == nil && decodeError == nil; inKeyring && err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return true, fmt.Errorf("the system keyring: %w", err)
	}
	return true, os.Remove(s.getFilePath(name))
}
