package httpserver

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	defaultDrainTimeout = time.Minute
	// acceptGracePeriod is how long TCP handshakes in progress have to complete.
	acceptGracePeriod = 100 * time.Millisecond
	// acceptQueueTimeout is how long an overloaded process then has to accept them.
	acceptQueueTimeout = 2 * time.Second
	// drainIdleTimeout is how long a draining server waits for a request on its idle connections.
	drainIdleTimeout  = time.Second
	drainPollInterval = 10 * time.Millisecond
)

// IsStopping reports whether shutdown has begun.
func (s *Server) IsStopping() bool { return s.stopping.Load() }

// StartDrain marks the server as stopping and calls Config.CloseStreams. It does not wait for requests.
func (s *Server) StartDrain() {
	s.stopping.Store(true)
	s.config.CloseStreams()
}

func (s *Server) stopAccepting(listener net.Listener) {
	s.config.Logger.Info("stopping")
	s.stopping.Store(true)
	time.Sleep(s.config.DrainDelay)
	if blockNewHandshakes(listener) {
		time.Sleep(acceptGracePeriod)
		for deadline := time.Now().Add(acceptQueueTimeout); hasQueuedConnections(listener) && time.Now().Before(deadline); {
			time.Sleep(drainPollInterval)
		}
	}
	listener.Close()
}

func (s *Server) drainConnections(server *http.Server, activity *activityTracker) error {
	ctx, cancel := context.WithTimeout(context.Background(), s.config.DrainTimeout)
	defer cancel()
	s.StartDrain()
	activity.waitUntilIdle(ctx)
	// Shutdown closes idle connections gracefully, but would block for 5 s on one that has never sent a request.
	go func() { _ = server.Shutdown(ctx) }()
	activity.waitUntilIdle(ctx)
	if count := activity.requestCount.Load(); count > 0 && ctx.Err() != nil {
		return fmt.Errorf("requests aborted by the drain timeout of %s: %d", s.config.DrainTimeout, count)
	}
	s.config.Logger.Info("stopped")
	return nil
}

// activityTracker counts open connections and in-flight requests.
type activityTracker struct {
	connectionCount atomic.Int64
	requestCount    atomic.Int64
}

func (a *activityTracker) trackConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		a.connectionCount.Add(1)
	case http.StateClosed, http.StateHijacked:
		a.connectionCount.Add(-1)
	case http.StateActive, http.StateIdle:
	}
}

func (a *activityTracker) trackRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.requestCount.Add(1)
		defer a.requestCount.Add(-1)
		next.ServeHTTP(w, r)
	})
}

// waitUntilIdle blocks until all connections have closed, no request has run for drainIdleTimeout, or ctx is done.
func (a *activityTracker) waitUntilIdle(ctx context.Context) {
	lastActive := time.Now()
	for ctx.Err() == nil && a.connectionCount.Load() > 0 && time.Since(lastActive) < drainIdleTimeout {
		time.Sleep(drainPollInterval)
		if a.requestCount.Load() > 0 {
			lastActive = time.Now()
		}
	}
}
