package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// resolvePath expands a leading ~/ and joins a relative path to baseDirectory, if that is not empty. URLs and paths
// that start with a variable are returned unchanged.
func resolvePath(baseDirectory, path string) string {
	if rest, found := strings.CutPrefix(filepath.ToSlash(path), "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if baseDirectory == "" || path == "" || gateway.IsURL(path) || filepath.IsAbs(path) || strings.HasPrefix(path, "${") {
		return path
	}
	return filepath.Join(baseDirectory, path)
}

// SplitPath splits a value of a path flag into the NAME= prefix that --spec allows, and the path.
func (f *Flag) SplitPath(value string) (prefix, path string) {
	if path = value; f.Name == specFlag {
		_, path = splitSpec(value)
	}
	return strings.TrimSuffix(value, path), path
}

// ResolveValue resolves the path in value against baseDirectory. Values of other flags are returned unchanged.
func (f *Flag) ResolveValue(baseDirectory, value string) string {
	if f.Path == NotPath {
		return value
	}
	prefix, path := f.SplitPath(value)
	return prefix + resolvePath(baseDirectory, path)
}

func (f *Flag) resolvePaths(baseDirectory string) error {
	if f.Path == NotPath {
		return nil
	}
	values := f.getValues()
	for i, value := range values {
		values[i] = f.ResolveValue(baseDirectory, value)
	}
	return f.replaceValues(values)
}
