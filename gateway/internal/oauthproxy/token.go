package oauthproxy

import (
	"cmp"
	"context"
	"crypto/subtle"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"
)

const (
	grantAuthorizationCode = "authorization_code"
	grantRefreshToken      = "refresh_token"
)

// grantTokens is the token endpoint. A request that fails a local check never reaches the provider.
func (p *Proxy) grantTokens(r *http.Request) (int, any, error) {
	if r.ParseForm() != nil {
		return 0, nil, newProtocolError("invalid_request", "the body must be a URL-encoded form of at most %d bytes", maxRequestBytes)
	}
	if err := p.validateResources(r.PostForm["resource"]); err != nil {
		return 0, nil, err
	}
	var redeemGrant func(ctx context.Context, form url.Values, clientHash string) (*session, error)
	switch r.PostForm.Get("grant_type") {
	case grantAuthorizationCode:
		redeemGrant = p.redeemCode
	case grantRefreshToken:
		redeemGrant = p.redeemRefreshToken
	default:
		return 0, nil, newProtocolError("unsupported_grant_type", "grant_type must be %s or %s", grantAuthorizationCode, grantRefreshToken)
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerTimeout)
	defer cancel()
	granted, err := redeemGrant(ctx, r.PostForm, hashClientID(getClientID(r)))
	if err != nil {
		return 0, nil, err
	}
	response, err := p.sealSession(granted)
	return http.StatusOK, response, err
}

// getClientID also reads Basic credentials, which some libraries send for a public client.
func getClientID(r *http.Request) string {
	escaped, _, _ := r.BasicAuth()
	clientID, _ := url.QueryUnescape(escaped) // "" matches no grant
	return cmp.Or(r.PostForm.Get("client_id"), clientID)
}

func (p *Proxy) redeemCode(ctx context.Context, form url.Values, clientHash string) (*session, error) {
	var code authorizationCode
	if err := p.openState(kindCode, form.Get("code"), &code); err != nil {
		return nil, err
	}
	switch request := code.Request; {
	case request.ClientHash != clientHash:
		return nil, newProtocolError("invalid_grant", "the code was issued to another client_id")
	case form.Has("redirect_uri") && form.Get("redirect_uri") != request.RedirectURI:
		return nil, newProtocolError("invalid_grant", "redirect_uri differs from that of the authorization request")
	case subtle.ConstantTimeCompare([]byte(oauth2.S256ChallengeFromVerifier(form.Get("code_verifier"))), []byte(request.Challenge)) != 1:
		return nil, newProtocolError("invalid_grant", "code_verifier does not match code_challenge")
	}
	provider, err := p.getProvider(ctx)
	if err != nil {
		return nil, err
	}
	issued, err := provider.ExchangeCode(ctx, code.ProviderCode, code.ProviderVerifier)
	if err != nil {
		return nil, err
	}
	user, err := provider.IdentifyUser(ctx, issued)
	if err != nil {
		return nil, err
	}
	granted := newSession(clientHash, user)
	granted.setProviderToken(issued)
	p.config.Logger.Info("signed in", "caller", granted.Access.CallerID)
	return granted, nil
}

// redeemRefreshToken renews the provider's token if it can be renewed, and the user's claims.
func (p *Proxy) redeemRefreshToken(ctx context.Context, form url.Values, clientHash string) (*session, error) {
	var granted session
	if err := p.openState(kindRefreshToken, form.Get("refresh_token"), &granted); err != nil {
		return nil, err
	}
	if granted.ClientHash != clientHash {
		return nil, newProtocolError("invalid_grant", "the refresh token was issued to another client_id")
	}
	provider, err := p.getProvider(ctx)
	if err != nil {
		return nil, err
	}
	issued := &oauth2.Token{AccessToken: granted.Access.APIToken}
	if granted.ProviderRefreshToken != "" {
		if issued, err = provider.RefreshToken(ctx, granted.ProviderRefreshToken); err != nil {
			return nil, err
		}
		granted.setProviderToken(issued)
	}
	switch user, err := provider.IdentifyUser(ctx, issued); {
	case err != nil && granted.ProviderRefreshToken == "":
		return nil, err
	case err != nil: // an error response would lose the provider's new refresh token
		p.config.Logger.Warn("cannot update the user's claims", "caller", granted.Access.CallerID, "error", err)
	case user.Subject == granted.Access.User.Subject:
		granted.Access.User = user
	}
	return &granted, nil
}
