package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// Verifying a signature costs as much as a small tool call, so verified tokens are cached.
const (
	maxCachedTokens = 10_000
	tokenCacheTTL   = time.Minute
)

// oidcVerifier verifies the tokens of one OIDC provider.
type oidcVerifier struct {
	config   OIDCConfig
	provider *keyProvider
	cache    *lru.Cache[tokenDigest, cachedClaims]
}

// cachedClaims is the result of verifying a valid token.
type cachedClaims struct {
	identity  caller.Caller // without Token
	expiresAt time.Time
}

// newOIDCVerifier returns nil for a zero config.
func newOIDCVerifier(ctx context.Context, config OIDCConfig, logger *slog.Logger) (*oidcVerifier, error) {
	if config.Issuer == "" && config.Audience == "" && len(config.listConfiguredScopes()) == 0 {
		return nil, nil
	}
	if err := config.validateFields(); err != nil {
		return nil, err
	}
	cache, err := lru.New[tokenDigest, cachedClaims](maxCachedTokens)
	if err != nil {
		return nil, err
	}
	return &oidcVerifier{config: config, provider: newKeyProvider(ctx, config.Issuer, logger), cache: cache}, nil
}

func (v *oidcVerifier) authenticateToken(ctx context.Context, token string, digest tokenDigest) (caller.Caller, *denial) {
	claims, ok := v.cache.Get(digest)
	if !ok || !time.Now().Before(claims.expiresAt) {
		var denied *denial
		if claims, denied = v.verifyToken(ctx, token, digest); denied != nil {
			return caller.Caller{}, denied
		}
		v.cache.Add(digest, claims)
	}
	claims.identity.Token = token
	return claims.identity, nil
}

func (v *oidcVerifier) verifyToken(ctx context.Context, token string, digest tokenDigest) (cachedClaims, *denial) {
	idToken, denied := v.verifySignature(ctx, token)
	if denied != nil {
		return cachedClaims{}, denied
	}
	if !slices.Contains(idToken.Audience, v.config.Audience) {
		return cachedClaims{}, newInvalidTokenDenial("the token is for another audience")
	}
	var scopes scopeClaims
	var payload json.RawMessage
	if err := errors.Join(idToken.Claims(&scopes), idToken.Claims(&payload)); err != nil {
		return cachedClaims{}, newInvalidTokenDenial("the token's scopes must be a string or an array of strings")
	}
	granted := slices.Concat(scopes.Scope, scopes.Scp)
	readOnly, denied := v.config.authorizeScopes(granted)
	if denied != nil {
		return cachedClaims{}, denied
	}
	result := cachedClaims{
		identity:  caller.Caller{ID: "oidc:" + idToken.Subject, ReadOnly: readOnly, Claims: payload, Scopes: granted},
		expiresAt: time.Now().Add(tokenCacheTTL),
	}
	if idToken.Subject == "" {
		result.identity.ID = fmt.Sprintf("oidc-token:%x", digest[:16]) // tokens without a sub claim must not share one caller ID
	}
	if idToken.Expiry.Before(result.expiresAt) {
		result.expiresAt = idToken.Expiry
	}
	return result, nil
}

// verifySignature verifies the token's signature and its iss, exp and nbf claims.
func (v *oidcVerifier) verifySignature(ctx context.Context, token string) (*oidc.IDToken, *denial) {
	keys := &keyLookup{provider: v.provider}
	idToken, err := oidc.NewVerifier(v.config.Issuer, keys, &oidc.Config{
		SkipClientIDCheck: true, // verifyToken checks aud, to report a specific error
		// Discovery lists the algorithms of ID tokens only, so all asymmetric algorithms are accepted.
		SupportedSigningAlgs: []string{
			oidc.RS256, oidc.RS384, oidc.RS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.EdDSA,
		},
	}).Verify(ctx, token)
	_, expired := errors.AsType[*oidc.TokenExpiredError](err)
	switch {
	case err == nil:
		return idToken, nil
	case keys.unavailable:
		// A 401 would make the client discard a token that may be valid.
		return nil, &denial{
			statusCode: http.StatusServiceUnavailable, reason: "provider_unavailable",
			description: errProviderUnavailable.Error(), retryAfter: 5 * time.Second,
		}
	case expired:
		return nil, newInvalidTokenDenial("the token has expired, or has no expiry")
	default:
		return nil, newInvalidTokenDenial("the token is not a valid JWT signed by the issuer")
	}
}
