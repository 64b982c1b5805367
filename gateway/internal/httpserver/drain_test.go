package httpserver

import (
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestDrainServesIdleConnection(t *testing.T) {
	s := startServer(t, Config{}, respondOK)
	if _, err := s.sendPost(); err != nil {
		t.Fatal(err)
	}
	s.startShutdown()
	<-s.streamsClosed // the listener is closed before the streams
	if body, err := s.sendPost(); body != "ok" {
		t.Errorf("body %q, error %v", body, err)
	}
}

// http.Server.Shutdown blocks for more than 5 s on a connection that has never sent a request.
func TestDrainDoesNotWaitForUnusedConnection(t *testing.T) {
	s := startServer(t, Config{}, respondOK)
	unused, err := net.Dial("tcp", s.address)
	if err != nil {
		t.Fatal(err)
	}
	defer unused.Close()
	if _, err := s.sendPost(); err != nil { // connections are accepted in order
		t.Fatal(err)
	}
	start := time.Now()
	s.startShutdown()
	if err := s.waitForExit(); err != nil || time.Since(start) > 5*time.Second {
		t.Errorf("exited after %s with error %v", time.Since(start), err)
	}
}

func TestDrainTimeoutAbortsRequests(t *testing.T) {
	started := make(chan struct{})
	s := startServer(t, Config{DrainTimeout: 50 * time.Millisecond}, func(_ http.ResponseWriter, r *http.Request) {
		close(started)
		<-r.Context().Done()
	})
	var client sync.WaitGroup
	defer client.Wait()
	client.Go(func() { _, _ = s.sendPost() })
	<-started
	s.startShutdown()
	if err := s.waitForExit(); err == nil || err.Error() != "requests aborted by the drain timeout of 50ms: 1" {
		t.Errorf("unexpected error %v", err)
	}
}

// requireHandshakeBlocking skips the test outside Linux, and under an emulator that lacks the socket options.
func requireHandshakeBlocking(t *testing.T) {
	t.Helper()
	if !blockNewHandshakes(listenOnLoopback(t)) {
		t.Skip("this system cannot block new connections to an open listener")
	}
}

func listenOnLoopback(t *testing.T) net.Listener {
	t.Helper()
	listener, err := ListenTCP(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// Each client sends requests until one fails. Only ECONNREFUSED is allowed, since it proves that nothing was sent.
func TestDrainLosesNoRequestUnderLoad(t *testing.T) {
	requireHandshakeBlocking(t)
	var requestCount, responseCount atomic.Int64
	// During DrainDelay each request opens a connection, so the accept queue is in use when the listener closes.
	s := startServer(t, Config{DrainDelay: 30 * time.Millisecond}, func(http.ResponseWriter, *http.Request) { requestCount.Add(1) })
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for range 5000 {
				if _, err := s.sendPost(); err != nil {
					if !errors.Is(err, syscall.ECONNREFUSED) {
						t.Errorf("request lost: %v", err)
					}
					return
				}
				if responseCount.Add(1) == 200 {
					s.startShutdown()
				}
			}
		})
	}
	clients.Wait()
	if requestCount.Load() != responseCount.Load() {
		t.Errorf("%d requests handled, %d responses received", requestCount.Load(), responseCount.Load())
	}
}
