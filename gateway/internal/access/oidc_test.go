package access

import (
	"crypto/x509"
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

const audience = "https://mcp.example/mcp"

type testProvider struct {
	*mockoidc.MockOIDC
	unavailable    atomic.Bool
	keyFetchCount  atomic.Int64
	keySetOverride atomic.Pointer[[]byte] // served instead of the provider's JWKS
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

func startProvider(t testing.TB) *testProvider {
	t.Helper()
	p := &testProvider{MockOIDC: requireValue(mockoidc.NewServer(nil))}
	requireValue(p.Keypair.KeyID()) // computed on first use, without a lock
	_ = p.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			isKeyRequest := r.URL.Path == mockoidc.JWKSEndpoint
			if isKeyRequest {
				p.keyFetchCount.Add(1)
			}
			switch keys := p.keySetOverride.Load(); {
			case p.unavailable.Load():
				http.Error(w, "down", http.StatusBadGateway)
			case isKeyRequest && keys != nil:
				_, _ = w.Write(*keys)
			default:
				next.ServeHTTP(w, r)
			}
		})
	})
	if err := p.Start(requireValue(net.Listen("tcp", "127.0.0.1:0")), nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Shutdown() })
	return p
}

func (p *testProvider) buildConfig() OIDCConfig {
	return OIDCConfig{Issuer: p.Issuer(), Audience: audience}
}

// buildClaims returns valid claims with changes applied. A nil value removes a claim.
func (p *testProvider) buildClaims(changes jwt.MapClaims) jwt.MapClaims {
	claims := jwt.MapClaims{"iss": p.Issuer(), "aud": audience, "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	return claims
}

func (p *testProvider) signToken(t testing.TB, changes jwt.MapClaims) string {
	t.Helper()
	return requireValue(p.Keypair.SignJWT(p.buildClaims(changes)))
}

func TestInvalidTokensGet401(t *testing.T) {
	p := startProvider(t)
	g := newGuard(t, Config{OIDC: p.buildConfig()})
	unknownKey := requireValue(mockoidc.RandomKeypair(2048))
	unknownKey.Kid = p.Keypair.Kid
	valid, other := strings.Split(p.signToken(t, nil), "."), strings.Split(p.signToken(t, jwt.MapClaims{"sub": "bob"}), ".")
	const invalid = "not a valid JWT"
	tests := map[string]struct{ token, description string }{
		"expired":           {p.signToken(t, jwt.MapClaims{"exp": time.Now().Add(-time.Second).Unix()}), "has expired"},
		"no expiry":         {p.signToken(t, jwt.MapClaims{"exp": nil}), "no expiry"},
		"not yet valid":     {p.signToken(t, jwt.MapClaims{"nbf": time.Now().Add(time.Hour).Unix()}), invalid},
		"wrong audience":    {p.signToken(t, jwt.MapClaims{"aud": audience + "2"}), "another audience"},
		"no audience":       {p.signToken(t, jwt.MapClaims{"aud": nil}), "another audience"},
		"wrong issuer":      {p.signToken(t, jwt.MapClaims{"iss": p.Issuer() + "2"}), invalid},
		"malformed scopes":  {p.signToken(t, jwt.MapClaims{"scope": 7}), "scopes"},
		"unsigned":          {requireValue(jwt.NewWithClaims(jwt.SigningMethodNone, p.buildClaims(nil)).SignedString(jwt.UnsafeAllowNoneSignatureType)), invalid},
		"signature removed": {valid[0] + "." + valid[1] + ".", invalid},
		"claims swapped":    {valid[0] + "." + other[1] + "." + valid[2], invalid},
		"another key":       {requireValue(unknownKey.SignJWT(p.buildClaims(nil))), invalid},
		"public key as MAC": {requireValue(jwt.NewWithClaims(jwt.SigningMethodHS256, p.buildClaims(nil)).SignedString(x509.MarshalPKCS1PublicKey(p.Keypair.PublicKey))), invalid},
		"opaque":            {"0123456789abcdef", invalid},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			w := assertStatus(t, g, newBearerRequest(tt.token), 401)
			challenge := w.Header().Get("WWW-Authenticate")
			if !strings.Contains(challenge, `error="invalid_token"`) || !strings.Contains(challenge, tt.description) {
				t.Errorf("challenge %s does not contain %q", challenge, tt.description)
			}
			if strings.Contains(challenge+w.Body.String(), tt.token) {
				t.Error("the response contains the token")
			}
		})
	}
}

func TestCallerIDsAreDistinct(t *testing.T) {
	p := startProvider(t)
	g := newGuard(t, Config{OIDC: p.buildConfig(), Tokens: []string{"static"}})
	ids := map[string]string{}
	for _, changes := range []jwt.MapClaims{
		{"aud": []string{"other", audience}}, {"sub": "bob"}, {"sub": "token:1"}, {"sub": nil, "jti": "1"}, {"sub": nil, "jti": "2"},
	} {
		token := p.signToken(t, changes)
		for range 2 { // the second request uses the cache
			identity, w := runGuard(g, newBearerRequest(token))
			if identity == nil || identity.Token != token {
				t.Fatalf("%v: caller %+v: %s", changes, identity, w.Body)
			}
			ids[identity.ID] = token
		}
	}
	identity, _ := runGuard(g, newBearerRequest("static"))
	ids[identity.ID] = "static"
	if len(ids) != 6 || ids["oidc:ann"] == "" {
		t.Errorf("caller IDs %v, expected 6 including oidc:ann", ids)
	}
	if n := p.keyFetchCount.Load(); n != 1 {
		t.Errorf("keys were fetched %d times, expected 1", n)
	}
}

func TestCachedTokenExpires(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	g := newGuard(t, Config{OIDC: p.buildConfig()})
	assertStatus(t, g, newBearerRequest(p.signToken(t, nil)), 200) // fetches the keys outside the synctest bubble
	synctest.Test(t, func(t *testing.T) {
		const lifetime = tokenCacheTTL / 2
		token := p.signToken(t, jwt.MapClaims{"exp": time.Now().Add(lifetime).Unix()})
		assertStatus(t, g, newBearerRequest(token), 200)
		time.Sleep(lifetime + time.Millisecond)
		assertStatus(t, g, newBearerRequest(token), 401)
	})
}

func TestScopes(t *testing.T) {
	p := startProvider(t)
	required, both := OIDCConfig{Scopes: []string{"a", "b"}}, OIDCConfig{ReadScope: "read", WriteScope: "write"}
	tests := []struct {
		config   OIDCConfig
		claims   jwt.MapClaims
		expected string
	}{
		{required, jwt.MapClaims{"scope": "b x a"}, "all"},
		{required, jwt.MapClaims{"scp": []string{"a", "b"}}, "all"},
		{required, jwt.MapClaims{"scp": "a b"}, "all"},
		{required, jwt.MapClaims{"scope": "a bb"}, "a b"},
		{required, nil, "a b"},
		{OIDCConfig{ReadScope: "read"}, jwt.MapClaims{"scope": "read"}, "reads"},
		{OIDCConfig{ReadScope: "read"}, nil, "all"},
		{OIDCConfig{WriteScope: "write"}, nil, "reads"},
		{OIDCConfig{WriteScope: "write"}, jwt.MapClaims{"scope": "write"}, "all"},
		{both, jwt.MapClaims{"scope": "read"}, "reads"},
		{both, jwt.MapClaims{"scope": "read write"}, "all"},
		{both, jwt.MapClaims{"scope": "other"}, "read write"},
	}
	for _, tt := range tests {
		tt.config.Issuer, tt.config.Audience = p.Issuer(), audience
		identity, w := runGuard(newGuard(t, Config{OIDC: tt.config}), newBearerRequest(p.signToken(t, tt.claims)))
		if identity != nil {
			if actual := map[bool]string{true: "reads", false: "all"}[identity.ReadOnly]; actual != tt.expected {
				t.Errorf("%+v with %v: access is %s, expected %s", tt.config, tt.claims, actual, tt.expected)
			}
			continue
		}
		challenge := w.Header().Get("WWW-Authenticate")
		if w.Code != 403 || !strings.Contains(challenge, `error="insufficient_scope"`) || !strings.HasSuffix(challenge, `scope="`+tt.expected+`"`) {
			t.Errorf("%+v with %v: %d %s, expected %s", tt.config, tt.claims, w.Code, challenge, tt.expected)
		}
	}
}

func TestChallengeLeadsToMetadata(t *testing.T) {
	p := startProvider(t)
	const wellKnown = "/.well-known/oauth-protected-resource"
	tests := []struct{ public, path, proto, metadata, resource string }{
		{"", "/mcp", "", "http://localhost:8080" + wellKnown + "/mcp", "http://localhost:8080/mcp"},
		{"", "/mcp", "https", "https://localhost:8080" + wellKnown + "/mcp", "https://localhost:8080/mcp"},
		{"", "/sse", "", "http://localhost:8080" + wellKnown + "/sse", "http://localhost:8080/sse"},
		{"https://mcp.example", "/mcp", "", "https://mcp.example" + wellKnown + "/mcp", "https://mcp.example/mcp"},
		{"https://mcp.example/pets/mcp", "/mcp", "", "https://mcp.example" + wellKnown + "/pets/mcp", "https://mcp.example/pets/mcp"},
	}
	for _, tt := range tests {
		config := p.buildConfig()
		config.Scopes, config.ReadScope = []string{"mcp"}, "read"
		g := newGuard(t, Config{OIDC: config, PublicURL: tt.public})
		if err := g.CheckReady(t.Context()); err != nil {
			t.Fatal(err)
		}
		r := newRequest("localhost:8080", "X-Forwarded-Proto", tt.proto)
		r.URL.Path = tt.path
		expected := `Bearer realm="mcp", resource_metadata="` + tt.metadata + `", scope="mcp"`
		if actual := assertStatus(t, g, r, 401).Header().Get("WWW-Authenticate"); actual != expected {
			t.Errorf("challenge %s, expected %s", actual, expected)
		}

		r.Method, r.URL = http.MethodGet, requireValue(url.Parse(tt.metadata))
		w := httptest.NewRecorder()
		g.ServeMetadata(w, r)
		var actual map[string]any
		if err := json.Unmarshal(w.Body.Bytes(), &actual); err != nil || !IsMetadataPath(r.URL.Path) {
			t.Fatalf("%s: %v", r.URL, err)
		}
		if diff := cmp.Diff(map[string]any{
			"resource": tt.resource, "authorization_servers": []any{p.Issuer()},
			"scopes_supported": []any{"mcp"}, "bearer_methods_supported": []any{"header"},
		}, actual); diff != "" {
			t.Error(diff)
		}
	}
}

func TestProviderOutage(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	p.unavailable.Store(true)
	g := newGuard(t, Config{OIDC: p.buildConfig()})
	if g.CheckReady(t.Context()) == nil {
		t.Error("ready without a provider")
	}
	if w := assertStatus(t, g, newBearerRequest(p.signToken(t, nil)), 503); w.Header().Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}

	p.unavailable.Store(false)
	waitUntil(t, "the guard is ready", func() bool { return g.CheckReady(t.Context()) == nil })
	p.unavailable.Store(true) // discovered, but the keys have not been fetched
	assertStatus(t, g, newBearerRequest(p.signToken(t, nil)), 503)
	p.unavailable.Store(false)
	// go-oidc may return the result of the failed fetch to a request that immediately follows it.
	waitUntil(t, "a valid token is accepted", func() bool {
		identity, _ := runGuard(g, newBearerRequest(p.signToken(t, nil)))
		return identity != nil
	})

	p.unavailable.Store(true)
	assertStatus(t, g, newBearerRequest(p.signToken(t, jwt.MapClaims{"sub": "bob"})), 200)
}

func TestKeyRotation(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	g := newGuard(t, Config{OIDC: p.buildConfig()})
	assertStatus(t, g, newBearerRequest(p.signToken(t, nil)), 200)
	next := requireValue(mockoidc.RandomKeypair(2048))
	p.keySetOverride.Store(new(requireValue(next.JWKS())))
	assertStatus(t, g, newBearerRequest(requireValue(next.SignJWT(p.buildClaims(nil)))), 200)
}

func TestRevokedKeyIsEvicted(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	g := newGuard(t, Config{OIDC: p.buildConfig()})
	assertStatus(t, g, newBearerRequest(p.signToken(t, nil)), 200)
	p.keySetOverride.Store(new([]byte(`{"keys":[]}`)))

	current := &g.verifier.provider.current
	old := &keySet{RemoteKeySet: current.Load().RemoteKeySet, discoveredAt: time.Now().Add(-2 * keySetMaxAge)}
	current.Store(old)
	waitUntil(t, "the key set is replaced", func() bool { return g.CheckReady(t.Context()) == nil && current.Load() != old })
	assertStatus(t, g, newBearerRequest(p.signToken(t, jwt.MapClaims{"sub": "bob"})), 401)
}

func TestKeyFetchesAreRateLimited(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	g := newGuard(t, Config{OIDC: p.buildConfig()})
	token := p.signToken(t, nil)
	forged := token[:strings.LastIndex(token, ".")] + ".AAAA"
	start := time.Now()
	for time.Since(start) < time.Second {
		assertStatus(t, g, newBearerRequest(forged), 401)
	}
	if n, maxFetchCount := p.keyFetchCount.Load(), 5+int64(time.Since(start).Seconds()); n > maxFetchCount {
		t.Errorf("keys were fetched %d times, expected at most %d", n, maxFetchCount)
	}
}

func TestIsSecureURL(t *testing.T) {
	for rawURL, expected := range map[string]bool{
		"https://id.example": true, "http://localhost:1": true, "http://[::1]": true, "http://id.example": false, "file:///keys": false,
	} {
		if actual := weburl.IsSecure(requireValue(url.Parse(rawURL))); actual != expected {
			t.Errorf("IsSecure(%s) = %t", rawURL, actual)
		}
	}
}
