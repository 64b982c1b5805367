package fetch

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// ParseLocation converts a path or URL to an absolute URL without a fragment.
func ParseLocation(location string) (*url.URL, error) {
	scheme, _, _ := strings.Cut(strings.ToLower(location), "://")
	if strings.Contains(location, "://") && (scheme == "http" || scheme == "https" || scheme == "file") {
		u, err := url.Parse(location)
		if err != nil {
			return nil, fmt.Errorf("invalid URL: %w", errors.Unwrap(err))
		}
		u.Fragment, u.RawFragment = "", ""
		return u, nil
	}
	path, err := filepath.Abs(location)
	if err != nil {
		return nil, err
	}
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}, nil
}

// IsFile reports whether u has the file scheme.
func IsFile(u *url.URL) bool { return u.Scheme == "file" }

// ToFilePath returns the operating system path of a file URL.
func ToFilePath(u *url.URL) string {
	if path := strings.TrimPrefix(u.Path, "/"); filepath.VolumeName(path) != "" {
		return filepath.Clean(path) // a Windows drive
	}
	return filepath.Clean(u.Path)
}

// FormatLocation returns the path of a file URL, or any other URL in full.
func FormatLocation(u *url.URL) string {
	if IsFile(u) {
		return ToFilePath(u)
	}
	return u.String()
}

// formatDisplayName is FormatLocation without the userinfo and query, which can contain secrets.
func formatDisplayName(u *url.URL) string {
	return FormatLocation(&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath})
}

// RedactRef removes the userinfo and query from a $ref that is a URL.
func RedactRef(ref string) string {
	if u, err := ParseLocation(ref); err == nil && !IsFile(u) {
		_, fragment, _ := strings.Cut(ref, "#")
		return strings.TrimSuffix(formatDisplayName(u)+"#"+fragment, "#")
	}
	return ref
}

// SerializeOrigin returns the scheme, the host in lower case, and the port unless it is the default.
func SerializeOrigin(u *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":")
	switch u.Scheme {
	case "http":
		host = strings.TrimSuffix(host, ":80")
	case "https":
		host = strings.TrimSuffix(host, ":443")
	}
	return u.Scheme + "://" + host
}
