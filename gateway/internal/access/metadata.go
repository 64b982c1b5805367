package access

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// The paths of the MCP transports.
const (
	MCPPath     = "/mcp"
	SSEPath     = "/sse"
	MessagePath = "/message"
)

func parsePublicURL(rawURL string) (*url.URL, error) {
	u := weburl.ParseHTTP(rawURL)
	if u == nil || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("--public-url must be an HTTP URL such as https://mcp.example.com/mcp, without userinfo, query or fragment")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = MCPPath
	}
	return u, nil
}

// ListResourceURLs returns the URLs of streamable HTTP and of legacy SSE for the value of --public-url.
func ListResourceURLs(publicURL string) ([]*url.URL, error) {
	u, err := parsePublicURL(publicURL)
	if err != nil {
		return nil, err
	}
	return []*url.URL{u, u.JoinPath("..", SSEPath)}, nil
}

// IsMetadataPath reports whether path is an RFC 9728 well-known path for protected resource metadata.
func IsMetadataPath(path string) bool {
	rest, ok := strings.CutPrefix(path, server.WellKnownProtectedResourcePath)
	return ok && (rest == "" || rest[0] == '/')
}

// ServeMetadata serves the protected resource metadata, which names the authorization server. It requires no token, and
// responds with 404 if there is none.
func (g *Guard) ServeMetadata(w http.ResponseWriter, r *http.Request) {
	switch issuer, scopes := g.getAuthorizationServer(); {
	case issuer == "":
		http.NotFound(w, r)
	case !g.hosts.allowsRequest(r):
		g.writeDenial(w, r, newHostDenial(r.Host))
	default:
		server.NewProtectedResourceMetadataHandler(server.ProtectedResourceMetadataConfig{
			Resource:               g.getResourceURL(r).String(),
			AuthorizationServers:   []string{issuer},
			ScopesSupported:        scopes,
			BearerMethodsSupported: []string{"header"},
		}).ServeHTTP(w, r)
	}
}

// getAuthorizationServer returns the issuer at which clients get a token, or "", and the scopes that they should request.
func (g *Guard) getAuthorizationServer() (issuer string, scopes []string) {
	switch {
	case g.proxy != nil:
		return g.proxy.GetIssuer(), nil
	case g.verifier != nil:
		return g.verifier.config.Issuer, g.listOIDCScopes()
	}
	return "", nil
}

// getResourceURL returns the endpoint URL as r's client knows it. Clients reject metadata for any other resource.
func (g *Guard) getResourceURL(r *http.Request) *url.URL {
	u := g.publicURL
	if u == nil {
		u = &url.URL{Scheme: "http", Host: r.Host, Path: MCPPath}
		// An incorrect value in this header affects only the response to the client that sent it.
		if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
			u.Scheme = "https"
		}
	}
	if strings.HasSuffix(r.URL.Path, SSEPath) || r.URL.Path == MessagePath {
		return u.JoinPath("..", SSEPath)
	}
	return u
}

func (g *Guard) formatMetadataURL(r *http.Request) string {
	u := g.getResourceURL(r)
	return weburl.FormatOrigin(u) + server.ProtectedResourceMetadataPath(u.String())
}
