package weburl

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// ParseHTTP returns nil unless text is an absolute HTTP or HTTPS URL. It returns no error, which could expose a password.
func ParseHTTP(text string) *url.URL {
	if u, err := url.Parse(text); err == nil && IsHTTP(u) {
		return u
	}
	return nil
}

// IsHTTP reports whether u is an absolute HTTP or HTTPS URL.
func IsHTTP(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// FormatOrigin serializes the origin of u in the form that normalize uses to authorize references.
func FormatOrigin(u *url.URL) string { return normalize.FormatOrigin(u) }

// GetHostName returns the host of u in lower case, without its port or a trailing dot.
func GetHostName(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") }

// IsSecure reports whether u uses https, or http on loopback, so that its traffic cannot be read or modified in transit.
func IsSecure(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "http" && IsLoopback(u) }

// IsLoopback reports whether the host of u is localhost or a loopback address.
func IsLoopback(u *url.URL) bool {
	name := GetHostName(u)
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}
