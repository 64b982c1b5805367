package gateway_test

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const (
	plantedKey = "planted-0123456789"
	keyedSpec  = `{"openapi":"3.1.0","paths":{"/rows":{"get":{"operationId":"list","parameters":[
		{"name":"api_key","in":"query","schema":{"type":"string"}},{"name":"page","in":"query","schema":{"type":"integer"}}]}}}}`
)

func TestFixedArgumentKeyIsMasked(t *testing.T) {
	backend := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Link", "<"+r.RequestURI+`&page=2>; rel="next"`)
		_, _ = w.Write([]byte(r.URL.RawQuery))
	})
	g := openGateway(t, nil, gateway.API{SpecData: []byte(keyedSpec), BaseURL: backend, Set: map[string]string{"api_key": plantedKey}})
	dryRun, _ := g.DryRun(t.Context(), "list", nil)
	shown := mustCall(t.Context(), t, g, "list", "{}").Text() + dryRun.Text()
	assertContains(t, shown, "api_key=REDACTED\n", `call list with {"page":2}`)
	if strings.Contains(shown, plantedKey) {
		t.Errorf("the key is shown: %s", shown)
	}
}

func TestATokenEchoedInUTF16IsMasked(t *testing.T) {
	backend := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=utf-16le")
		echo, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(r.Header.Get("Authorization"))
		_, _ = w.Write([]byte(echo))
	})
	getenv := func(name string) string { return map[string]string{"GATEWAY_TOKEN": plantedKey}[name] }
	g := openGateway(t, &gateway.Options{Getenv: getenv}, gateway.API{SpecData: []byte(keyedSpec), BaseURL: backend})
	assertContains(t, mustCall(t.Context(), t, g, "list", "{}").Text(), "Bearer REDACTED\n", "masked as REDACTED")
}
