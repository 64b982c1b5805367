package httpserver

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"testing"
	"time"
)

var discardLogger = slog.New(slog.DiscardHandler)

// testServer is a Server on a loopback port.
type testServer struct {
	address       string
	client        *http.Client
	streamsClosed <-chan struct{}
	startShutdown context.CancelFunc
	waitForExit   func() error
}

func startServer(t *testing.T, config Config, handler http.HandlerFunc) *testServer {
	t.Helper()
	streamsClosed := make(chan struct{})
	config.Logger, config.CloseStreams = discardLogger, func() { close(streamsClosed) }
	server, err := New(handler, config)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := ListenTCP(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.ServeListener(ctx, listener) }()
	s := &testServer{
		address: listener.Addr().String(), streamsClosed: streamsClosed, startShutdown: cancel,
		client:      &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}, Timeout: 30 * time.Second},
		waitForExit: sync.OnceValue(func() error { return <-serveErr }),
	}
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		_ = s.waitForExit()
	})
	return s
}

// sendPost returns the response body. Go's client never retries a POST that it has sent.
func (s *testServer) sendPost() (string, error) {
	response, err := s.client.Post("http://"+s.address, "application/json", http.NoBody)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func respondOK(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") }
