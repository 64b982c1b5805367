//go:build e2e && unix

package e2e

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// markupClientName must appear on the consent page as text.
const markupClientName = `Notes <b>&</b> "Tasks"`

// teamDeployment is the set-up of docs/deployment.md: two replicas behind nginx, in front of Gitea.
type teamDeployment struct {
	gitea     *giteaServer
	origin    string
	client    *http.Client // trusts nginx
	addresses [2]string
	replicas  [2]*serverProcess
	variables []string
}

func startTeamDeployment(t *testing.T, gitea *giteaServer, owner giteaUser, sealKeys string) *teamDeployment {
	t.Helper()
	d := &teamDeployment{gitea: gitea, addresses: [2]string{allocateAddress(t), allocateAddress(t)}}
	d.origin, d.client = startNginx(t, d.addresses)
	application := requestJSON[map[string]any](t, owner.restClient, http.MethodPost, "/user/applications/oauth2",
		`{"name":"MCP gateway","confidential_client":true,"redirect_uris":["`+d.origin+`/oauth/callback"]}`)
	d.variables = []string{
		fmt.Sprint("GATEWAY_AUTH_BEARER_CLIENT_ID=", application["client_id"]),
		fmt.Sprint("GATEWAY_AUTH_BEARER_CLIENT_SECRET=", application["client_secret"]),
		"GATEWAY_AUTH_BEARER_AUTHORIZATION_URL=" + gitea.origin + "/login/oauth/authorize",
		"GATEWAY_AUTH_BEARER_TOKEN_URL=" + gitea.origin + "/login/oauth/access_token",
		"GATEWAY_AUTH_BEARER_SCOPES=openid read:user write:repository write:issue",
		"GATEWAY_AUTH_TOKEN=" + owner.token, // a shared credential that Gitea would prefer to a bearer token
	}
	d.restartReplicas(t, sealKeys)
	return d
}

func (d *teamDeployment) restartReplicas(t *testing.T, sealKeys string) {
	t.Helper()
	for i, address := range d.addresses {
		if d.replicas[i] != nil {
			d.replicas[i].stopAndWait()
		}
		cmd := newGatewayCommand(t, "--spec", d.gitea.origin+"/swagger.v1.json", "--base-url", d.gitea.origin+"/api/v1",
			"--listen", address, "--public-url", d.origin+"/mcp", "--oauth-proxy", "--log-level", "debug")
		cmd.Env = append(append(cmd.Env, d.variables...), "GATEWAY_SEAL_KEYS="+sealKeys)
		d.replicas[i] = startServer(t, cmd, address)
	}
}

// signedInUser is the official SDK's session of one user, and its token source.
type signedInUser struct {
	giteaUser
	session      *mcp.ClientSession
	config       *oauth2.Config
	currentToken atomic.Pointer[oauth2.Token]
	codeRequest  string // the body of the request that redeemed the authorization code
	loginCount   int
	transport    http.RoundTripper
}

func (u *signedInUser) Token() (*oauth2.Token, error) { return u.currentToken.Load(), nil }

// RoundTrip records codeRequest.
func (u *signedInUser) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Path == "/oauth/token" && u.codeRequest == "" {
		body, _ := r.GetBody()
		text, _ := io.ReadAll(body)
		u.codeRequest = string(text)
	}
	return u.transport.RoundTrip(r)
}

func (u *signedInUser) refreshToken(t *testing.T) {
	t.Helper()
	ctx := context.WithValue(t.Context(), oauth2.HTTPClient, &http.Client{Transport: u})
	token, err := u.config.TokenSource(ctx, &oauth2.Token{RefreshToken: u.currentToken.Load().RefreshToken}).Token()
	if err != nil {
		t.Fatalf("refreshing the token of %s: %v", u.name, err)
	}
	u.currentToken.Store(token)
}

// connectUser lets the SDK discover the proxy, register and sign account in.
func (d *teamDeployment) connectUser(t *testing.T, account giteaUser, protocolVersion string) *signedInUser {
	t.Helper()
	user, tab, responses := &signedInUser{giteaUser: account, transport: d.client.Transport}, startChromium(t), make(chan url.Values, 1)
	callback := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/callback" {
			responses <- r.URL.Query()
		}
	}))
	t.Cleanup(callback.Close)
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client: &http.Client{Transport: user},
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: markupClientName, RedirectURIs: []string{callback.URL + "/callback"}},
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			user.loginCount++
			if err := approveInBrowser(tab, t, args.URL, account); err != nil {
				return nil, err
			}
			select {
			case query := <-responses:
				return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		},
		NewTokenSource: func(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			user.config = config
			user.currentToken.Store(token)
			return user, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	transport := &mcp.StreamableClientTransport{Endpoint: d.origin + "/mcp", HTTPClient: d.client, OAuthHandler: handler, DisableStandaloneSSE: true}
	user.session = connectSession(t, transport, protocolVersion, nil)
	return user
}

// approveInBrowser passes the gateway's consent page, and then Gitea's login and consent pages.
func approveInBrowser(tab context.Context, t *testing.T, authorizationURL string, account giteaUser) error {
	t.Helper()
	tab, cancel := context.WithTimeout(tab, testTimeout)
	defer cancel()
	if err := chromedp.Do(tab, chromedp.Navigate(authorizationURL)); err != nil {
		return err
	}
	clientName, err := chromedp.Run(tab, chromedp.Text(chromedp.CSS("#client-name")))
	assertEqual(t, "client name on the consent page", markupClientName, clientName)
	return errors.Join(err, saveScreenshot(tab, t, "consent"), chromedp.Do(tab,
		chromedp.Click(chromedp.CSS(`button[value="allow"]`)),
		chromedp.SendKeys(chromedp.CSS("#user_name"), account.name),
		chromedp.SendKeys(chromedp.CSS("#password"), account.password+"\r"),
		chromedp.Click(chromedp.CSS("#authorize-app")),
	))
}

// assertIsolation checks that each of two users can read only their own repository, through nginx and on each replica.
func (d *teamDeployment) assertIsolation(t *testing.T, users [2]*signedInUser) {
	t.Helper()
	type repository struct {
		FullName string `json:"full_name"`
	}
	listArguments := formatDispatchArguments("userCurrentListRepos", `{}`)
	for i, user := range users {
		results := []string{requireToolSuccess(t, user.session, "call_read_operation", listArguments)}
		for _, address := range d.addresses {
			results = append(results, requireHTTPStatus(t, 200, "http://"+address+"/mcp", formatCallMessage("call_read_operation", listArguments),
				"Authorization", "Bearer "+user.currentToken.Load().AccessToken).getResultText())
		}
		for _, result := range results {
			assertEqual(t, "repositories", []repository{{user.name + "/private"}}, decodeJSON[[]repository](t, []byte(result)))
		}
		assertToolError(t, user.session, "call_read_operation", formatDispatchArguments("repoGet", `{"owner":"`+users[1-i].name+`","repo":"private"}`), "404")
		assertEqual(t, "login count", 1, user.loginCount)
	}
}

func generateSealKey() string {
	key := make([]byte, 32)
	rand.Read(key)
	return base64.StdEncoding.EncodeToString(key)
}

func TestOAuthProxyWithGitea(t *testing.T) {
	gitea, oldKey, newKey := startGitea(t), generateSealKey(), generateSealKey()
	d := startTeamDeployment(t, gitea, gitea.createUser(t, "operator"), oldKey)
	var users [2]*signedInUser
	for i, name := range []string{"ann", "bob"} {
		account := gitea.createUser(t, name)
		account.createRepository(t, "private")
		users[i] = d.connectUser(t, account, protocolVersions[i])
	}
	d.assertIsolation(t, users)

	for _, address := range d.addresses {
		replay := requireHTTPStatus(t, 400, "http://"+address+"/oauth/token", users[0].codeRequest, "Content-Type", "application/x-www-form-urlencoded")
		if !strings.Contains(replay.body, "invalid_grant") || !strings.Contains(replay.body, "the provider rejected") {
			t.Errorf("a replayed code returned %s", replay.body)
		}
	}
	oldToken := users[0].currentToken.Load().AccessToken
	requireHTTPStatus(t, 401, gitea.origin+"/api/v1/user", "", "Authorization", "Bearer "+oldToken)

	d.restartReplicas(t, newKey+","+oldKey)
	d.assertIsolation(t, users)
	for _, user := range users {
		user.refreshToken(t)
	}
	d.restartReplicas(t, newKey)
	d.assertIsolation(t, users)
	requireHTTPStatus(t, 401, "http://"+d.addresses[0]+"/mcp", formatCallMessage("search_operations", `{}`), "Authorization", "Bearer "+oldToken)

	// After the refresh, a caller's ID is still Gitea's user ID. "eyJ" is the prefix of every JWT and JWE.
	for _, user := range users {
		expected := fmt.Sprint("caller=oauth:", requestJSON[struct{ ID int }](t, user.restClient, http.MethodGet, "/user", "").ID)
		if log := d.replicas[1].log.String(); !strings.Contains(log, expected) || strings.Contains(log, "eyJ") {
			t.Errorf("expected %s and no token in the log:\n%s", expected, log)
		}
	}
}
