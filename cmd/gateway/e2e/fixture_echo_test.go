//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

const echoSpec = `
openapi: 3.1.0
info: {title: Echo, version: "1"}
servers: [{url: %q}]
paths:
  /echo:
    get:
      operationId: read
      parameters: [{name: id, in: query, schema: {type: string}}]
    post:
      operationId: write
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {id: {type: string}, count: {type: integer}}}
`

// echoAPI responds with the request's body and query.
type echoAPI struct {
	spec string // file path

	mu       sync.Mutex
	received map[string][]http.Header // by body or query
}

// startEchoAPI starts an API with a simulated latency of 5 ms, plus 400 ms if the request contains slowSubstring.
func startEchoAPI(t *testing.T, slowSubstring string) *echoAPI {
	t.Helper()
	api := &echoAPI{received: map[string][]http.Header{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := string(body) + r.URL.RawQuery
		api.mu.Lock()
		api.received[text] = append(api.received[text], r.Header)
		api.mu.Unlock()
		time.Sleep(5 * time.Millisecond)
		if slowSubstring != "" && strings.Contains(text, slowSubstring) {
			time.Sleep(400 * time.Millisecond)
		}
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, text)
	}))
	t.Cleanup(server.Close)
	api.spec = writeTempFile(t, "openapi.yaml", fmt.Sprintf(echoSpec, server.URL))
	return api
}

func (a *echoAPI) getRequestHeaders(text string) []http.Header {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.received[text]
}
