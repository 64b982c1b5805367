package install

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

// savedSecretsVariable names the directory, under the user's state directory, with one file for each secret that the
// client would corrupt.
//
// Gemini CLI expands the value of a referenced variable again, and does not let a server inherit a variable with a
// secret's name. So the reference only tells the gateway which value is current, and the file has that value.
const savedSecretsVariable = "GATEWAY_SAVED_SECRETS"

// getSavedSecretsDirectory returns "" unless id has the generated format: it comes from a shared file.
func (h Host) getSavedSecretsDirectory(id string) string {
	if decoded, err := hex.DecodeString(id); err != nil || len(decoded) == 0 {
		return ""
	}
	return filepath.Join(h.getStateDirectory(), "secrets", id)
}

func getSavedSecretsID(env table) string {
	id, _ := env[savedSecretsVariable].(string)
	return id
}

// assignSavedSecretsID adds savedSecretsVariable to an entry that needs it. An existing id stays, since others may use it.
func (t Target) assignSavedSecretsID(entry *serverEntry, name string) {
	if slices.ContainsFunc(entry.referenced, t.client.corruptsSecret) && t.host.getSavedSecretsDirectory(getSavedSecretsID(entry.env)) == "" {
		hash := sha256.Sum256([]byte(t.path + "\x00" + name))
		entry.env[savedSecretsVariable] = hex.EncodeToString(hash[:8])
	}
}

func (c Client) corruptsSecret(secret Secret) bool {
	return c.expandsReferencedValues && c.expansionPattern.MatchString(secret.Value)
}

// saveSecrets writes the referenced secrets that the client corrupts, removes the files of others that have a value,
// and returns the manual steps.
func (t Target) saveSecrets(entry *serverEntry) (steps []string, err error) {
	directory := t.host.getSavedSecretsDirectory(getSavedSecretsID(entry.env))
	if directory == "" {
		return nil, nil
	}
	for _, secret := range entry.referenced {
		path := filepath.Join(directory, secret.Name)
		if t.client.corruptsSecret(secret) {
			steps = append(steps, t.client.Title+" would expand a part of "+secret.getSourceName()+", so a copy that only you can read is in "+
				path+". Run this command again when the value changes.")
			if err = os.MkdirAll(directory, 0o700); err == nil {
				err = atomicwriter.WriteFile(path, []byte(secret.Value), 0o600)
			}
		} else if !secret.Missing {
			err = os.RemoveAll(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// removeSavedSecrets deletes the saved secrets of an entry, if it has any.
func (h Host) removeSavedSecrets(entry table) error {
	return os.RemoveAll(h.getSavedSecretsDirectory(getSavedSecretsID(getEntryEnv(entry))))
}

// restoreSavedSecrets replaces each variable whose value may be the expansion of its saved secret.
func restoreSavedSecrets() {
	id := os.Getenv(savedSecretsVariable)
	if id == "" {
		return
	}
	host, _ := DetectHost() // without a home directory there are no files
	directory := host.getSavedSecretsDirectory(id)
	files, _ := os.ReadDir(directory) // missing for a user who has not run install
	for _, file := range files {
		saved, err := os.ReadFile(filepath.Join(directory, file.Name()))
		if received, isSet := os.LookupEnv(file.Name()); err == nil && isSet && isExpansionOf(received, string(saved)) {
			os.Setenv(file.Name(), string(saved))
		}
	}
}

// isExpansionOf reports whether received equals template outside the parts that look like variable references.
func isExpansionOf(received, template string) bool {
	literals := regexp.MustCompile(`\\?\$+(\{[^{}]*\}|[A-Za-z_]\w*)?|%\w+%`).Split(template, -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	isMatch, _ := regexp.MatchString(`(?s)^`+strings.Join(literals, ".*")+`$`, received) // false for invalid UTF-8
	return isMatch
}
