package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/zalando/go-keyring"
)

// urlOpener requests each URL that is written to it, as the user's browser would.
type urlOpener struct{ t *testing.T }

func (v urlOpener) Write(text []byte) (int, error) {
	for word := range strings.FieldsSeq(string(text)) {
		if strings.HasPrefix(word, "http://127.0.0.1") {
			resp, err := http.Get(word)
			if err != nil {
				v.t.Fatal(err)
			}
			if resp.Body.Close(); resp.StatusCode != http.StatusOK {
				v.t.Fatalf("the login page returned %s", resp.Status)
			}
		}
	}
	return len(text), nil
}

// The commands run in this process, where the keyring can be replaced.
func TestLoginAtAnOpenIDProvider(t *testing.T) {
	keyring.MockInit()
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	defer provider.Shutdown() //nolint:errcheck // the test is over
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := provider.Keypair.VerifyJWT(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), provider.Now)
		fmt.Fprintf(w, `{"valid":%v}`, err == nil)
	}))
	defer api.Close()
	spec := filepath.Join(t.TempDir(), "api.yaml")
	if err := os.WriteFile(spec, fmt.Appendf(nil, `
openapi: 3.1.0
info: {title: T, version: "1"}
servers: [{url: %q}]
components: {securitySchemes: {sso: {type: openIdConnect, openIdConnectUrl: %q}}}
paths: {/me: {get: {operationId: me, security: [{sso: [profile]}]}}}
`, api.URL, provider.DiscoveryEndpoint()), 0o600); err != nil {
		t.Fatal(err)
	}
	assertOutput := func(expected string, args ...string) {
		t.Helper()
		var out strings.Builder
		root := newRootCommand()
		root.SetArgs(append(args, "--spec", spec))
		root.SetOut(&out)
		root.SetErr(urlOpener{t})
		if err := root.ExecuteContext(t.Context()); err != nil || strings.TrimSpace(out.String()) != expected {
			t.Fatalf("%s printed %q and returned %v, expected %q", args, &out, err, expected)
		}
	}

	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("GATEWAY_AUTH_SSO_CLIENT_ID", provider.ClientID)
	t.Setenv("GATEWAY_AUTH_SSO_CLIENT_SECRET", provider.ClientSecret)
	assertOutput("Logged in to sso. The tokens are in the system keyring.", "login", "--no-browser")
	t.Setenv("GATEWAY_AUTH_SSO_CLIENT_ID", "")
	t.Setenv("GATEWAY_AUTH_SSO_CLIENT_SECRET", "")
	assertOutput(`{"valid":true}`, "call", "me")
	assertOutput("Logged out of sso.", "logout")
	assertOutput(`{"valid":false}`, "call", "me")
	assertOutput("No login is stored for this spec and base URL.", "logout")
}
