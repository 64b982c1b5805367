//go:build e2e

package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/oauth2-proxy/mockoidc"
	"golang.org/x/oauth2"
)

// signIn runs the provider's authorization code flow for subject.
func signIn(t *testing.T, provider *mockoidc.MockOIDC, subject string) *oauth2.Token {
	t.Helper()
	provider.QueueUser(&mockoidc.MockUser{Subject: subject})
	config := oauth2.Config{
		ClientID: provider.ClientID, ClientSecret: provider.ClientSecret, Scopes: []string{"openid"},
		RedirectURL: "http://127.0.0.1/never-fetched",
		Endpoint:    oauth2.Endpoint{AuthURL: provider.AuthorizationEndpoint(), TokenURL: provider.TokenEndpoint(), AuthStyle: oauth2.AuthStyleInParams},
	}
	browser := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := sendHTTP(t.Context(), browser, config.AuthCodeURL("state"), "")
	if err != nil {
		t.Fatal(err)
	}
	callback, err := url.Parse(response.header.Get("Location"))
	if err != nil {
		t.Fatal(err)
	}
	token, err := config.Exchange(t.Context(), callback.Query().Get("code"))
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func TestOIDCCallers(t *testing.T) {
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = provider.Shutdown() }()
	api, address := startEchoAPI(t, ""), allocateAddress(t)
	server := startServer(t, newGatewayCommand(t, "--spec", api.spec, "--listen", address, "--log-level", "debug",
		"--oidc-issuer", provider.Issuer(), "--oidc-audience", provider.ClientID, "--oidc-write-scope", "write"), address)
	endpoint := "http://" + address + "/mcp"

	buildClaims := func(audience string, lifetime time.Duration) jwt.MapClaims {
		return jwt.MapClaims{"iss": provider.Issuer(), "sub": "bob", "scope": "write", "aud": audience, "exp": time.Now().Add(lifetime).Unix()}
	}
	requireToken := func(token string, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	reader := signIn(t, provider, "ann").AccessToken // the provider puts no scopes in its tokens
	writer := requireToken(provider.Keypair.SignJWT(buildClaims(provider.ClientID, time.Hour)))

	t.Run("the official client finds the provider", func(t *testing.T) {
		challenges, err := oauthex.ParseWWWAuthenticate(requireHTTPStatus(t, 401, endpoint, formatCallMessage("read", `{}`)).header.Values("WWW-Authenticate"))
		if err != nil {
			t.Fatal(err)
		}
		metadata, err := oauthex.GetProtectedResourceMetadata(t.Context(), challenges[0].Params["resource_metadata"], endpoint, nil)
		if err != nil || metadata.AuthorizationServers[0] != provider.Issuer() {
			t.Errorf("received %+v, %v", metadata, err)
		}
	})
	t.Run("invalid tokens", func(t *testing.T) {
		for _, token := range []string{
			requireToken(provider.Keypair.SignJWT(buildClaims(provider.ClientID, -time.Minute))),
			requireToken(provider.Keypair.SignJWT(buildClaims("another-service", time.Hour))),
			requireToken(jwt.NewWithClaims(jwt.SigningMethodNone, buildClaims(provider.ClientID, time.Hour)).SignedString(jwt.UnsafeAllowNoneSignatureType)),
		} {
			requireHTTPStatus(t, 401, endpoint, formatCallMessage("read", `{"id":"denied"}`), "Authorization", "Bearer "+token)
		}
		if sent := api.getRequestHeaders("id=denied"); len(sent) > 0 {
			t.Errorf("the backend received %v", sent)
		}
	})
	for _, protocolVersion := range protocolVersions {
		t.Run(protocolVersion, func(t *testing.T) {
			newBearerClient := func(token string) *http.Client {
				return oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
			}
			ann, bob := connectHTTP(t, endpoint, protocolVersion, newBearerClient(reader)), connectHTTP(t, endpoint, protocolVersion, newBearerClient(writer))
			arguments := `{"id":"` + protocolVersion + `"}`
			requireToolSuccess(t, ann, "read", arguments)
			if text, isError := callTool(t, ann, "write", arguments); !isError || len(api.getRequestHeaders(arguments)) > 0 {
				t.Errorf("a read-only caller was allowed to write: %s", text)
			}
			requireToolSuccess(t, bob, "write", arguments)
			if sent := api.getRequestHeaders(arguments); len(sent) != 1 || sent[0].Get("Authorization") != "" {
				t.Errorf("the write reached the backend as %v", sent)
			}
		})
	}
	// "eyJ" is the prefix of every JWT.
	if log := server.log.String(); strings.Contains(log, "eyJ") || !strings.Contains(log, "caller=oidc:ann") {
		t.Errorf("expected caller IDs and no token in the log:\n%s", log)
	}
}
