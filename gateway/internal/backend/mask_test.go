package backend

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// canarySecret needs escaping in every format. Each of its encodings except base64 contains "canary".
const canarySecret = "canary/0123+4567=<89>"

// echoRequest echoes the request in the response's body and headers.
func echoRequest(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		user, password, _ := r.BasicAuth()
		text := fmt.Sprint(r.RequestURI, " ", r.Header, r.Form, user, " ", password)
		body, _ := json.Marshal(text)
		respondWith(status, string(body), "Link", "<"+r.RequestURI+">", "Location", "/next?q="+url.QueryEscape(text), "X-Debug", text)(w, r)
	}
}

func TestSecretsAppearInNoOutput(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring"))
	token, pair := envMap{"GATEWAY_TOKEN": canarySecret}, envMap{"GATEWAY_AUTH_MAIN": "ann:" + canarySecret}
	grant := respondJSON(`{"access_token":"issued-` + canarySecret + `","refresh_token":"again-` + canarySecret + `"}`)
	for name, tc := range map[string]struct {
		testSetup
		issuer http.HandlerFunc
	}{
		"bearer":                {testSetup{schemes: bearerScheme, env: token}, nil},
		"basic":                 {testSetup{schemes: basicScheme, env: pair}, nil},
		"key as the user":       {testSetup{schemes: basicScheme, env: envMap{"GATEWAY_AUTH_MAIN": canarySecret + ":"}}, nil},
		"header key":            {testSetup{schemes: headerScheme, env: token}, nil},
		"query key":             {testSetup{schemes: queryScheme, env: token}, nil},
		"cookie key":            {testSetup{schemes: cookieScheme, env: token}, nil},
		"fixed header":          {testSetup{config: Config{Headers: http.Header{"Authorization": {"Token " + canarySecret}}}}, nil},
		"fixed cookie":          {testSetup{config: Config{Headers: http.Header{"Cookie": {"a=1; sid=" + canarySecret}}}}, nil},
		"forwarded header":      {testSetup{config: Config{ForwardHeaders: []string{"X-Api-Key"}}}, nil},
		"client token":          {testSetup{schemes: clientScheme, env: pair}, grant},
		"client secret":         {testSetup{schemes: clientScheme, env: pair}, echoRequest(400)},
		"password":              {testSetup{schemes: strings.Replace(clientScheme, "clientCredentials", "password", 1), env: pair}, echoRequest(400)},
		"exchanged token":       {testSetup{schemes: clientScheme, env: envMap{"GATEWAY_AUTH_MAIN": "a:b", "GATEWAY_AUTH_MAIN_FLOW": "token_exchange"}}, grant},
		"token to be exchanged": {testSetup{schemes: clientScheme, env: envMap{"GATEWAY_AUTH_MAIN_CLIENT_ID": "a", "GATEWAY_AUTH_MAIN_FLOW": "token_exchange"}}, echoRequest(400)},
		"login":                 {testSetup{schemes: codeScheme, env: envMap{"GATEWAY_AUTH_MAIN_CLIENT_ID": "a"}}, grant},
	} {
		t.Run(name, func(t *testing.T) {
			issuer, api := newServer(t, tc.issuer), newServer(t, echoRequest(200), echoRequest(302), abortConnection, echoRequest(401))
			tc.schemes = substituteIssuer(issuer, tc.schemes)
			b := tc.newBinding(t, api.URL)
			if name == "login" {
				logIn(t, b)
			}
			identity := &caller.Caller{Token: "subject-" + canarySecret, Header: http.Header{"X-Api-Key": {canarySecret}}}
			previewedOperation, previewedRequest := buildRequest(b, "POST")
			output, err := b.FormatRequest(t.Context(), previewedOperation, previewedRequest)
			assertEqual(t, "error", err, nil)
			for range 4 {
				response, err := callOperation(caller.NewContext(t.Context(), identity), b, "POST")
				if output += fmt.Sprint(err); err == nil {
					output += fmt.Sprint(response.Header, response.URL, response.Notes, string(response.Body))
				}
			}
			sent := fmt.Sprint(api.listRequests(), issuer.listRequests())
			if !strings.Contains(sent, "canary") && !strings.Contains(sent, "Basic ") {
				t.Fatalf("the secret was never sent: %s", sent)
			}
			assertContains(t, output, "REDACTED")
			assertNotContains(t, output, "canary", base64.StdEncoding.EncodeToString([]byte("ann:canary/")), base64.StdEncoding.EncodeToString([]byte("canary/0")))
		})
	}
}

func TestOrdinaryDataIsNotRewritten(t *testing.T) {
	const body = `{"name":"fifteen-letters","tenant":"0b5f7c1e-2d44-4a57"}`
	api := newServer(t, respondWith(200, body, "Content-Type", "application/json", "Link", "</t?a=1&key=fifteen-letters>", "Set-Cookie", "sid=1"))
	b := testSetup{
		schemes: queryScheme + ", pair: {type: http, scheme: basic}", security: mainRequirement,
		env:    envMap{"GATEWAY_AUTH_MAIN": "fifteen-letters", "GATEWAY_AUTH_PAIR": "a:json"},
		config: Config{Headers: http.Header{"X-Tenant": {"0b5f7c1e-2d44-4a57"}}},
	}.newBinding(t, api.URL)
	response := mustCallOperation(t, b, "GET")
	assertEqual(t, "body", string(response.Body), body)
	assertEqual(t, "notes", len(response.Notes), 0)
	assertEqual(t, "Link", response.Header.Get("Link"), "</t?a=1&key=REDACTED>")
	assertEqual(t, "Content-Type", response.Header.Get("Content-Type"), "application/json")
	assertEqual(t, "Set-Cookie", response.Header.Get("Set-Cookie"), "")
	assertEqual(t, "URL", response.URL.String(), api.URL+"/t")
}

func TestMaskedBodyHasANote(t *testing.T) {
	api := newServer(t, respondWith(200, `{"key":"sixteen-letters!"}`))
	response := mustCallOperation(t, testSetup{env: envMap{"GATEWAY_TOKEN": "sixteen-letters!"}}.newBinding(t, api.URL), "GET")
	assertEqual(t, "body", string(response.Body), `{"key":"REDACTED"}`)
	assertContains(t, response.Notes, "masked")
}

func TestSecretsAreRedactedBeforeSpecLoads(t *testing.T) {
	c := testSetup{env: envMap{"GATEWAY_TOKEN": "general"}, config: Config{Spec: "https://ann:hunter2@example.com/s?api_key=abcdef&format=json"}}.newClient(t)
	assertEqual(t, "text", c.RedactSecrets("general "+c.cfg.Spec), "REDACTED https://ann:REDACTED@example.com/s?api_key=REDACTED&format=REDACTED")
}

func TestDryRun(t *testing.T) {
	issuer := newServer(t)
	b := testSetup{
		schemes: substituteIssuer(issuer, clientScheme) + ", " + twoKeySchemes, security: `[{main: [], app-id: [], key: []}]`,
		env:    envMap{"GATEWAY_AUTH_MAIN": "app:s3cret", "GATEWAY_AUTH_APP_ID": "1", "GATEWAY_AUTH_KEY": "2"},
		config: Config{Headers: http.Header{"X-Org": {"acme"}, "X-Token": {"3"}, "X-Extra": {"some data"}}},
	}.newBinding(t, "https://api.example.com/v1")
	op, req := buildRequest(b, "POST")
	text, err := b.FormatRequest(t.Context(), op, req)
	assertEqual(t, "error", err, nil)
	assertEqual(t, "text", text, `POST https://api.example.com/v1/t?key=REDACTED
Accept-Encoding: gzip
Authorization: Bearer REDACTED
Content-Type: application/json
User-Agent: mcp-gateway
X-App: REDACTED
X-Extra: REDACTED
X-Org: acme
X-Token: REDACTED

{"a":1}
`)
	req.Body = []byte{0xff, 0}
	text, _ = b.FormatRequest(t.Context(), op, req)
	assertContains(t, text, "(2 bytes of binary data)")
	issuer.assertCountAndGetLastRequest(t, 0)
}
