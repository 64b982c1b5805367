package oauthproxy

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/seal"
)

const maxCachedTokens = 4096

// accessToken is the content of a client's access token.
type accessToken struct {
	CallerID  string          `json:"caller"`
	User      credential.User `json:"user"`
	Scopes    []string        `json:"scopes,omitempty"`
	APIToken  string          `json:"token"`
	ExpiresAt time.Time       `json:"expires"`
}

// session is one sign-in of one user with one client, and the content of that client's refresh token.
type session struct {
	Access               accessToken `json:"access"`
	ClientHash           string      `json:"client"`
	ProviderRefreshToken string      `json:"refresh,omitempty"`
	APITokenExpiresAt    time.Time   `json:"token_expires,omitzero"`
	ExpiresAt            time.Time   `json:"expires"`
}

// newSession identifies the caller by the provider's subject or, without one, by this sign-in.
func newSession(clientHash string, user credential.User) *session {
	s := &session{ClientHash: clientHash, Access: accessToken{CallerID: "oauth:" + user.Subject, User: user}}
	if user.Subject == "" {
		s.Access.CallerID = "oauth-login:" + rand.Text()
	}
	return s
}

// setProviderToken stores issued and extends the session.
func (s *session) setProviderToken(issued *oauth2.Token) {
	s.Access.APIToken, s.ProviderRefreshToken, s.APITokenExpiresAt = issued.AccessToken, issued.RefreshToken, issued.Expiry
	// The requested scopes are no substitute, because a user can edit them in the authorization URL.
	// GitHub separates scopes with commas.
	if scope, ok := issued.Extra("scope").(string); ok {
		s.Access.Scopes = strings.Fields(strings.ReplaceAll(scope, ",", " "))
	}
	s.ExpiresAt = time.Now().Add(refreshTokenLifetime)
	if s.ProviderRefreshToken == "" {
		s.ExpiresAt = limitExpiry(s.ExpiresAt, issued.Expiry)
	}
}

// limitExpiry returns the earlier time. A zero limit means no limit.
func limitExpiry(expiresAt, limit time.Time) time.Time {
	if !limit.IsZero() && limit.Before(expiresAt) {
		return limit
	}
	return expiresAt
}

type tokenResponse struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	ExpiresIn    int    `json:"expires_in"`
	RefreshToken string `json:"refresh_token"`
	Scope        string `json:"scope,omitempty"`
}

// sealSession always issues a refresh token, even if the provider issued none, so that clients move to a new seal key.
func (p *Proxy) sealSession(s *session) (tokenResponse, error) {
	s.Access.ExpiresAt = limitExpiry(limitExpiry(time.Now().Add(maxAccessTokenLifetime), s.APITokenExpiresAt), s.ExpiresAt)
	access, accessErr := p.sealState(kindAccessToken, s.Access, s.Access.ExpiresAt)
	refresh, refreshErr := p.sealState(kindRefreshToken, s, s.ExpiresAt)
	return tokenResponse{
		AccessToken: access, TokenType: "Bearer", RefreshToken: refresh, Scope: strings.Join(s.Access.Scopes, " "),
		ExpiresIn: max(1, int(time.Until(s.Access.ExpiresAt).Seconds())), // clients read 0 as no expiry
	}, errors.Join(accessErr, refreshErr)
}

// AuthenticateToken returns the caller that an access token identifies. The error is [seal.ErrInvalid] or
// [seal.ErrExpired].
func (p *Proxy) AuthenticateToken(token string) (caller.Caller, error) {
	digest := sha256.Sum256([]byte(token))
	content, isCached := p.openedTokens.Get(digest)
	if !isCached {
		var opened accessToken
		if err := p.config.Sealer.Open(p.formatPurpose(kindAccessToken), token, &opened); err != nil {
			return caller.Caller{}, err
		}
		content = opened
		p.openedTokens.Add(digest, content)
	}
	if !time.Now().Before(content.ExpiresAt) {
		return caller.Caller{}, seal.ErrExpired
	}
	return caller.Caller{ID: content.CallerID, APIToken: content.APIToken, Claims: content.User.Claims, Scopes: content.Scopes}, nil
}
