package config

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func isNameRune(r rune) bool {
	return r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func isValidAPIName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) })
}

// splitSpec splits a --spec value of the form [NAME=]LOCATION.
func splitSpec(value string) (name, location string) {
	if name, location, found := strings.Cut(value, "="); found && isValidAPIName(name) {
		return name, location
	}
	return "", value
}

// assignAPINames derives each missing name from the spec's location, which is known even while a URL is unreachable. On
// a collision it uses the directory name.
func assignAPINames(apis []gateway.API) {
	useCounts := map[string]int{}
	for _, api := range apis {
		name, _ := deriveNames(api.Spec)
		useCounts[cmp.Or(api.Name, name)]++
	}
	for i, api := range apis {
		name, directory := deriveNames(api.Spec)
		if useCounts[name] > 1 {
			name = directory
		}
		apis[i].Name = cmp.Or(api.Name, name)
	}
}

// deriveNames returns the spec's file name or, if that is generic, its directory name (for a file) or host name (for a
// URL). directory is the name of its directory or, at the root of a URL, of its host.
func deriveNames(location string) (name, directory string) {
	var file, fallback string
	if u, err := url.Parse(location); err == nil && gateway.IsURL(location) {
		file, directory = path.Base(u.Path), path.Base(path.Dir(u.Path))
		fallback, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(u.Hostname(), "www."), "api."), ".")
		if fallback == "localhost" || fallback == "127" || fallback == "::1" {
			fallback = "local" + u.Port()
		}
	} else if absolute, err := filepath.Abs(location); err == nil {
		file, fallback = filepath.Base(absolute), filepath.Base(filepath.Dir(absolute))
	}
	name = sanitizeName(strings.TrimSuffix(file, path.Ext(file)))
	if slices.Contains([]string{"", "openapi", "swagger", "spec", "index", "docs", "api-docs", "schema"}, name) {
		name = sanitizeName(fallback)
	}
	return name, cmp.Or(sanitizeName(directory), sanitizeName(fallback))
}

func sanitizeName(text string) string {
	const maxLength = 20
	name := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isNameRune(r) }), "_")
	return strings.Trim(name[:min(len(name), maxLength)], "_-")
}
