package access

import (
	"context"
	"net"
	"net/http"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// identifyCaller identifies the caller by bearer token, or by IP address if no authentication is configured.
func (g *Guard) identifyCaller(r *http.Request) (*caller.Caller, *denial) {
	if g.AllowsAnonymous() {
		return &caller.Caller{ID: formatAddressID(r), Header: r.Header}, nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, &denial{statusCode: http.StatusUnauthorized, reason: "missing_token", description: "send a bearer token in the Authorization header"}
	}
	identity, denied := g.authenticateToken(r.Context(), token)
	if denied != nil {
		return nil, denied
	}
	identity.Header = r.Header
	return &identity, nil
}

func formatAddressID(r *http.Request) string {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	return "address:" + address
}

// authenticateToken maps a bearer token to a caller and its permissions. It tries static tokens, then the OAuth
// proxy or OIDC.
func (g *Guard) authenticateToken(ctx context.Context, token string) (caller.Caller, *denial) {
	digest := hashToken(token)
	if id, ok := g.tokens.findCallerID(digest); ok {
		return caller.Caller{ID: id}, nil
	}
	if g.proxy != nil {
		identity, err := g.proxy.AuthenticateToken(token)
		if err != nil {
			return identity, newInvalidTokenDenial("invalid access token: " + err.Error())
		}
		return identity, nil
	}
	if g.verifier == nil {
		return caller.Caller{}, newInvalidTokenDenial("unknown bearer token")
	}
	return g.verifier.authenticateToken(ctx, token, digest)
}
