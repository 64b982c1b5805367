package backend

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/zalando/go-keyring"
	"golang.org/x/oauth2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

func newLoginSetup(t *testing.T, issuer *recordingServer) testSetup {
	return testSetup{
		schemes: substituteIssuer(issuer, codeScheme), security: `[{main: [write, read]}]`,
		env: envMap{"XDG_CONFIG_HOME": t.TempDir(), "GATEWAY_AUTH_MAIN_CLIENT_ID": "app"},
	}
}

// sendCallback simulates the browser's redirect to redirect_uri with the given query, and returns the status.
func sendCallback(t *testing.T, authQuery url.Values, query string) int {
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, authQuery.Get("redirect_uri")+"?"+query, nil)
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	return resp.StatusCode
}

// logIn returns the query of the authorization request and the location of the stored login.
func logIn(t *testing.T, b *Binding) (authQuery url.Values, storeLocation string) {
	t.Helper()
	session, err := b.LogIn(newTimeoutContext(t, time.Minute), "", credential.LoginPrompt{OpenBrowser: func(address string) {
		u, _ := url.Parse(address)
		authQuery = u.Query()
		assertEqual(t, "status for a wrong state", sendCallback(t, authQuery, "code=forged&state=x"), 400)
		assertEqual(t, "status", sendCallback(t, authQuery, "code=the-code&state="+authQuery.Get("state")), 200)
	}})
	if err != nil {
		t.Fatal(err)
	}
	return authQuery, session.Location
}

func issueTokenPair(n, seconds int) http.HandlerFunc {
	return respondJSON(fmt.Sprintf(`{"access_token":"access-%d","refresh_token":"refresh-%[1]d","expires_in":%d}`, n, seconds))
}

func readLoginFile(t *testing.T, s testSetup) (path, text string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(s.env["XDG_CONFIG_HOME"], "mcp-gateway", "logins", "*"))
	if len(paths) != 1 {
		t.Fatalf("stored files: %v", paths)
	}
	data, _ := os.ReadFile(paths[0])
	return paths[0], string(data)
}

func TestLoginAndLogout(t *testing.T) {
	keyring.MockInit()
	issuer, api := newServer(t, issueTokenPair(1, 3600)), newServer(t, requireBearerToken("access-1"))
	s := newLoginSetup(t, issuer)
	serving := testSetup{schemes: s.schemes, security: s.security, env: envMap{"XDG_CONFIG_HOME": s.env["XDG_CONFIG_HOME"]}}.newBinding(t, api.URL)
	assertEqual(t, "status before", mustCallOperation(t, serving, "GET").Status, 401)

	authQuery, storeLocation := logIn(t, s.newBinding(t, api.URL))
	form := issuer.assertCountAndGetLastRequest(t, 1).parseForm()
	assertEqual(t, "scope", authQuery.Get("scope"), "read write")
	assertEqual(t, "code", form.Get("code"), "the-code")
	assertEqual(t, "challenge", authQuery.Get("code_challenge_method")+authQuery.Get("code_challenge"), "S256"+oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")))
	assertEqual(t, "location", storeLocation, "the system keyring")
	_, text := readLoginFile(t, s)
	assertEqual(t, "file", text, `{"version":1}`)
	assertEqual(t, "status after", mustCallOperation(t, serving, "GET").Status, 200)
	assertEqual(t, "Set", serving.ListCredentials()[0].Set, true)

	removed, err := s.newBinding(t, api.URL).LogOut("")
	assertEqual(t, "logout", fmt.Sprint(removed, err), "[main] <nil>")
	assertEqual(t, "status after logout", mustCallOperation(t, serving, "GET").Status, 401)
	users, _ := keyring.ListUsers("mcp-gateway")
	assertEqual(t, "keyring entries", len(users), 0)
}

func TestLoginWithoutKeyringUsesAPrivateFile(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring"))
	issuer, api := newServer(t, issueTokenPair(1, 3600)), newServer(t, requireBearerToken("access-1"))
	s := newLoginSetup(t, issuer)
	_, storeLocation := logIn(t, s.newBinding(t, api.URL))
	path, _ := readLoginFile(t, s)
	assertEqual(t, "location", storeLocation, path)
	if info, _ := os.Stat(path); runtime.GOOS != "windows" {
		assertEqual(t, "mode", info.Mode().Perm(), 0o600)
	}
	assertEqual(t, "status", mustCallOperation(t, s.newBinding(t, api.URL), "GET").Status, 200)

	other := newServer(t)
	mustCallOperation(t, s.newBinding(t, other.URL), "GET")
	assertEqual(t, "credentials for another API with the same issuer", formatCredentials(other.assertCountAndGetLastRequest(t, 1)), "")

	for content, expected := range map[string]string{`{"version":2,"login":[]}`: "has format 2", `{"version":1,"login":{"access_token":"acc`: "corrupt"} {
		_ = os.WriteFile(path, []byte(content), 0o600)
		_, err := callOperation(t.Context(), s.newBinding(t, api.URL), "GET")
		assertContains(t, err, expected, "log in again")
	}
	removed, err := s.newBinding(t, api.URL).LogOut("main")
	assertEqual(t, "logout", fmt.Sprint(removed, err), "[main] <nil>")
}

func TestLoginIsRefreshedAndSaved(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring"))
	revoked := respondWith(400, `{"error":"invalid_grant","error_description":"refresh-3 is revoked"}`, "Content-Type", "application/json")
	issuer := newServer(t, issueTokenPair(1, -1), issueTokenPair(2, 3600), issueTokenPair(3, 3600), revoked)
	api := newServer(t, requireBearerToken("access-2"), requireBearerToken("access-3"))
	s := newLoginSetup(t, issuer)
	first, second := s.newBinding(t, api.URL), s.newBinding(t, api.URL)
	logIn(t, first)

	assertEqual(t, "status with an expired token", mustCallOperation(t, first, "GET").Status, 200)
	assertEqual(t, "form", issuer.assertCountAndGetLastRequest(t, 2).body, "client_id=app&grant_type=refresh_token&refresh_token=refresh-1")
	runConcurrently(t, 16, func(int) error {
		response, err := callOperation(t.Context(), first, "GET")
		if err == nil {
			assertEqual(t, "status with a rejected token", response.Status, 200)
		}
		return err
	})
	assertEqual(t, "status in another gateway", mustCallOperation(t, second, "GET").Status, 200)
	assertEqual(t, "refresh token", issuer.assertCountAndGetLastRequest(t, 3).parseForm().Get("refresh_token"), "refresh-2")

	second.client.transports.trusted = removeAuthorization(second.client.transports.trusted)
	assertContains(t, mustCallOperation(t, second, "GET").Notes, "invalid_grant REDACTED is revoked; log in again")
}

func TestLoginWithoutRefreshTokenSurvivesA401(t *testing.T) {
	keyring.MockInit()
	issuer := newServer(t, respondJSON(`{"access_token":"non-expiring"}`))
	api := newServer(t, respondWith(401, ""), respondWith(401, ""), requireBearerToken("non-expiring"))
	b := newLoginSetup(t, issuer).newBinding(t, api.URL)
	logIn(t, b)
	assertContains(t, mustCallOperation(t, b, "GET").Notes, "did not accept the credential from `gateway login`")
	assertEqual(t, "status", mustCallOperation(t, b, "GET").Status, 200)
}

// removeAuthorization deletes the Authorization header of every request.
func removeAuthorization(next http.RoundTripper) http.RoundTripper {
	return roundTripFunc(func(req *http.Request) (*http.Response, error) {
		req.Header.Del("Authorization")
		return next.RoundTrip(req)
	})
}

func TestLoginErrors(t *testing.T) {
	keyring.MockInit()
	issuer := newServer(t)
	deny := func(address string) {
		u, _ := url.Parse(address)
		sendCallback(t, u.Query(), "error=access_denied&state="+u.Query().Get("state"))
	}
	for expected, change := range map[string]func(*testSetup){
		"access_denied":                        func(*testSetup) {},
		"set GATEWAY_AUTH_MAIN_CLIENT_ID":      func(s *testSetup) { delete(s.env, "GATEWAY_AUTH_MAIN_CLIENT_ID") },
		"no OAuth2 authorization code":         func(s *testSetup) { s.schemes = headerScheme },
		"must be an http:// loopback URL":      func(s *testSetup) { s.env["GATEWAY_AUTH_MAIN_REDIRECT_URL"] = "http://example.com/back" },
		"not a valid authorization server URL": func(s *testSetup) { s.env["GATEWAY_AUTH_MAIN_AUTHORIZATION_URL"] = "file:///bin/sh" },
		"one of main, more with --scheme": func(s *testSetup) {
			s.schemes, s.env["GATEWAY_AUTH_MORE_CLIENT_ID"] = s.schemes+", more"+s.schemes[len("main"):], "app"
		},
	} {
		s := newLoginSetup(t, issuer)
		change(&s)
		_, err := s.newBinding(t, "http://127.0.0.1").LogIn(newTimeoutContext(t, time.Minute), "", credential.LoginPrompt{OpenBrowser: deny})
		assertContains(t, err, expected)
	}
	_, err := newLoginSetup(t, issuer).newBinding(t, "http://127.0.0.1").LogIn(newTimeoutContext(t, 50*time.Millisecond), "main", credential.LoginPrompt{OpenBrowser: func(string) {}})
	assertContains(t, err, "no authorization callback was received")
	issuer.assertCountAndGetLastRequest(t, 0)
}

func TestDeviceFlowAndResourceIndicator(t *testing.T) {
	keyring.MockInit()
	const resource = "https://api.test/"
	issuer := newServer(t,
		respondJSON(`{"device_code":"the-device-code","user_code":"WDJB","verification_uri":"https://issuer.test/device","interval":1}`),
		respondWith(400, `{"error":"authorization_pending"}`, "Content-Type", "application/json"),
		issueTokenPair(1, 3600), respondJSON(`{"access_token":"access-2"}`))
	api := newServer(t, requireBearerToken("access-2"))
	s := newLoginSetup(t, issuer)
	s.env["GATEWAY_AUTH_MAIN_RESOURCE"] = resource
	var prompted string
	prompt := credential.LoginPrompt{PrefersDevice: true, ShowDeviceCode: func(url, userCode string) { prompted = url + " " + userCode }}
	_, err := s.newBinding(t, api.URL).LogIn(t.Context(), "", prompt)
	assertContains(t, err, "GATEWAY_AUTH_MAIN_DEVICE_AUTHORIZATION_URL")

	s.env["GATEWAY_AUTH_MAIN_DEVICE_AUTHORIZATION_URL"] = issuer.URL + "/device"
	if _, err := s.newBinding(t, api.URL).LogIn(newTimeoutContext(t, time.Minute), "", prompt); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "prompt", prompted, "https://issuer.test/device WDJB")
	assertEqual(t, "device code", issuer.assertCountAndGetLastRequest(t, 3).parseForm().Get("device_code"), "the-device-code")
	delete(s.env, "GATEWAY_AUTH_MAIN_RESOURCE")
	assertEqual(t, "status after a refresh", mustCallOperation(t, s.newBinding(t, api.URL), "GET").Status, 200)
	_ = issuer.assertCountAndGetLastRequest(t, 4)
	for _, request := range issuer.listRequests() {
		assertEqual(t, "resource of "+request.body, request.parseForm().Get("resource"), resource)
	}
}
