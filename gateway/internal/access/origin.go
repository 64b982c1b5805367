package access

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// originAllowlist contains the allowed CORS origins, serialized as in the Origin header. "*" matches any origin.
type originAllowlist []string

func newOriginAllowlist(allowed []string, publicURL *url.URL) (originAllowlist, error) {
	var o originAllowlist
	for _, origin := range allowed {
		if origin == "*" {
			o = append(o, origin)
			continue
		}
		u, ok := parseOrigin(strings.TrimSuffix(origin, "/"))
		if !ok || strings.Contains(u.Host, "*") {
			return nil, fmt.Errorf("invalid allowed origin %q: expected a scheme and host such as https://app.example.com, or *", origin)
		}
		o = append(o, weburl.FormatOrigin(u))
	}
	if publicURL != nil {
		o = append(o, weburl.FormatOrigin(publicURL))
	}
	return o, nil
}

func (o originAllowlist) containsOrigin(origin string) bool {
	if slices.Contains(o, "*") {
		return true
	}
	u, ok := parseOrigin(origin)
	return ok && slices.Contains(o, weburl.FormatOrigin(u))
}

// isSameOrigin reports whether origin is this server's own origin. Equality with the Host header is not sufficient,
// since it also holds after DNS rebinding. Another port on the same host is a different origin.
func (g *Guard) isSameOrigin(origin string, r *http.Request) bool {
	u, ok := parseOrigin(origin)
	if !ok {
		return false
	}
	server, name := &url.URL{Host: r.Host}, weburl.GetHostName(u)
	sameHost := name == weburl.GetHostName(server) || weburl.IsLoopback(u) && weburl.IsLoopback(server)
	return sameHost && u.Port() == server.Port() && g.hosts.isTrustedName(name)
}

func parseOrigin(origin string) (*url.URL, bool) {
	u, err := url.Parse(origin)
	return u, err == nil && u.Host != "" && strings.EqualFold(origin, u.Scheme+"://"+u.Host)
}

// applyCORS sets the CORS headers for an allowed origin, and writes the response if r is a preflight request.
func applyCORS(origin string, w http.ResponseWriter, r *http.Request) (isPreflight bool) {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Add("Vary", "Origin")
	if r.Method != http.MethodOptions {
		h.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After, Mcp-Session-Id, Mcp-Protocol-Version")
		return false
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	// The header names are dynamic: tools define Mcp-Param-* headers, and --forward-header adds others.
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	h.Add("Vary", "Access-Control-Request-Headers")
	h.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}

func newOriginDenial() *denial {
	return &denial{
		statusCode:  http.StatusForbidden,
		reason:      "foreign_origin",
		description: "the Origin header is not allowed; allow it with --allow-origin",
	}
}
