package credential

import (
	"net/url"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// trustedOrigins are the origins in the first spec that loaded. Reloads cannot extend them; otherwise write access to a
// watched spec would allow stealing the credentials.
type trustedOrigins struct {
	servers []string // sorted
	issuers []string // may receive passwords and client secrets, as may servers
}

func newTrustedOrigins(api *openapi.API, servers []*url.URL) *trustedOrigins {
	origins := new(trustedOrigins)
	for _, server := range servers {
		origins.servers = append(origins.servers, weburl.FormatOrigin(server))
	}
	slices.Sort(origins.servers)
	origins.servers = slices.Compact(origins.servers)
	for _, scheme := range api.Schemes {
		locations := []string{scheme.OpenIDConnectURL}
		for _, flow := range scheme.Flows {
			locations = append(locations, flow.TokenURL, flow.RefreshURL)
		}
		for _, location := range locations {
			if u, err := url.Parse(location); err == nil && u.Host != "" {
				origins.issuers = append(origins.issuers, weburl.FormatOrigin(u))
			}
		}
	}
	return origins
}

// IsTrustedOrigin reports whether the API's credentials may be sent to origin.
func (m *Manager) IsTrustedOrigin(origin string) bool {
	if slices.Contains(m.opts.TrustedOrigins, origin) {
		return true
	}
	origins := m.origins.Load()
	return origins != nil && slices.Contains(origins.servers, origin)
}

func (m *Manager) isTrustedIssuer(origin string) bool {
	return m.IsTrustedOrigin(origin) || slices.Contains(m.origins.Load().issuers, origin)
}
