package backend

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

const (
	clientScheme   = `main: {type: oauth2, flows: {clientCredentials: {tokenUrl: "ISSUER/token", scopes: {}}}}`
	passwordScheme = `main: {type: oauth2, flows: {password: {tokenUrl: token, scopes: {}}}}`
	codeScheme     = `main: {type: oauth2, flows: {authorizationCode: {authorizationUrl: "ISSUER/authorize", tokenUrl: "ISSUER/token", scopes: {}}}}`
)

func substituteIssuer(issuer *recordingServer, scheme string) string {
	return strings.ReplaceAll(scheme, "ISSUER", issuer.URL)
}

func respondJSON(body string) http.HandlerFunc {
	return respondWith(200, body, "Content-Type", "application/json")
}

// issueSequentialTokens issues token-1, token-2 and so on, each with the given lifetime in seconds.
func issueSequentialTokens(seconds int) http.HandlerFunc {
	var count atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		respondJSON(fmt.Sprintf(`{"access_token":"token-%d","token_type":"bearer","expires_in":%d}`, count.Add(1), seconds))(w, r)
	}
}

func requireBearerToken(token string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

func runConcurrently(t *testing.T, count int, run func(i int) error) {
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() {
			if err := run(i); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func newClientCredentialsSetup(issuer *recordingServer) testSetup {
	return testSetup{schemes: substituteIssuer(issuer, clientScheme), security: `[{main: [write, read]}]`, env: envMap{"GATEWAY_AUTH_MAIN": "app:s3cret"}}
}

func TestClientCredentials(t *testing.T) {
	for name, tc := range map[string]struct {
		scheme   string
		env      envMap
		expected string
	}{
		"as a pair": {clientScheme, envMap{"GATEWAY_AUTH_MAIN": "app:s3cret"}, "grant_type=client_credentials&scope=read+write"},
		"as settings": {clientScheme, envMap{
			"GATEWAY_AUTH_MAIN_CLIENT_ID": "app", "GATEWAY_AUTH_MAIN_CLIENT_SECRET": "s3cret", "GATEWAY_TOKEN": "unused",
			"GATEWAY_AUTH_MAIN_SCOPES": "a,b", "GATEWAY_AUTH_MAIN_AUDIENCE": "shop",
		}, "audience=shop&grant_type=client_credentials&scope=a+b"},
		"for a bearer scheme": {bearerScheme, envMap{"GATEWAY_AUTH_MAIN": "app:s3cret", "GATEWAY_AUTH_MAIN_TOKEN_URL": "ISSUER/token"}, "grant_type=client_credentials&scope=read+write"},
	} {
		t.Run(name, func(t *testing.T) {
			issuer, api := newServer(t, issueSequentialTokens(3600)), newServer(t, requireBearerToken("token-1"))
			for name, value := range tc.env {
				tc.env[name] = substituteIssuer(issuer, value)
			}
			b := testSetup{schemes: substituteIssuer(issuer, tc.scheme), security: `[{main: [write, read]}]`, env: tc.env}.newBinding(t, api.URL)
			issuer.assertCountAndGetLastRequest(t, 0)
			assertEqual(t, "status", mustCallOperation(t, b, "GET").Status, 200)
			actual := issuer.assertCountAndGetLastRequest(t, 1)
			assertEqual(t, "form", actual.body, tc.expected)
			assertEqual(t, "client", actual.header.Get("Authorization"), "Basic YXBwOnMzY3JldA==")
		})
	}
}

func TestDiscovery(t *testing.T) {
	issuer, api := newServer(t, issueSequentialTokens(3600)), newServer(t, requireBearerToken("token-1"))
	directory := newServer(t, respondJSON(`{"token_endpoint":"`+issuer.URL+`/t"}`))
	s := newClientCredentialsSetup(issuer)
	s.schemes = substituteIssuer(directory, `main: {type: openIdConnect, openIdConnectUrl: "ISSUER/.well-known/openid-configuration"}`)
	assertEqual(t, "status", mustCallOperation(t, s.newBinding(t, api.URL), "GET").Status, 200)
	assertEqual(t, "credentials", formatCredentials(directory.assertCountAndGetLastRequest(t, 1)), "")
}

func TestPasswordFlowWithRelativeTokenURL(t *testing.T) {
	for tokenURL, expected := range map[string]string{"token": "/api/token", "./auth/token": "/api/auth/token", "/login": "/login"} {
		api := newServer(t, issueSequentialTokens(0), requireBearerToken("token-1"))
		b := testSetup{
			schemes: strings.Replace(passwordScheme, "token,", tokenURL+",", 1), security: mainRequirement,
			env: envMap{"GATEWAY_AUTH_MAIN": "ann:p&ss: word"},
		}.newBinding(t, api.URL+"/api")
		assertEqual(t, "status", mustCallOperation(t, b, "GET").Status, 200)
		assertEqual(t, "status", mustCallOperation(t, b, "POST").Status, 200)
		api.assertCountAndGetLastRequest(t, 3)
		actual := api.listRequests()[0]
		assertEqual(t, "token request", actual.uri+" "+actual.body+formatCredentials(actual), expected+" grant_type=password&password=p%26ss%3A+word&username=ann")
	}
}

func TestTokenIsFetchedAndRenewedOnceUnderConcurrency(t *testing.T) {
	issuer, api := newServer(t, issueSequentialTokens(3600)), newServer(t, requireBearerToken("token-2"))
	s := newClientCredentialsSetup(issuer)
	b := s.newBinding(t, api.URL)
	runConcurrently(t, 64, func(int) error {
		response, err := callOperation(t.Context(), b, "POST")
		if err == nil && response.Status != http.StatusOK {
			return fmt.Errorf("status %d", response.Status)
		}
		return err
	})
	assertEqual(t, "status after a reload", mustCallOperation(t, bindSpec(t, b.client, s.buildSpec(api.URL)), "GET").Status, 200)
	issuer.assertCountAndGetLastRequest(t, 2)
}

func TestSecond401IsFinal(t *testing.T) {
	issuer, api := newServer(t, issueSequentialTokens(3600)), newServer(t, respondWith(401, "no"))
	assertContains(t, mustCallOperation(t, newClientCredentialsSetup(issuer).newBinding(t, api.URL), "POST").Notes, "did not accept the credential from GATEWAY_AUTH_MAIN")
	assertEqual(t, "body", api.assertCountAndGetLastRequest(t, 2).body, `{"a":1}`)
	issuer.assertCountAndGetLastRequest(t, 2)
}

func TestTokenIsRenewedBeforeItExpires(t *testing.T) {
	issuer, api := newServer(t, issueSequentialTokens(1)), newServer(t)
	synctest.Test(t, func(t *testing.T) {
		b := newClientCredentialsSetup(issuer).newInMemoryBinding(t, api, issuer)
		mustCallOperation(t, b, "GET")
		time.Sleep(400 * time.Millisecond)
		mustCallOperation(t, b, "GET")
		assertEqual(t, "credentials at 400 ms", formatCredentials(api.assertCountAndGetLastRequest(t, 2)), "Authorization=Bearer token-1")
		time.Sleep(200 * time.Millisecond)
		mustCallOperation(t, b, "GET")
		assertEqual(t, "credentials at 600 ms", formatCredentials(api.assertCountAndGetLastRequest(t, 3)), "Authorization=Bearer token-2")
	})
}

func TestCancelledCallDoesNotCancelTokenRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	release := make(chan struct{})
	issuer, api := newServer(t, func(w http.ResponseWriter, r *http.Request) {
		cancel()
		<-release
		issueSequentialTokens(3600)(w, r)
	}), newServer(t, requireBearerToken("token-1"))
	b := newClientCredentialsSetup(issuer).newBinding(t, api.URL)
	_, err := callOperation(ctx, b, "POST")
	assertContains(t, err, "Nothing was sent")
	close(release)
	assertEqual(t, "status", mustCallOperation(t, b, "GET").Status, 200)
	issuer.assertCountAndGetLastRequest(t, 1)
}

func TestRejectedTokenRequestSendsNoAPIRequest(t *testing.T) {
	reject := respondWith(400, `{"error":"invalid_client","error_description":"s3cret is wrong"}`, "Content-Type", "application/json")
	issuer, api := newServer(t, reject, reject, issueSequentialTokens(3600)), newServer(t)
	b := newClientCredentialsSetup(issuer).newBinding(t, api.URL)
	_, err := callOperation(t.Context(), b, "POST")
	assertContains(t, err, "GATEWAY_AUTH_MAIN", "400 invalid_client REDACTED is wrong", "Nothing was sent")
	api.assertCountAndGetLastRequest(t, 0)
	assertEqual(t, "status once the issuer recovers", mustCallOperation(t, b, "POST").Status, 200)
}

func TestClientSecretIsSentOnlyToTrustedIssuer(t *testing.T) {
	other, api := newServer(t, issueSequentialTokens(3600)), newServer(t)
	issuer := newServer(t, respondWith(307, "", "Location", other.URL+"/token"))
	b := newClientCredentialsSetup(issuer).newBinding(t, api.URL)
	_, err := callOperation(t.Context(), b, "GET")
	assertContains(t, err, "do not follow a redirect")
	_, err = callOperation(t.Context(), bindSpec(t, b.client, newClientCredentialsSetup(other).buildSpec(api.URL)), "GET")
	assertContains(t, err, "a reload moved the authorization server")
	other.assertCountAndGetLastRequest(t, 0)
}

func newTokenExchangeSetup(issuer *recordingServer) testSetup {
	s := newClientCredentialsSetup(issuer)
	s.env["GATEWAY_AUTH_MAIN_FLOW"] = "token_exchange"
	return s
}

func newCallerContext(t *testing.T, token string) context.Context {
	return caller.NewContext(t.Context(), &caller.Caller{ID: "same principal", Token: token})
}

func TestCallersNeverShareAnExchangedToken(t *testing.T) {
	issuer := newServer(t, func(w http.ResponseWriter, r *http.Request) {
		respondJSON(`{"access_token":"for-`+strings.TrimPrefix(r.FormValue("subject_token"), "caller-")+`"}`)(w, r)
	})
	api := newServer(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	b := newTokenExchangeSetup(issuer).newBinding(t, api.URL)
	runConcurrently(t, 64, func(i int) error {
		response, err := callOperation(newCallerContext(t, fmt.Sprint("caller-", i%8)), b, "GET")
		if err == nil {
			assertEqual(t, "token", string(response.Body), fmt.Sprint("Bearer for-", i%8))
		}
		return err
	})
	form := issuer.assertCountAndGetLastRequest(t, 8).parseForm()
	assertEqual(t, "grant type", form.Get("grant_type"), "urn:ietf:params:oauth:grant-type:token-exchange")
	assertEqual(t, "subject token type", form.Get("subject_token_type"), "urn:ietf:params:oauth:token-type:access_token")
	assertNotContains(t, api.listRequests(), "caller-")
}

func TestExchangeRequiresCallerTokenAndDistinctResult(t *testing.T) {
	issuer, api := newServer(t, respondJSON(`{"access_token":"caller-token"}`)), newServer(t)
	b := newTokenExchangeSetup(issuer).newBinding(t, api.URL)
	_, err := callOperation(t.Context(), b, "GET")
	assertContains(t, err, "--oidc-issuer")
	_, err = callOperation(newCallerContext(t, "caller-token"), b, "GET")
	assertContains(t, err, "the caller's own token")
	api.assertCountAndGetLastRequest(t, 0)
}

func TestPublicOperationsDoNotWaitForTheIssuer(t *testing.T) {
	issuer, api := newServer(t, issueSequentialTokens(3600)), newServer(t)
	s := newClientCredentialsSetup(issuer)
	s.security = ""
	spec := strings.Replace(s.buildSpec(api.URL), "operationId: POST", "operationId: POST, security: "+mainRequirement, 1)
	b := bindSpec(t, s.newClient(t), spec)
	mustCallOperation(t, b, "GET")
	mustCallOperation(t, b, "public")
	issuer.assertCountAndGetLastRequest(t, 0)
	mustCallOperation(t, s.newBinding(t, api.URL), "GET") // no operation of this spec requires the scheme
	assertEqual(t, "form", issuer.assertCountAndGetLastRequest(t, 1).parseForm().Encode(), url.Values{"grant_type": {"client_credentials"}}.Encode())
}
