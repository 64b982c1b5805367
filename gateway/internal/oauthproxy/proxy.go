package oauthproxy

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/seal"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

const (
	metadataPath  = "/.well-known/oauth-authorization-server"
	registerPath  = "/oauth/register"
	authorizePath = "/oauth/authorize"
	consentPath   = "/oauth/consent"
	callbackPath  = "/oauth/callback"
	tokenPath     = "/oauth/token"

	maxRequestBytes = 64 << 10
	providerTimeout = 30 * time.Second
)

// Config configures a [Proxy]. All fields are required.
type Config struct {
	// ResourceURLs are the public URLs of the MCP transports, that of streamable HTTP first. Its parent is the issuer.
	ResourceURLs []*url.URL
	Sealer       *seal.Sealer
	// GetProvider returns the provider of the current spec.
	GetProvider func(ctx context.Context, redirectURL string) (*credential.Provider, error)
	Logger      *slog.Logger
}

// Proxy serves the paths for which [IsProxyPath] is true, and authenticates the tokens that it issues. It is safe for
// concurrent use.
type Proxy struct {
	config      Config
	issuer      string
	routes      *http.ServeMux
	crossOrigin *http.CrossOriginProtection
	documents   *documentFetcher
	// openedTokens caches access tokens by their SHA-256 digest.
	openedTokens *lru.Cache[[sha256.Size]byte, accessToken]
}

// New returns a Proxy. It does not contact the provider.
func New(config Config) (*Proxy, error) {
	resource := config.ResourceURLs[0]
	if !weburl.IsSecure(resource) {
		return nil, errors.New("--oauth-proxy requires an https --public-url, or an http URL on loopback")
	}
	if config.Sealer.IsEphemeral() {
		return nil, fmt.Errorf("--oauth-proxy requires %s; generate a key with: openssl rand -base64 32", seal.KeysVariable)
	}
	p := &Proxy{
		config: config, issuer: strings.TrimSuffix(resource.JoinPath("..").String(), "/"),
		routes: http.NewServeMux(), crossOrigin: http.NewCrossOriginProtection(), documents: newDocumentFetcher(newPublicDialer()),
	}
	p.openedTokens, _ = lru.New[[sha256.Size]byte, accessToken](maxCachedTokens) // fails only for a size below one
	p.handleClientRoute(http.MethodGet, metadataPath, p.buildMetadata)
	p.handleClientRoute(http.MethodGet, metadataPath+"/", p.buildMetadata)
	p.handleClientRoute(http.MethodPost, registerPath, registerClient)
	p.handleClientRoute(http.MethodPost, tokenPath, p.grantTokens)
	p.handleBrowserRoute(http.MethodGet, authorizePath, p.serveAuthorization)
	p.handleBrowserRoute(http.MethodPost, consentPath, p.serveConsent)
	p.handleBrowserRoute(http.MethodGet, callbackPath, p.serveCallback)
	return p, p.crossOrigin.AddTrustedOrigin(weburl.FormatOrigin(resource))
}

// IsProxyPath reports whether a Proxy serves path.
func IsProxyPath(path string) bool {
	return strings.HasPrefix(path, "/oauth/") || strings.HasPrefix(path, metadataPath)
}

// IsSignInPath reports whether path starts a sign-in. The token endpoint is not: a rate limit by IP address would
// let anonymous requests through the same reverse proxy block the refresh of every signed-in user.
func IsSignInPath(path string) bool {
	return path == registerPath || path == authorizePath
}

// GetIssuer returns the issuer identifier, which has no trailing slash.
func (p *Proxy) GetIssuer() string { return p.issuer }

// GetCallbackURL returns the redirect URI to register with the provider.
func (p *Proxy) GetCallbackURL() string { return p.issuer + callbackPath }

// ServeHTTP implements http.Handler.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	p.routes.ServeHTTP(w, r)
}

func (p *Proxy) getProvider(ctx context.Context) (*credential.Provider, error) {
	ctx, cancel := context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	return p.config.GetProvider(ctx, p.GetCallbackURL())
}

// buildMetadata returns the authorization server metadata of RFC 8414.
func (p *Proxy) buildMetadata(*http.Request) (int, any, error) {
	return http.StatusOK, map[string]any{
		"issuer":                                         p.issuer,
		"authorization_endpoint":                         p.issuer + authorizePath,
		"token_endpoint":                                 p.issuer + tokenPath,
		"registration_endpoint":                          p.issuer + registerPath,
		"response_types_supported":                       []string{"code"},
		"response_modes_supported":                       []string{"query"},
		"grant_types_supported":                          []string{grantAuthorizationCode, grantRefreshToken},
		"token_endpoint_auth_methods_supported":          []string{"none"},
		"code_challenge_methods_supported":               []string{"S256"},
		"client_id_metadata_document_supported":          true,
		"authorization_response_iss_parameter_supported": true,
	}, nil
}
