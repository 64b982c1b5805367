package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SecretFileSuffix makes the variable that names a file with another variable's value: GATEWAY_TOKEN_FILE.
const SecretFileSuffix = "_FILE"

const maxSecretFileBytes = 1 << 20

// secretFileReaders maps a variable to the function that reads its file once, since the file may be a pipe.
var secretFileReaders sync.Map

// ReadSecret returns the value of an environment variable or, for an unset GATEWAY_* variable, the content of the file
// that NAME_FILE names. Only the files of requested variables are read, because another variable that ends in _FILE may
// have another meaning. The content stays out of the environment, which child processes inherit.
func ReadSecret(name string) (string, error) {
	value, fileVariable := os.Getenv(name), name+SecretFileSuffix
	if value != "" || !strings.HasPrefix(name, "GATEWAY_") || os.Getenv(fileVariable) == "" {
		return value, nil
	}
	read, _ := secretFileReaders.LoadOrStore(name, sync.OnceValues(func() (string, error) { return readSecretFile(fileVariable) }))
	value, err := read.(func() (string, error))()
	if err != nil {
		return "", fmt.Errorf("%s: %w", fileVariable, err)
	}
	return value, nil
}

// GetSecret is [ReadSecret] for a variable whose error has already been handled.
func GetSecret(name string) string {
	value, _ := ReadSecret(name)
	return value
}

// LocateSecretFile returns the absolute path that fileVariable names.
func LocateSecretFile(fileVariable string) (string, error) {
	return filepath.Abs(resolvePath("", os.Getenv(fileVariable)))
}

func readSecretFile(fileVariable string) (string, error) {
	path, err := LocateSecretFile(fileVariable)
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err) // without the path, which may be the secret itself
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSecretFileBytes+1))
	value := strings.TrimSpace(string(content))
	switch {
	case err != nil:
		return "", err
	case value == "" || len(content) > maxSecretFileBytes:
		return "", fmt.Errorf("%s must contain 1 to %d bytes", path, maxSecretFileBytes)
	}
	return value, nil
}
