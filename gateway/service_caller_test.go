package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// sendToolCall calls get_0 with a bearer token and, if key is not empty, an X-Key header. It returns the response body.
func sendToolCall(service http.Handler, token, key string) string {
	r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp",
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_0"}}`))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer "+token)
	if key != "" {
		r.Header.Set("X-Key", key)
	}
	w := httptest.NewRecorder()
	service.ServeHTTP(w, r)
	return w.Body.String()
}

// startOIDCProvider returns the issuer of a mock provider, and a function that adds iss and exp to claims and signs them.
func startOIDCProvider(t *testing.T) (issuer string, signToken func(claims jwt.MapClaims) string) {
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Shutdown() })
	return provider.Issuer(), func(claims jwt.MapClaims) string {
		claims["iss"], claims["exp"] = provider.Issuer(), time.Now().Add(time.Hour).Unix()
		token, err := provider.Keypair.SignJWT(claims)
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
}

func TestCallerTokenIsNotForwardedInAnotherHeader(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{SpecData: buildSpecOfSize(1), ForwardHeaders: []string{"X-Key=X-Shop"}}, nil)
	service, err := gateway.NewService(t.Context(), g, &gateway.ServiceOptions{AccessTokens: []string{"for-the-gateway"}})
	if err != nil {
		t.Fatal(err)
	}
	assertContains(t, sendToolCall(service, "for-the-gateway", "Bearer for-the-gateway"), "never goes to the backend")
	sendToolCall(service, "for-the-gateway", "for-the-shop")
	if actual, expected := backend.takeRequests(), "GET /things0 for-the-shop"; actual != expected {
		t.Errorf("sent %q, expected %q", actual, expected)
	}
}

func TestTokenExchangeIsCachedPerCaller(t *testing.T) {
	issuer, signToken := startOIDCProvider(t)
	tokens, subjects := map[string]string{}, map[string]string{}
	for _, name := range []string{"ann", "bob"} {
		tokens[name] = signToken(jwt.MapClaims{"aud": "gateway", "sub": name})
		subjects[tokens[name]] = name
	}
	var exchangeCount atomic.Int64
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/token" {
			_, _ = io.WriteString(w, "sent "+r.Header.Get("Authorization"))
			return
		}
		exchangeCount.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"as-%s","expires_in":3600}`, subjects[r.FormValue("subject_token")])
	}))
	defer api.Close()
	variables := map[string]string{
		"GATEWAY_AUTH_BEARER": "gateway:secret", "GATEWAY_AUTH_BEARER_FLOW": "token_exchange", "GATEWAY_AUTH_BEARER_TOKEN_URL": api.URL + "/token",
	}
	g := openGateway(t, &gateway.Options{Getenv: func(name string) string { return variables[name] }}, gateway.API{SpecData: buildSpecOfSize(1), BaseURL: api.URL})
	service, err := gateway.NewService(t.Context(), g, &gateway.ServiceOptions{
		AccessTokens: []string{"static"}, OIDC: gateway.OIDCOptions{Issuer: issuer, Audience: "gateway"},
	})
	if err != nil {
		t.Fatal(err)
	}

	var callers sync.WaitGroup
	for range 10 {
		for name, token := range tokens {
			callers.Go(func() { assertContains(t, sendToolCall(service, token, ""), "sent Bearer as-"+name) })
		}
	}
	callers.Wait()
	assertContains(t, sendToolCall(service, "static", ""), "needs a caller with an OIDC token", "Nothing was sent")
	if actual := exchangeCount.Load(); actual != 2 {
		t.Errorf("%d token exchanges for two callers, expected 2", actual)
	}
}
