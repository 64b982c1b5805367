package gateway_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func TestOAuthProxyIsDiscoverable(t *testing.T) {
	f := newProxyFixture(t)
	assertContains(t, f.sendRequest("/mcp", "{}").Header().Get("WWW-Authenticate"), proxyOrigin+"/.well-known/oauth-protected-resource/mcp")
	assertContains(t, f.sendRequest("/.well-known/oauth-protected-resource/mcp", "").Body.String(), `"authorization_servers":["`+proxyOrigin+`"]`)
	assertContains(t, f.sendRequest("/.well-known/oauth-authorization-server", "").Body.String(), `"issuer":"`+proxyOrigin+`"`, `["S256"]`)
}

func TestOAuthProxyConsentPage(t *testing.T) {
	f := newProxyFixture(t)
	page := f.requestAuthorization(nil)
	assertContains(t, page.Body.String(), "&lt;i&gt;Editor&lt;/i&gt;", clientRedirectURI, "<code>notes</code>", f.provider.origin)
	assertContains(t, page.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'")
	assertContains(t, page.Header().Get("Set-Cookie"), "__Host-", "HttpOnly; Secure; SameSite=Lax")

	denial := f.sendRequest("/oauth/consent", f.loadConsentForm("deny"))
	query := f.requireRedirect(denial, clientRedirectURI)
	if query.Get("error") != "access_denied" || query.Get("state") != "a&b" || query.Get("iss") != proxyOrigin || denial.Header().Get("Set-Cookie") != "" {
		t.Errorf("a denial returned the headers %v", denial.Header())
	}
}

func TestOAuthProxyRejectsInvalidAuthorizationRequest(t *testing.T) {
	f := newProxyFixture(t)
	for _, tt := range []struct{ name, value, expected string }{
		{"redirect_uri", clientRedirectURI + "1", "redirect_uri is not one of"},
		{"client_id", "unknown", "invalid_client"},
		{"code_challenge", "", "PKCE is required"},
		{"code_challenge_method", "plain", "PKCE is required"},
		{"response_type", "token", "unsupported_response_type"},
		{"resource", proxyOrigin + "/other", "invalid_target"},
		{"state", strings.Repeat("s", 2000), "state exceeds"},
	} {
		f.assertRejection(f.requestAuthorization(url.Values{tt.name: {tt.value}}), tt.expected)
	}
	f.assertRejection(f.sendRequest("/oauth/register", `{"redirect_uris":["http://app.example/"]}`), "invalid_redirect_uri")
	f.assertRejection(f.sendRequest("/oauth/register", `{"client_name":"`+strings.Repeat("n", 100_000)+`"}`), "invalid_client_metadata")
}

func TestOAuthProxyBindsConsentToBrowser(t *testing.T) {
	f := newProxyFixture(t)
	form := f.loadConsentForm("allow")
	f.assertRejection(f.sendRequest("/oauth/consent", form, "Sec-Fetch-Site", "same-site"), "not submitted from this browser")
	first, second, third := f.approveClient("ann"), f.approveClient("ann"), f.approveClient("ann")
	for _, callback := range []string{second, first} {
		f.requireRedirect(f.sendRequest(callback, ""), clientRedirectURI+"&code=")
		f.assertRejection(f.sendRequest(callback, ""), "state matches no sign-in")
	}

	f.clearCookies()
	f.assertRejection(f.sendRequest("/oauth/consent", form), "not submitted from this browser")
	f.loadConsentForm("allow") // loading the page is not an approval
	f.assertRejection(f.sendRequest("/oauth/consent", form), "not submitted from this browser")
	f.assertRejection(f.sendRequest(third, ""), "state matches no sign-in")
	f.assertRejection(f.sendRequest("/oauth/callback?code=a", ""), "state matches no sign-in")
}

func TestOAuthProxyRedeemsCodeOnce(t *testing.T) {
	f := newProxyFixture(t)
	code := f.obtainCode("ann")
	for _, tt := range []struct{ name, value, expected string }{
		{"code_verifier", codeVerifier + "1", "code_verifier does not match"},
		{"client_id", f.registerClient(), "another client_id"},
		{"redirect_uri", clientRedirectURI + "1", "redirect_uri differs"},
		{"resource", proxyOrigin + "/other", "invalid_target"},
		{"code", code[:len(code)-4], "invalid authorization code"},
		{"grant_type", "client_credentials", "unsupported_grant_type"},
	} {
		f.assertRejection(f.redeemCode(code, url.Values{tt.name: {tt.value}}), tt.expected)
	}
	if count := f.provider.tokenRequestCount.Load(); count != 0 {
		t.Errorf("invalid requests caused %d requests to the provider", count)
	}
	if body := f.redeemCode(code, nil).Body.String(); !strings.Contains(body, "access_token") || strings.Contains(body, "api-token") {
		t.Errorf("token response %s", body)
	}
	f.restartService()
	f.assertRejection(f.redeemCode(code, nil), "invalid_grant")
}

func TestSignedInCallerGetsNoSharedCredential(t *testing.T) {
	f := newProxyFixture(t)
	for _, user := range []string{"ann", "bob"} {
		accessToken, _ := f.signInUser(user)
		result := sendToolCall(f.service, accessToken, "")
		if !strings.Contains(result, "user="+user+" shared=false") || strings.Contains(result, "api-token") {
			t.Errorf("result %s, expected only the masked token of %s", result, user)
		}
		r := httptest.NewRequest(http.MethodPost, proxyOrigin+"/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_both"}}`))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + accessToken}}
		w := httptest.NewRecorder()
		f.service.ServeHTTP(w, r)
		assertContains(t, w.Body.String(), "user="+user+" shared=true") // the application key
	}
	assertContains(t, sendToolCall(f.service, "static", ""), "user= shared=true")
}

func TestPreviewForSignedInCallerShowsNoSharedCredential(t *testing.T) {
	f := newProxyFixture(t)
	ctx := caller.NewContext(t.Context(), &caller.Caller{ID: "oauth:ann", APIToken: "api-token-of-ann"})
	preview, err := openGateway(t, &f.options, f.api).DryRun(ctx, "get_0", []byte("{}"))
	if text := preview.Text(); err != nil || !strings.Contains(text, "Authorization: ") || regexp.MustCompile("admin|X-Api-Key|api-token").MatchString(text) {
		t.Errorf("preview %s, error %v", text, err)
	}
}

func TestOAuthProxyAcceptsOnlyItsOwnAccessTokens(t *testing.T) {
	f := newProxyFixture(t)
	accessToken, refreshToken := f.signInUser("ann")
	for _, token := range []string{refreshToken, f.obtainCode("ann"), "api-token-of-ann"} {
		assertContains(t, sendToolCall(f.service, token, ""), "invalid_token")
	}
	f.assertRejection(f.redeemRefreshToken(accessToken), "invalid refresh token")
	f.settings.PublicURL = proxyOrigin + "/other/mcp"
	f.restartService()
	assertContains(t, sendToolCall(f.service, accessToken, ""), "invalid_token")
}

func TestOAuthProxyRefreshMovesToNewKey(t *testing.T) {
	for _, omitsRefreshTokens := range []bool{false, true} {
		f, newKey := newProxyFixture(t), strings.Repeat("Q", 43)
		f.provider.omitsRefreshTokens.Store(omitsRefreshTokens)
		oldAccessToken, refreshToken := f.signInUser("ann")
		f.variables["GATEWAY_SEAL_KEYS"] = newKey + "," + f.variables["GATEWAY_SEAL_KEYS"]
		f.restartService()

		f.provider.isUnavailable.Store(true)
		assertContains(t, f.redeemRefreshToken(refreshToken).Body.String(), "temporarily_unavailable")
		f.provider.isUnavailable.Store(false)
		renewed := f.requireJSON(f.redeemRefreshToken(refreshToken))
		if !omitsRefreshTokens {
			f.assertRejection(f.redeemRefreshToken(refreshToken), "invalid_grant")
		}

		f.variables["GATEWAY_SEAL_KEYS"] = newKey
		f.restartService()
		assertContains(t, sendToolCall(f.service, oldAccessToken, ""), "invalid_token")
		assertContains(t, sendToolCall(f.service, renewed["access_token"], ""), "user=ann")
		f.signInUser("ann") // the client ID is still valid
		f.clientID = f.registerClient()
		f.assertRejection(f.redeemRefreshToken(renewed["refresh_token"]), "another client_id")
	}
}

func TestOAuthProxyIdentityDeterminesRoleAndRateLimit(t *testing.T) {
	f := newProxyFixture(t)
	f.options.Roles = []gateway.Role{{Name: "scoped", Scope: "notes"}, {Name: "a", Claim: "groups=team-ann"}, {Name: "b", Claim: "groups=team-bob"}}
	f.settings.RateLimit, f.settings.RateBurst = 0.001, 1
	f.restartService()
	for _, tt := range []struct{ user, expected string }{
		{"ann", "user=ann"},
		{"ann", "rate_limited"}, // a second sign-in is the same caller
		{"bob", "user=bob"},
		{"guest", "insufficient_scope"}, // the scope was requested, but the provider did not report it as granted
	} {
		accessToken, _ := f.signInUser(tt.user)
		assertContains(t, sendToolCall(f.service, accessToken, ""), tt.expected)
	}
}

func TestOAuthProxyRejectsInvalidConfiguration(t *testing.T) {
	for expected, configure := range map[string]func(*proxyFixture){
		"requires GATEWAY_SEAL_KEYS":      func(f *proxyFixture) { delete(f.variables, "GATEWAY_SEAL_KEYS") },
		"requires --public-url":           func(f *proxyFixture) { f.settings.PublicURL = "" },
		"requires an https --public-url":  func(f *proxyFixture) { f.settings.PublicURL = "http://mcp.example/mcp" },
		"cannot be combined":              func(f *proxyFixture) { f.settings.OIDC.Issuer = f.provider.origin },
		"each have a client ID":           func(f *proxyFixture) { f.variables["GATEWAY_AUTH_BEARER_CLIENT_ID"] = "other" },
		"is a shared credential":          func(f *proxyFixture) { f.api.BaseURL += "?api_key=shared" },
		"set GATEWAY_AUTH_USER_CLIENT_ID": func(f *proxyFixture) { delete(f.variables, "GATEWAY_AUTH_USER_CLIENT_ID") },
		"set GATEWAY_AUTH_BEARER_AUTHORIZATION_URL": func(f *proxyFixture) {
			f.variables["GATEWAY_AUTH_USER_CLIENT_ID"], f.variables["GATEWAY_AUTH_BEARER_CLIENT_ID"] = "", "gateway"
		},
	} {
		f := newProxyFixture(t)
		configure(f)
		if _, err := f.newService(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected it to contain %q", err, expected)
		}
	}
}
