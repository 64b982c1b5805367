package gateway_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const (
	// proxyOrigin is never dialed; requests go directly to the Service.
	proxyOrigin       = "https://localhost"
	clientRedirectURI = "http://127.0.0.1/callback?tab=1"
	codeVerifier      = "verifier-verifier-verifier-verifier-verifier"
)

// userSpec has an operation that accepts a shared key instead of a user, and one that needs an application key as well.
const userSpec = `{"openapi":"3.0.3","info":{"title":"Notes","version":"1"},"components":{"securitySchemes":{
	"user":{"type":"oauth2","flows":{"authorizationCode":{"authorizationUrl":"/authorize","tokenUrl":"/token","scopes":{"notes":""}}}},
	"admin":{"type":"apiKey","in":"query","name":"admin"},"app":{"type":"apiKey","in":"header","name":"X-App"}}},"paths":{
	"/either":{"get":{"operationId":"get_0","security":[{"admin":[]},{"user":["notes"]}],"responses":{"200":{"description":""}}}},
	"/both":{"get":{"operationId":"get_both","security":[{"app":[],"user":[]}],"responses":{"200":{"description":""}}}}}}`

// fakeProvider is an API with its own OAuth provider, whose codes and refresh tokens work once.
type fakeProvider struct {
	origin             string
	grants             sync.Map // from a code or refresh token to the user's name
	tokenRequestCount  atomic.Int64
	isUnavailable      atomic.Bool
	omitsRefreshTokens atomic.Bool
}

func (p *fakeProvider) issueGrant(user string) string {
	grant := rand.Text()
	p.grants.Store(grant, user)
	return grant
}

func (p *fakeProvider) serveRequest(w http.ResponseWriter, r *http.Request) {
	user := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer api-token-of-")
	sharedCredentials := r.URL.RawQuery + r.Header.Get("X-Api-Key") + r.Header.Get("X-App")
	switch {
	case p.isUnavailable.Load():
		w.WriteHeader(http.StatusBadGateway)
	case r.URL.Path == "/token":
		p.serveToken(w, r)
	case r.URL.Path == "/user" && r.Header.Get("X-Api-Key") == "":
		fmt.Fprintf(w, `{"id":%q,"groups":["team-%s"]}`, user, user)
	default:
		fmt.Fprintf(w, "user=%s shared=%t echo=%s", user, sharedCredentials != "", r.Header.Get("Authorization"))
	}
}

func (p *fakeProvider) serveToken(w http.ResponseWriter, r *http.Request) {
	p.tokenRequestCount.Add(1)
	w.Header().Set("Content-Type", "application/json")
	user, isValid := p.grants.LoadAndDelete(r.FormValue("code") + r.FormValue("refresh_token"))
	if !isValid {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	response := map[string]string{"access_token": fmt.Sprint("api-token-of-", user)}
	if !p.omitsRefreshTokens.Load() {
		response["refresh_token"] = p.issueGrant(user.(string))
	}
	_ = json.NewEncoder(w).Encode(response)
}

// proxyFixture is a Service with the OAuth proxy, one registered client and one browser.
type proxyFixture struct {
	t         *testing.T
	provider  *fakeProvider
	variables map[string]string
	api       gateway.API
	options   gateway.Options
	settings  gateway.ServiceOptions
	service   *gateway.Service
	cookies   http.CookieJar
	clientID  string
}

func newProxyFixture(t *testing.T) *proxyFixture {
	t.Helper()
	f := &proxyFixture{t: t, provider: &fakeProvider{}}
	f.provider.origin = startServer(t, f.provider.serveRequest)
	f.variables = map[string]string{
		"GATEWAY_SEAL_KEYS": strings.Repeat("A", 43), "GATEWAY_AUTH_ADMIN": "shared-admin-key", "GATEWAY_AUTH_APP": "application-key",
		"GATEWAY_AUTH_USER_CLIENT_ID": "gateway", "GATEWAY_AUTH_USER_CLIENT_SECRET": "client-secret",
		"GATEWAY_AUTH_USER_USERINFO_URL": f.provider.origin + "/user",
	}
	f.api = gateway.API{SpecData: []byte(userSpec), BaseURL: f.provider.origin, Headers: http.Header{"X-Api-Key": {"shared-header-key"}}}
	f.settings = gateway.ServiceOptions{OAuthProxy: true, PublicURL: proxyOrigin + "/mcp", AccessTokens: []string{"static"}}
	f.restartService()
	f.clearCookies()
	f.clientID = f.registerClient()
	return f
}

func (f *proxyFixture) newService() (*gateway.Service, error) {
	variables := maps.Clone(f.variables)
	f.options.Getenv = func(name string) string { return variables[name] }
	return gateway.NewService(f.t.Context(), openGateway(f.t, &f.options, f.api), &f.settings)
}

func (f *proxyFixture) restartService() {
	f.t.Helper()
	var err error
	if f.service, err = f.newService(); err != nil {
		f.t.Fatal(err)
	}
}

func (f *proxyFixture) clearCookies() { f.cookies, _ = cookiejar.New(nil) }

// sendRequest sends a POST, or a GET if body is empty, with the browser's cookies. header is a name and a value, or empty.
func (f *proxyFixture) sendRequest(path, body string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodPost, proxyOrigin+path, strings.NewReader(body))
	if body == "" {
		r.Method = http.MethodGet
	}
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if len(header) == 2 {
		r.Header.Set(header[0], header[1])
	}
	for _, cookie := range f.cookies.Cookies(r.URL) {
		r.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	f.service.ServeHTTP(w, r)
	f.cookies.SetCookies(r.URL, (&http.Response{Header: w.Header()}).Cookies())
	return w
}

// requireJSON returns the string fields of a successful response.
func (f *proxyFixture) requireJSON(w *httptest.ResponseRecorder) map[string]string {
	f.t.Helper()
	var object map[string]any
	if err := json.Unmarshal(w.Body.Bytes(), &object); err != nil || w.Code/100 != 2 {
		f.t.Fatalf("status %d, body %s", w.Code, w.Body)
	}
	fields := map[string]string{}
	for name, value := range object {
		fields[name], _ = value.(string)
	}
	return fields
}

// requireRedirect returns the query of the Location header, which must start with expectedPrefix.
func (f *proxyFixture) requireRedirect(w *httptest.ResponseRecorder, expectedPrefix string) url.Values {
	f.t.Helper()
	location, err := url.Parse(w.Header().Get("Location"))
	if err != nil || !strings.HasPrefix(location.String(), expectedPrefix) {
		f.t.Fatalf("status %d, location %s, body %s; expected a redirect to %s", w.Code, location, w.Body, expectedPrefix)
	}
	return location.Query()
}

func (f *proxyFixture) assertRejection(w *httptest.ResponseRecorder, expected string) {
	f.t.Helper()
	if w.Code != http.StatusBadRequest || w.Header().Get("Location") != "" || !strings.Contains(w.Body.String(), expected) {
		f.t.Errorf("status %d, location %q, body %s; expected status 400 with %q", w.Code, w.Header().Get("Location"), w.Body, expected)
	}
}

func (f *proxyFixture) registerClient() string {
	return f.requireJSON(f.sendRequest("/oauth/register", `{"client_name":"<i>Editor</i>","redirect_uris":["`+clientRedirectURI+`"]}`))["client_id"]
}

func (f *proxyFixture) requestAuthorization(overrides url.Values) *httptest.ResponseRecorder {
	query := url.Values{
		"response_type": {"code"}, "client_id": {f.clientID}, "redirect_uri": {clientRedirectURI}, "state": {"a&b"}, "resource": {proxyOrigin + "/mcp"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(codeVerifier)}, "code_challenge_method": {"S256"},
	}
	maps.Copy(query, overrides)
	return f.sendRequest("/oauth/authorize?"+query.Encode(), "")
}

// loadConsentForm returns the body with which a new consent page submits decision.
func (f *proxyFixture) loadConsentForm(decision string) string {
	f.t.Helper()
	page := f.requestAuthorization(nil).Body.String()
	match := regexp.MustCompile(`name="request" value="([^"]+)"`).FindStringSubmatch(page)
	if match == nil {
		f.t.Fatalf("no consent form in %s", page)
	}
	return "decision=" + decision + "&request=" + match[1]
}

// approveClient returns the path to which the provider redirects after user has signed in.
func (f *proxyFixture) approveClient(user string) string {
	query := f.requireRedirect(f.sendRequest("/oauth/consent", f.loadConsentForm("allow")), f.provider.origin+"/authorize?")
	return "/oauth/callback?state=" + query.Get("state") + "&code=" + f.provider.issueGrant(user)
}

func (f *proxyFixture) obtainCode(user string) string {
	return f.requireRedirect(f.sendRequest(f.approveClient(user), ""), clientRedirectURI+"&").Get("code")
}

func (f *proxyFixture) redeemCode(code string, overrides url.Values) *httptest.ResponseRecorder {
	form := url.Values{
		"grant_type": {"authorization_code"}, "client_id": {f.clientID}, "code": {code}, "redirect_uri": {clientRedirectURI}, "code_verifier": {codeVerifier},
	}
	maps.Copy(form, overrides)
	return f.sendRequest("/oauth/token", form.Encode())
}

func (f *proxyFixture) redeemRefreshToken(refreshToken string) *httptest.ResponseRecorder {
	return f.sendRequest("/oauth/token", "grant_type=refresh_token&client_id="+f.clientID+"&refresh_token="+refreshToken)
}

func (f *proxyFixture) signInUser(user string) (accessToken, refreshToken string) {
	tokens := f.requireJSON(f.redeemCode(f.obtainCode(user), nil))
	return tokens["access_token"], tokens["refresh_token"]
}
