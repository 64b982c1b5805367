package oauthproxy

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/seal"
)

func newTestProxy(t *testing.T) *Proxy {
	t.Helper()
	sealer, err := seal.New(strings.Repeat("A", 43))
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(Config{ResourceURLs: []*url.URL{{Scheme: "https", Host: "mcp.example", Path: "/team/mcp"}}, Sealer: sealer})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestIssuerKeepsPathPrefix(t *testing.T) {
	if actual, expected := newTestProxy(t).GetCallbackURL(), "https://mcp.example/team/oauth/callback"; actual != expected {
		t.Errorf("callback URL %s, expected %s", actual, expected)
	}
}

func TestTokenLifetimes(t *testing.T) {
	for name, tt := range map[string]struct {
		providerLifetime, expectedAccess, expectedRefresh time.Duration
		providerRefreshToken                              string
	}{
		"short renewable token": {time.Minute, time.Minute, refreshTokenLifetime, "refresh"},
		"long token":            {8 * time.Hour, time.Hour, 8 * time.Hour, ""},
		"no expiry":             {0, time.Hour, refreshTokenLifetime, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			p, start, issued := newTestProxy(t), time.Now(), &oauth2.Token{AccessToken: "access", RefreshToken: tt.providerRefreshToken}
			if tt.providerLifetime != 0 {
				issued.Expiry = start.Add(tt.providerLifetime)
			}
			granted := newSession("client", credential.User{Subject: "7"})
			granted.setProviderToken(issued)
			response, err := p.sealSession(granted)
			if err != nil || response.ExpiresIn != int(tt.expectedAccess.Seconds()) {
				t.Fatalf("%s: expires_in %d, error %v", name, response.ExpiresIn, err)
			}
			for _, elapsed := range []time.Duration{tt.expectedAccess - time.Second, tt.expectedAccess, tt.expectedRefresh - time.Second, tt.expectedRefresh} {
				time.Sleep(time.Until(start.Add(elapsed)))
				_, accessErr := p.AuthenticateToken(response.AccessToken)
				refreshErr := p.openState(kindRefreshToken, response.RefreshToken, &session{})
				if errors.Is(accessErr, seal.ErrExpired) != (elapsed >= tt.expectedAccess) || (refreshErr != nil) != (elapsed >= tt.expectedRefresh) {
					t.Errorf("%s after %v: access token error %v, refresh token error %v", name, elapsed, accessErr, refreshErr)
				}
			}
		})
	}
}
