package backend

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// recordedRequest is a request as a test server received it.
type recordedRequest struct {
	method, uri, host, body string
	header                  http.Header
}

func (s recordedRequest) parseForm() url.Values {
	values, _ := url.ParseQuery(s.body)
	return values
}

// recordingServer is a loopback server that records requests and uses its handlers in order, repeating the last.
type recordingServer struct {
	*httptest.Server
	mu       sync.Mutex
	requests []recordedRequest
}

func newUnstartedServer(t testing.TB, handlers ...http.HandlerFunc) *recordingServer {
	s := new(recordingServer)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		s.mu.Lock()
		s.requests = append(s.requests, recordedRequest{r.Method, r.RequestURI, r.Host, string(body), r.Header})
		handlerIndex := min(len(s.requests), len(handlers)) - 1
		s.mu.Unlock()
		if handlerIndex >= 0 {
			handlers[handlerIndex](w, r)
		}
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	return s
}

func newServer(t testing.TB, handlers ...http.HandlerFunc) *recordingServer {
	s := newUnstartedServer(t, handlers...)
	s.Start()
	return s
}

func (s *recordingServer) listRequests() []recordedRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]recordedRequest(nil), s.requests...)
}

// assertCountAndGetLastRequest asserts that the server received count requests, and returns the last.
func (s *recordingServer) assertCountAndGetLastRequest(t testing.TB, count int) recordedRequest {
	t.Helper()
	all := s.listRequests()
	if len(all) != count {
		t.Fatalf("the server received %d requests, expected %d: %v", len(all), count, all)
	}
	if count == 0 {
		return recordedRequest{}
	}
	return all[count-1]
}

// newInMemoryBinding returns a binding to api that calls the handlers of api and others without network I/O, so that
// the fake clock of testing/synctest can advance.
func (s testSetup) newInMemoryBinding(t testing.TB, api *recordingServer, others ...*recordingServer) *Binding {
	b := s.newBinding(t, api.URL)
	b.client.transports.trusted = roundTripFunc(func(req *http.Request) (*http.Response, error) {
		for _, server := range append(others, api) {
			if server.Listener.Addr().String() == req.URL.Host {
				inbound, recorder := httptest.NewRequest(req.Method, req.URL.RequestURI(), req.Body), httptest.NewRecorder()
				inbound.Header = req.Header
				server.Config.Handler.ServeHTTP(recorder, inbound)
				return recorder.Result(), nil
			}
		}
		return nil, fmt.Errorf("no test server has the address %s", req.URL.Host)
	})
	return b
}

// respondWith returns a handler that writes status, body and headers, which alternates names and values.
func respondWith(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func respondOK() http.HandlerFunc { return respondWith(http.StatusOK, "{}") }

func abortConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func blockUntilCancelled(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

type envMap = map[string]string

// testSetup describes a spec with GET and POST on /t, and the client's configuration.
type testSetup struct {
	schemes  string // the properties of securitySchemes, in YAML flow style
	security string // the document's security array, or "" for none
	env      envMap
	config   Config
}

func (s testSetup) buildSpec(server string) string {
	text := fmt.Sprintf(`
openapi: 3.1.0
info: {title: T, version: "1"}
servers: [{url: %q}]
components: {securitySchemes: {%s}}
paths:
  /t:
    get: {operationId: GET}
    post: {operationId: POST}
    delete: {operationId: DELETE}
    head: {operationId: HEAD}
  /public:
    get: {operationId: public, security: []}
`, server, s.schemes)
	if s.security != "" {
		text += "security: " + s.security
	}
	return text
}

func parseAPI(t testing.TB, spec string) *openapi.API {
	t.Helper()
	doc, err := normalize.Parse(t.Context(), []byte(spec), nil)
	if err != nil {
		t.Fatal(err)
	}
	api, err := openapi.New(doc, nil)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func (s testSetup) newClient(t testing.TB) *Client {
	t.Helper()
	home := t.TempDir()
	s.config.Getenv = func(name string) string {
		if name == "XDG_CONFIG_HOME" {
			return cmp.Or(s.env[name], home)
		}
		return s.env[name]
	}
	c, err := New(s.config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func (s testSetup) newBinding(t testing.TB, server string) *Binding {
	t.Helper()
	return bindSpec(t, s.newClient(t), s.buildSpec(server))
}

func bindSpec(t testing.TB, c *Client, spec string) *Binding {
	t.Helper()
	b, err := c.BindAPI(parseAPI(t, spec))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// buildRequest returns the operation with the given id, and a request for it.
func buildRequest(b *Binding, id string) (*openapi.Operation, *openapi.Request) {
	for _, op := range b.api.Operations {
		if op.ID == id {
			req := &openapi.Request{Method: op.Method, Path: op.Path, Header: http.Header{}}
			if op.Method == http.MethodPost {
				req.Body = []byte(`{"a":1}`)
				req.Header.Set("Content-Type", "application/json")
			}
			return op, req
		}
	}
	panic("no operation " + id)
}

func callOperation(ctx context.Context, b *Binding, id string) (*Response, error) {
	op, req := buildRequest(b, id)
	return b.SendRequest(ctx, op, req)
}

func mustCallOperation(t testing.TB, b *Binding, id string) *Response {
	t.Helper()
	response, err := callOperation(t.Context(), b, id)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func newTimeoutContext(t testing.TB, timeout time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	t.Cleanup(cancel)
	return ctx
}

func assertEqual[T comparable](t testing.TB, label string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s = %v, expected %v", label, actual, expected)
	}
}

// assertContains asserts that fmt.Sprint(v) contains every fragment.
func assertContains(t testing.TB, v any, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if text := fmt.Sprint(v); !strings.Contains(text, fragment) {
			t.Errorf("%q does not contain %q", text, fragment)
		}
	}
}

func assertNotContains(t testing.TB, v any, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if text := fmt.Sprint(v); strings.Contains(text, fragment) {
			t.Errorf("%q unexpectedly contains %q", text, fragment)
		}
	}
}

const (
	bearerScheme    = `main: {type: http, scheme: bearer}`
	basicScheme     = `main: {type: http, scheme: basic}`
	headerScheme    = `main: {type: apiKey, in: header, name: x-key}`
	queryScheme     = `main: {type: apiKey, in: query, name: key}`
	cookieScheme    = `main: {type: apiKey, in: cookie, name: sid}`
	mainRequirement = `[{main: []}]`
)
