package credential

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-jose/go-jose/v4"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// maxClaimsBytes keeps an access token, which contains the claims, within the limit on request headers.
const maxClaimsBytes = 16 << 10

// A User is the provider's description of the owner of a token.
type User struct {
	Subject string          `json:"sub,omitempty"`
	Claims  json.RawMessage `json:"claims,omitempty"`
}

// IdentifyUser returns the owner of issued, according to the _USERINFO_URL or else the ID token. With neither it
// returns the zero User. The error may wrap [ErrGrantRejected].
func (p *Provider) IdentifyUser(ctx context.Context, issued *oauth2.Token) (User, error) {
	if location := p.client.getSetting(settingUserInfoURL); location != "" {
		claims, err := p.fetchUserInfo(ctx, location, issued.AccessToken)
		if err != nil {
			return User{}, fmt.Errorf("%s: %w", p.client.getVariableName(settingUserInfoURL), err)
		}
		return parseUser(claims)
	}
	idToken, _ := issued.Extra("id_token").(string)
	if idToken == "" {
		return User{}, nil
	}
	signed, err := jose.ParseSignedCompact(idToken, []jose.SignatureAlgorithm{
		jose.RS256, jose.RS384, jose.RS512, jose.ES256, jose.ES384, jose.ES512, jose.PS256, jose.PS384, jose.PS512,
		jose.HS256, jose.HS384, jose.HS512, jose.EdDSA,
	})
	if err != nil {
		return User{}, fmt.Errorf("invalid ID token: %w", err)
	}
	// The ID token came directly from the token endpoint, which replaces signature validation (OpenID Connect Core 3.1.3.7).
	return parseUser(signed.UnsafePayloadWithoutVerification())
}

func (p *Provider) fetchUserInfo(ctx context.Context, location, accessToken string) ([]byte, error) {
	// With a signed-in caller in its context, the request gets no shared credential, which could identify another user.
	req, err := http.NewRequestWithContext(caller.NewContext(ctx, &caller.Caller{APIToken: accessToken}), http.MethodGet, location, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set(authorizationHeader, "Bearer "+accessToken)
	resp, err := p.client.manager.opts.Client.Do(req)
	if err != nil {
		return nil, p.client.formatTokenError(err, newSecrets(accessToken))
	}
	defer resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusOK:
		return io.ReadAll(io.LimitReader(resp.Body, maxClaimsBytes+1))
	case http.StatusUnauthorized:
		return nil, fmt.Errorf("%w: status %d", ErrGrantRejected, resp.StatusCode)
	}
	return nil, fmt.Errorf("status %d", resp.StatusCode)
}

// parseUser takes the subject from the claim sub or, for a provider without OpenID Connect, from id.
func parseUser(claims []byte) (User, error) {
	if len(claims) > maxClaimsBytes {
		return User{}, fmt.Errorf("the user's claims exceed %d bytes", maxClaimsBytes)
	}
	subject := cmp.Or(gjson.GetBytes(claims, "sub").String(), gjson.GetBytes(claims, "id").String())
	if subject == "" || !json.Valid(claims) {
		return User{}, errors.New(`the user's claims are not a JSON object with "sub" or "id"`)
	}
	return User{Subject: subject, Claims: claims}, nil
}
