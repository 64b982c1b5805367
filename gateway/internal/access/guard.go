package access

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/role"
)

// TokenIssuer is an authorization server in this process.
type TokenIssuer interface {
	GetIssuer() string
	// AuthenticateToken returns the caller that token identifies, or an error that may be sent to the client.
	AuthenticateToken(token string) (caller.Caller, error)
}

// Config is the access policy. gateway.ServiceOptions documents the fields.
type Config struct {
	Tokens       []string
	Roles        role.List
	OIDC         OIDCConfig
	OAuthProxy   TokenIssuer // may be nil
	PublicURL    string
	AllowHosts   []string
	AllowOrigins []string
	RateLimit    float64
	RateBurst    int
	Logger       *slog.Logger // must not be nil
	// OnDenial is called for each denied request. It must not be nil.
	OnDenial func(ctx context.Context, reason, remoteAddress string)
}

// Guard applies a Config to requests. It is safe for concurrent use.
type Guard struct {
	publicURL *url.URL // nil: derived from each request
	hosts     hostAllowlist
	origins   originAllowlist
	tokens    staticTokens
	roles     role.List
	verifier  *oidcVerifier // nil without OIDC
	proxy     TokenIssuer   // nil without the OAuth proxy
	limiter   *rateLimiter  // nil without a rate limit
	// signInLimiter has a bucket for each IP address. It is separate so that anonymous requests evict no bucket of a caller.
	signInLimiter *rateLimiter
	onDenial      func(ctx context.Context, reason, remoteAddress string)
}

// New validates cfg and returns its Guard. It does not wait for OIDC discovery.
func New(ctx context.Context, cfg Config) (*Guard, error) {
	g := &Guard{proxy: cfg.OAuthProxy, roles: cfg.Roles, onDenial: cfg.OnDenial}
	var err error
	if cfg.PublicURL != "" {
		if g.publicURL, err = parsePublicURL(cfg.PublicURL); err != nil {
			return nil, err
		}
	}
	var errs [4]error
	g.hosts, errs[0] = newHostAllowlist(cfg.AllowHosts, g.publicURL)
	g.origins, errs[1] = newOriginAllowlist(cfg.AllowOrigins, g.publicURL)
	g.tokens, errs[2] = newStaticTokens(cfg.Tokens, cfg.Roles)
	g.limiter, errs[3] = newRateLimiter(cfg.RateLimit, cfg.RateBurst)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	g.signInLimiter, _ = newRateLimiter(cfg.RateLimit, 0) // the default burst admits a whole sign-in; RateLimit is valid
	if g.verifier, err = newOIDCVerifier(ctx, cfg.OIDC, cfg.Logger); err != nil {
		return nil, err
	}
	if len(g.roles) > 0 && g.AllowsAnonymous() {
		return nil, errors.New("roles with a claim or scope require authenticated callers: set --oidc-issuer and --oidc-audience, or --oauth-proxy")
	}
	return g, nil
}

// AllowsAnonymous reports whether requests are accepted without a token.
func (g *Guard) AllowsAnonymous() bool {
	return len(g.tokens) == 0 && g.verifier == nil && g.proxy == nil
}

// CheckReady returns an error if OIDC is the only authentication method and discovery has not yet succeeded.
func (g *Guard) CheckReady(ctx context.Context) error {
	if g.verifier == nil || len(g.tokens) > 0 {
		return nil
	}
	_, err := g.verifier.provider.getKeySet(ctx)
	return err
}

// AuthenticateRequest returns a copy of r with a caller.Caller in its context. It returns nil if it has written the
// response itself, which is a denial or a CORS preflight.
func (g *Guard) AuthenticateRequest(w http.ResponseWriter, r *http.Request) *http.Request {
	if !g.hosts.allowsRequest(r) {
		g.writeDenial(w, r, newHostDenial(r.Host))
		return nil
	}
	if origin, hasOrigin := r.Header["Origin"]; hasOrigin {
		switch {
		case len(origin) == 1 && g.origins.containsOrigin(origin[0]):
			if isPreflight := applyCORS(origin[0], w, r); isPreflight {
				return nil
			}
		case len(origin) != 1 || !g.isSameOrigin(origin[0], r):
			g.writeDenial(w, r, newOriginDenial())
			return nil
		}
	}
	identity, denied := g.identifyCaller(r)
	if denied == nil {
		denied = g.authorizeCaller(identity, r.URL.Path)
	}
	if denied == nil && g.limiter != nil {
		denied = g.limiter.allowRequest(identity.ID, time.Now())
		identity.RateLimiter = g.limiter.getBucket(identity.ID)
	}
	authenticated := r.WithContext(caller.NewContext(r.Context(), identity))
	if denied != nil {
		g.writeDenial(w, authenticated, denied)
		return nil
	}
	if !g.AllowsAnonymous() {
		// The token is intended for this server, so handlers must not forward it. Caller.Header retains it, for the
		// check that no forwarded header contains it.
		authenticated.Header = r.Header.Clone()
		delete(authenticated.Header, "Authorization")
	}
	return authenticated
}

// AdmitSignInRequest applies the rate limit of r's IP address. It returns false if it has written a denial.
func (g *Guard) AdmitSignInRequest(w http.ResponseWriter, r *http.Request) bool {
	if g.signInLimiter == nil {
		return true
	}
	denied := g.signInLimiter.allowRequest(formatAddressID(r), time.Now())
	if denied != nil {
		g.writeDenial(w, r, denied)
	}
	return denied == nil
}
