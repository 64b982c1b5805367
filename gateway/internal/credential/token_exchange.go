package credential

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/url"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// getExchangedToken exchanges the caller's token for a backend token (RFC 8693).
func (o *oauthClient) getExchangedToken(ctx context.Context, key, scopes string) (*accessToken, error) {
	c := caller.FromContext(ctx)
	if c == nil || c.Token == "" {
		return nil, errors.New("token exchange needs a caller with an OIDC token; serve with --listen and --oidc-issuer")
	}
	// The cache key uses the token, not the principal: two tokens of one principal can differ in scope.
	subject := sha256.Sum256([]byte(c.Token))
	return o.manager.tokens.getOrFetch(ctx, key+string(subject[:]), func(ctx context.Context, _ *accessToken) (*accessToken, error) {
		const accessTokenType = "urn:ietf:params:oauth:token-type:access_token"
		issued, err := o.requestToken(ctx, url.Values{
			"grant_type":           {"urn:ietf:params:oauth:grant-type:token-exchange"},
			"subject_token":        {c.Token},
			"subject_token_type":   {accessTokenType},
			"requested_token_type": {accessTokenType},
		}, scopes, newSecrets(c.Token))
		if err != nil {
			return nil, err
		}
		if issued.AccessToken == c.Token {
			return nil, errors.New("the token endpoint returned the caller's own token, which must not reach the backend")
		}
		t := newAccessToken(issued)
		t.callerSecrets = newSecrets(issued.AccessToken)
		return t, nil
	})
}
