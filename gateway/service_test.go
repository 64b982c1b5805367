package gateway

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// echoEndpoint responds with the caller's ID. With ?block it first waits for release, and with ?stream for Drain.
type echoEndpoint struct {
	readyErr         error
	started          chan struct{}
	release, drained chan struct{}
	drainOnce        sync.Once
}

func newEchoEndpoint() *echoEndpoint {
	return &echoEndpoint{started: make(chan struct{}, 2), release: make(chan struct{}), drained: make(chan struct{})}
}

func (e *echoEndpoint) Ready() error             { return e.readyErr }
func (e *echoEndpoint) Drain()                   { e.drainOnce.Do(func() { close(e.drained) }) }
func (e *echoEndpoint) SSEHandler() http.Handler { return e }

func (e *echoEndpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if unblock := map[string]chan struct{}{"block": e.release, "stream": e.drained}[r.URL.RawQuery]; unblock != nil {
		e.started <- struct{}{}
		select {
		case <-unblock:
		case <-r.Context().Done():
		}
	}
	_, _ = io.WriteString(w, caller.FromContext(r.Context()).ID)
}

// runningService is a Service on a loopback port.
type runningService struct {
	address       string
	client        *http.Client
	startShutdown context.CancelFunc
	waitForExit   func() error
}

func newTestService(t *testing.T, endpoint Endpoint, opts *ServiceOptions) *Service {
	t.Helper()
	s, err := NewService(t.Context(), endpoint, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func listenOnLoopback(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

func startService(t *testing.T, endpoint Endpoint, opts *ServiceOptions) *runningService {
	t.Helper()
	s, listener := newTestService(t, endpoint, opts), listenOnLoopback(t)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- s.Serve(ctx, listener) }()
	r := &runningService{
		address: listener.Addr().String(), startShutdown: cancel,
		client:      &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}, Timeout: 30 * time.Second},
		waitForExit: sync.OnceValue(func() error { return <-done }),
	}
	t.Cleanup(func() {
		r.client.CloseIdleConnections()
		_ = r.waitForExit()
	})
	return r
}

// sendPost returns the status and body as one line. Go's client never retries a POST that it has sent.
func (r *runningService) sendPost(path string) (string, error) {
	response, err := r.client.Post("http://"+r.address+path, "application/json", http.NoBody)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.Status + ": " + strings.TrimSpace(string(body)), err
}

const expectedEchoResponse = "200 OK: address:127.0.0.1"

func TestServicePaths(t *testing.T) {
	metrics := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	allFeatures := &ServiceOptions{AccessTokens: []string{"key"}, AllowAnonymous: true, LegacySSE: true, Metrics: metrics}
	tests := []struct {
		opts                       *ServiceOptions
		path, token, foreignHeader string // foreignHeader is set to foreign.example
		expected                   int
	}{
		{opts: nil, path: "/mcp", expected: 200},
		{opts: nil, path: "/mcp/", expected: 200},
		{opts: nil, path: "/mcp", foreignHeader: "Origin", expected: 403},
		{opts: nil, path: "/mcp", foreignHeader: "Host", expected: 403},
		{opts: nil, path: "/", expected: 404},
		{opts: nil, path: "/sse", expected: 404},
		{opts: nil, path: "/metrics", expected: 404},
		{opts: nil, path: "/.well-known/oauth-protected-resource", expected: 404},
		{opts: allFeatures, path: "/healthz", foreignHeader: "Host", expected: 200},
		{opts: allFeatures, path: "/readyz", foreignHeader: "Host", expected: 200},
		{opts: allFeatures, path: "/mcp", expected: 401},
		{opts: allFeatures, path: "/sse", expected: 401},
		{opts: allFeatures, path: "/message", expected: 401},
		{opts: allFeatures, path: "/metrics", expected: 401},
		{opts: allFeatures, path: "/healthz/../mcp", expected: 404},
		{opts: allFeatures, path: "/mcp", token: "key", expected: 200},
		{opts: allFeatures, path: "/mcp", token: "key", foreignHeader: "Origin", expected: 403},
		{opts: allFeatures, path: "/sse", token: "key", expected: 200},
		{opts: allFeatures, path: "/metrics", token: "key", expected: 418},
	}
	for _, tt := range tests {
		r := httptest.NewRequest(http.MethodGet, "http://localhost"+tt.path, nil)
		r.Header.Set("Authorization", "Bearer "+tt.token)
		switch tt.foreignHeader {
		case "Origin":
			r.Header.Set("Origin", "https://foreign.example")
		case "Host":
			r.Host = "foreign.example"
		}
		w := httptest.NewRecorder()
		newTestService(t, newEchoEndpoint(), tt.opts).ServeHTTP(w, r)
		if w.Code != tt.expected {
			t.Errorf("%+v: status %d", tt, w.Code)
		}
	}
}

func TestServiceReadinessDoesNotExposeError(t *testing.T) {
	endpoint := newEchoEndpoint()
	endpoint.readyErr = errors.New("private.internal is down")
	s := startService(t, endpoint, nil)
	for path, expected := range map[string]string{"/readyz": "503 Service Unavailable: the tools are not loaded", "/healthz": "200 OK: ok"} {
		if actual, err := s.sendPost(path); actual != expected {
			t.Errorf("%s: response %q, error %v, expected %q", path, actual, err, expected)
		}
	}
}

// fakeAddressListener listens on loopback, but reports ip as its address.
type fakeAddressListener struct {
	net.Listener
	ip string
}

func (l fakeAddressListener) Addr() net.Addr { return &net.TCPAddr{IP: net.ParseIP(l.ip), Port: 8080} }

func TestServiceRejectsNonLoopbackAddressWithoutAuthentication(t *testing.T) {
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	tests := []struct {
		ip         string
		opts       ServiceOptions
		isRejected bool
	}{
		{ip: "", isRejected: true},
		{ip: "0.0.0.0", isRejected: true},
		{ip: "::", isRejected: true},
		{ip: "192.0.2.1", isRejected: true},
		{ip: "127.0.0.2"},
		{ip: "::1"},
		{ip: "0.0.0.0", opts: ServiceOptions{AllowAnonymous: true}},
		{ip: "0.0.0.0", opts: ServiceOptions{AccessTokens: []string{"key"}}},
	}
	for _, tt := range tests {
		err := newTestService(t, newEchoEndpoint(), &tt.opts).Serve(stopped, fakeAddressListener{listenOnLoopback(t), tt.ip})
		if (err != nil) != tt.isRejected || err != nil && !strings.Contains(err.Error(), "GATEWAY_ACCESS_TOKENS") {
			t.Errorf("%q with %+v: %v", tt.ip, tt.opts, err)
		}
	}
}

func TestServiceRejectsInvalidOptions(t *testing.T) {
	for expected, opts := range map[string]ServiceOptions{
		"both --tls-cert and":    {TLSCert: "cert.pem"},
		"missing.pem":            {TLSCert: "missing.pem", TLSKey: "missing.pem"},
		"negative":               {DrainDelay: -1},
		"--drain-timeout (-1ns)": {DrainTimeout: -1},
		"legacy SSE":             {LegacySSE: true},
	} {
		_, err := NewService(t.Context(), struct{ Endpoint }{newEchoEndpoint()}, &opts)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected it to contain %q", err, expected)
		}
	}
	if err := newTestService(t, newEchoEndpoint(), nil).ListenAndServe(t.Context(), "8080"); err == nil || !strings.Contains(err.Error(), "HOST:PORT") {
		t.Errorf("address without a host: %v", err)
	}
}

func TestServiceDrainCompletesCallsAndClosesStreams(t *testing.T) {
	endpoint := newEchoEndpoint()
	s := startService(t, endpoint, &ServiceOptions{DrainDelay: time.Second})
	responses := make(chan string, 2)
	for _, path := range []string{"/mcp?block", "/mcp?stream"} {
		go func() {
			response, _ := s.sendPost(path)
			responses <- response
		}()
		<-endpoint.started
	}
	s.startShutdown()
	for response := "200 OK: ok"; response != "503 Service Unavailable: stopping"; {
		var err error
		if response, err = s.sendPost("/readyz"); err != nil {
			t.Fatalf("during the drain delay: %v", err)
		}
	}
	if actual, err := s.sendPost("/mcp"); actual != expectedEchoResponse {
		t.Errorf("call during DrainDelay: response %q, error %v", actual, err)
	}
	if actual := <-responses; actual != expectedEchoResponse {
		t.Errorf("stream: response %q", actual)
	}
	close(endpoint.release)
	if actual := <-responses; actual != expectedEchoResponse {
		t.Errorf("in-flight call: response %q", actual)
	}
	if err := s.waitForExit(); err != nil {
		t.Error(err)
	}
}
