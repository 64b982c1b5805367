package access

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newGuard(t testing.TB, cfg Config) *Guard {
	t.Helper()
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	cfg.OnDenial = func(context.Context, string, string) {}
	g, err := New(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// newRequest builds a POST that is never sent. headers alternates names and values.
func newRequest(host string, headers ...string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, MCPPath, nil)
	r.Host = host
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	return withLocalAddress(r, "127.0.0.1")
}

func withLocalAddress(r *http.Request, ip string) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(ip), Port: 8080}))
}

func newBearerRequest(token string) *http.Request {
	return newRequest("localhost:8080", "Authorization", "Bearer "+token)
}

// runGuard returns the authenticated caller, or nil, and the recorded response.
func runGuard(g *Guard, r *http.Request) (*caller.Caller, *httptest.ResponseRecorder) {
	w := httptest.NewRecorder()
	if authenticated := g.AuthenticateRequest(w, r); authenticated != nil {
		return caller.FromContext(authenticated.Context()), w
	}
	return nil, w
}

func assertStatus(t *testing.T, g *Guard, r *http.Request, status int) *httptest.ResponseRecorder {
	t.Helper()
	identity, w := runGuard(g, r)
	if w.Code != status || (identity != nil) != (status == http.StatusOK) {
		t.Errorf("Host %s, headers %v: status %d, authenticated %t, expected %d: %s", r.Host, r.Header, w.Code, identity != nil, status, w.Body)
	}
	return w
}

func TestHost(t *testing.T) {
	const loopback, network = "127.0.0.1", "192.0.2.7"
	named := Config{AllowHosts: []string{"MCP.example:8443"}}
	tests := []struct {
		cfg         Config
		local, host string
		status      int
	}{
		{Config{}, loopback, "localhost:8080", 200},
		{Config{}, loopback, "LOCALHOST.", 200},
		{Config{}, loopback, "[::1]:8080", 200},
		{Config{}, loopback, "rebound.example:8080", 403},
		{Config{}, loopback, "localhost.rebound.example", 403},
		{Config{}, loopback, "127.0.0.1.rebound.example", 403},
		{Config{}, loopback, "", 403},
		{Config{}, network, "gateway:8080", 200},
		{named, loopback, "mcp.example", 200},
		{named, network, "192.0.2.7:8080", 200},
		{named, network, "rebound.example", 403},
		{Config{PublicURL: "https://mcp.example"}, loopback, "mcp.example", 200},
		{Config{PublicURL: "https://mcp.example"}, network, "rebound.example", 403},
		{Config{AllowHosts: []string{"*"}}, loopback, "any.example", 200},
	}
	for _, tt := range tests {
		assertStatus(t, newGuard(t, tt.cfg), withLocalAddress(newRequest(tt.host), tt.local), tt.status)
	}
}

func TestOrigin(t *testing.T) {
	g := newGuard(t, Config{AllowOrigins: []string{"https://App.example:443/"}, PublicURL: "https://mcp.example/mcp"})
	for origin, status := range map[string]int{
		"http://127.0.0.1:8080":               200,
		"http://localhost:8080":               200,
		"https://app.example":                 200,
		"https://mcp.example":                 200,
		"http://localhost:3000":               403,
		"http://192.0.2.9:8080":               403,
		"http://app.example":                  403,
		"https://app.example:8443":            403,
		"https://app.example.foreign.example": 403,
		"https://app.example@foreign.example": 403,
		"https://foreign.example":             403,
		"null":                                403,
		"":                                    403,
	} {
		w := assertStatus(t, g, newRequest("127.0.0.1:8080", "Origin", origin), status)
		if allowedOrigin := w.Header().Get("Access-Control-Allow-Origin"); status != 200 && allowedOrigin != "" {
			t.Errorf("the denial has Access-Control-Allow-Origin %s", allowedOrigin)
		}
	}
	assertStatus(t, g, newRequest("localhost", "Origin", "https://app.example", "Origin", "https://foreign.example"), 403)
}

func TestDNSRebindingIsRejectedByOriginWhenAnyHostIsAllowed(t *testing.T) {
	for _, cfg := range []Config{{}, {AllowHosts: []string{"*"}}} {
		r := newRequest("rebound.example:8080", "Origin", "http://rebound.example:8080")
		assertStatus(t, newGuard(t, cfg), withLocalAddress(r, "192.0.2.7"), 403)
	}
}

func TestCORS(t *testing.T) {
	g := newGuard(t, Config{AllowOrigins: []string{"https://app.example"}, Tokens: []string{"key"}})
	preflight := newRequest("localhost", "Origin", "https://app.example", "Access-Control-Request-Headers", "authorization,mcp-param-x")
	preflight.Method = http.MethodOptions
	h := assertStatus(t, g, preflight, 204).Header()
	if h.Get("Access-Control-Allow-Origin") != "https://app.example" || h.Get("Access-Control-Allow-Headers") != "authorization,mcp-param-x" {
		t.Errorf("preflight headers: %v", h)
	}
	h = assertStatus(t, g, newRequest("localhost", "Origin", "https://app.example"), 401).Header()
	if h.Get("Access-Control-Allow-Origin") != "https://app.example" || !strings.Contains(h.Get("Access-Control-Expose-Headers"), "WWW-Authenticate") {
		t.Errorf("CORS does not expose WWW-Authenticate: %v", h)
	}
}

func TestStaticTokens(t *testing.T) {
	g := newGuard(t, Config{Tokens: []string{"first-token", "second-token"}})
	const missing, unknown = `Bearer realm="mcp"`, `Bearer realm="mcp", error="invalid_token", error_description="unknown bearer token"`
	for header, challenge := range map[string]string{
		"": missing, "Bearer": missing, "Bearer  ": missing, "first-token": missing, "Basic first-token": missing,
		"Bearer first": unknown, "Bearer first-token2": unknown, "Bearer first-token,second-token": unknown,
	} {
		w := assertStatus(t, g, newRequest("localhost", "Authorization", header), 401)
		if actual := w.Header().Get("WWW-Authenticate"); actual != challenge {
			t.Errorf("%q: challenge %s, expected %s", header, actual, challenge)
		}
	}
	for header, id := range map[string]string{"Bearer first-token": "token:1", "bearer  second-token": "token:2"} {
		r := newRequest("localhost", "Authorization", header, "X-Key", "kept")
		authenticated := g.AuthenticateRequest(httptest.NewRecorder(), r)
		if authenticated == nil {
			t.Fatalf("%q was denied", header)
		}
		identity := caller.FromContext(authenticated.Context())
		if identity.ID != id || identity.Token != "" || identity.Header.Get("X-Key") != "kept" {
			t.Errorf("%q: caller %+v", header, identity)
		}
		if authenticated.Header.Get("Authorization") != "" {
			t.Error("the Authorization header was passed to the handler")
		}
	}
}

func TestRateLimitIsPerCaller(t *testing.T) {
	g := newGuard(t, Config{Tokens: []string{"ann", "bob"}, RateLimit: 0.01, RateBurst: 2})
	assertStatus(t, g, newBearerRequest("ann"), 200)
	assertStatus(t, g, newBearerRequest("ann"), 200)
	if after := assertStatus(t, g, newBearerRequest("ann"), 429).Header().Get("Retry-After"); after != "100" && after != "99" {
		t.Errorf("Retry-After is %q, expected 100", after)
	}
	assertStatus(t, g, newBearerRequest("bob"), 200)
}

func TestAnonymousCallersAreIdentifiedByAddress(t *testing.T) {
	g := newGuard(t, Config{RateLimit: 0.01, RateBurst: 1})
	newRequestFrom := func(address string) *http.Request {
		r := newRequest("localhost")
		r.RemoteAddr = address
		return r
	}
	assertStatus(t, g, newRequestFrom("127.0.0.1:1000"), 200)
	assertStatus(t, g, newRequestFrom("127.0.0.1:1001"), 429)
	assertStatus(t, g, newRequestFrom("127.0.0.2:1000"), 200)
}

func TestLimiterRefillsAndStaysBounded(t *testing.T) {
	l, err := newRateLimiter(0.5, 1)
	if err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	for second, allowed := range []bool{true, false, true, false} {
		if actual := l.allowRequest("ann", start.Add(time.Duration(second)*time.Second)) == nil; actual != allowed {
			t.Errorf("second %d: allowed is %t", second, actual)
		}
	}
	for i := range 2 * maxCallers {
		l.allowRequest(fmt.Sprint(i), start)
	}
	if l.buckets.Len() != maxCallers {
		t.Errorf("%d buckets, expected %d", l.buckets.Len(), maxCallers)
	}
}

func TestInvalidConfigIsRejected(t *testing.T) {
	const issuer = "https://127.0.0.1:1"
	tests := map[string]Config{
		"--public-url must":     {PublicURL: "mcp.example/mcp"},
		"allowed host":          {AllowHosts: []string{"https://mcp.example"}},
		"allowed origin":        {AllowOrigins: []string{"app.example"}},
		"scheme and host":       {AllowOrigins: []string{"https://*.example"}},
		"access token 2":        {Tokens: []string{"good", ""}},
		"non-negative":          {RateLimit: math.NaN()},
		"requires --rate-limit": {RateBurst: 5},
		"requires an audience":  {OIDC: OIDCConfig{Issuer: issuer}},
		"requires an issuer":    {OIDC: OIDCConfig{WriteScope: "write"}},
		"must be an https URL":  {OIDC: OIDCConfig{Issuer: "ftp://127.0.0.1:1", Audience: "a"}},
		"must differ":           {OIDC: OIDCConfig{Issuer: issuer, Audience: "a", ReadScope: "s", WriteScope: "s"}},
		"expected one scope":    {OIDC: OIDCConfig{Issuer: issuer, Audience: "a", Scopes: []string{`a"b`}}},
	}
	for expected, cfg := range tests {
		if _, err := New(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected it to contain %q", err, expected)
		}
	}
}

func BenchmarkAuthenticateRequest(b *testing.B) {
	provider := startProvider(b)
	for _, bb := range []struct {
		name  string
		cfg   Config
		token string
	}{
		{"anonymous", Config{}, ""},
		{"static", Config{Tokens: []string{"key"}, RateLimit: 1e9}, "key"},
		{"oidc", Config{OIDC: provider.buildConfig()}, provider.signToken(b, nil)},
	} {
		b.Run(bb.name, func(b *testing.B) {
			g, w, r := newGuard(b, bb.cfg), httptest.NewRecorder(), newBearerRequest(bb.token)
			b.ReportAllocs()
			for b.Loop() {
				if g.AuthenticateRequest(w, r) == nil {
					b.Fatal(w.Body)
				}
			}
		})
	}
}
