package gateway_test

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const shopSpec = "testdata/shop.yaml"

// recordingBackend keeps one line for each request: method, URL, the headers that tests set, and body.
type recordingBackend struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func newRecordingBackend(t testing.TB) *recordingBackend {
	b := &recordingBackend{}
	b.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		parts := []string{r.Method, r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("X-Shop"), r.Header.Get("Cookie"), string(body)}
		b.mu.Lock()
		b.requests = append(b.requests, strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
		b.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id":9007199254740993}`)
	}))
	t.Cleanup(b.Close)
	return b
}

// takeRequests returns the requests since the previous call, one for each line.
func (b *recordingBackend) takeRequests() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	seen := strings.Join(b.requests, "\n")
	b.requests = nil
	return seen
}

// startServer returns the URL of a loopback server that is closed after the test.
func startServer(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func openGateway(t testing.TB, opts *gateway.Options, apis ...gateway.API) *gateway.Gateway {
	t.Helper()
	g, err := gateway.New(t.Context(), apis, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

// openShopGateway serves the shop spec, or api's own, in front of a recording backend.
func openShopGateway(t testing.TB, api gateway.API, opts *gateway.Options) (*gateway.Gateway, *recordingBackend) {
	t.Helper()
	backend := newRecordingBackend(t)
	api.Spec, api.BaseURL = cmp.Or(api.Spec, shopSpec), backend.URL
	return openGateway(t, opts, api), backend
}

func mustCall(ctx context.Context, t testing.TB, g *gateway.Gateway, tool, arguments string) gateway.Result {
	t.Helper()
	result, err := g.Call(ctx, tool, []byte(arguments))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func listToolNames(ctx context.Context, g *gateway.Gateway) string {
	var names []string
	for _, tool := range g.Tools(ctx) {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func assertContains(t testing.TB, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%q is missing from: %s", fragment, text)
		}
	}
}

func waitUntil(t testing.TB, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}
