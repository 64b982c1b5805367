package gateway_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestMetricsRequireAccessTokenWithOAuthProxyOrRoles(t *testing.T) {
	f := newProxyFixture(t)
	f.settings.Metrics = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	userToken, _ := f.signInUser("ann")
	assertStatus := func(token string, expected int) {
		t.Helper()
		if w := f.sendRequest("/metrics", "", "Authorization", "Bearer "+token); w.Code != expected {
			t.Errorf("status %d, body %s; expected status %d", w.Code, w.Body, expected)
		}
	}
	f.restartService()
	assertStatus(userToken, http.StatusForbidden)
	assertStatus("static", http.StatusOK)

	f.settings.OAuthProxy, f.options.Roles = false, []gateway.Role{{Name: "reports", Token: "role-token"}}
	f.restartService()
	assertStatus("role-token", http.StatusForbidden)
	assertStatus("static", http.StatusOK)
}

func TestDenialLogNamesCallerWithoutRole(t *testing.T) {
	f := newProxyFixture(t)
	var log strings.Builder
	f.settings.Logger, f.options.Roles = slog.New(slog.NewTextHandler(&log, nil)), []gateway.Role{{Name: "reports", Token: "role-token"}}
	userToken, _ := f.signInUser("ann")
	f.restartService()
	f.sendRequest("/mcp", "{}", "Authorization", "Bearer "+userToken)
	assertContains(t, log.String(), "reason=no_role", "caller=oauth:ann")
}

func TestRateLimitCoversSignInButNotRefresh(t *testing.T) {
	f := newProxyFixture(t)
	f.settings.RateLimit, f.settings.RateBurst = 0.001, 1
	f.restartService()
	_, refreshToken := f.signInUser("ann")
	const remainingBurst = 9
	for range remainingBurst {
		f.registerClient()
	}
	for _, path := range []string{"/oauth/register", "/oauth/authorize"} {
		if w := f.sendRequest(path, ""); w.Code != http.StatusTooManyRequests {
			t.Errorf("%s returned status %d, expected 429", path, w.Code)
		}
	}
	f.requireJSON(f.redeemRefreshToken(refreshToken))
}
