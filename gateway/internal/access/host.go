package access

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// hostAllowlist contains the allowed host names, in lower case and without ports. "*" matches any name.
type hostAllowlist []string

func newHostAllowlist(names []string, publicURL *url.URL) (hostAllowlist, error) {
	var h hostAllowlist
	for _, name := range names {
		if name != "*" && (parseHostName(name) == "" || strings.ContainsAny(name, "/*@ ")) {
			return nil, fmt.Errorf("invalid allowed host %q: expected a name such as mcp.example.com, or *", name)
		}
		h = append(h, parseHostName(name))
	}
	if publicURL != nil {
		h = append(h, parseHostName(publicURL.Host))
	}
	return h, nil
}

// allowsRequest prevents DNS rebinding, in which a web page reaches a private server through a name that its author
// controls. An empty allowlist accepts any name on a non-loopback connection, where the server's own names are unknown;
// the Origin check rejects such a page there.
func (h hostAllowlist) allowsRequest(r *http.Request) bool {
	if h.isTrustedName(parseHostName(r.Host)) || slices.Contains(h, "*") {
		return true
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return len(h) == 0 && ok && !local.IP.IsLoopback()
}

// isTrustedName reports whether name is localhost, an IP address or allowlisted, and so not subject to DNS rebinding.
func (h hostAllowlist) isTrustedName(name string) bool {
	if name == "localhost" || slices.Contains(h, name) {
		return true
	}
	_, err := netip.ParseAddr(name)
	return err == nil
}

func parseHostName(authority string) string { return weburl.GetHostName(&url.URL{Host: authority}) }

func newHostDenial(host string) *denial {
	return &denial{
		statusCode:  http.StatusForbidden,
		reason:      "foreign_host",
		description: fmt.Sprintf("the Host header %.255s is not allowed; allow it with --public-url or --allow-host", parseHostName(host)),
	}
}
