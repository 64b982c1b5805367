package httpserver

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/reloadable"
)

// Limits on slow clients. No timeout covers a whole response, since a notification stream is unbounded.
const (
	readHeaderTimeout = 10 * time.Second
	readTimeout       = time.Minute
	writeTimeout      = time.Minute     // per write
	idleTimeout       = 2 * time.Minute // longer than the idle timeout of load balancers, so that they close first
	maxHeaderBytes    = 64 << 10
)

// Config configures a Server. gateway.ServiceOptions documents the TLS and drain fields.
type Config struct {
	TLSCert, TLSKey          string
	DrainDelay, DrainTimeout time.Duration
	// CloseStreams terminates the handler's long-lived responses at shutdown. It must not be nil.
	CloseStreams func()
	Logger       *slog.Logger // must not be nil
}

// Server serves one handler on one listener.
type Server struct {
	handler     http.Handler
	config      Config
	certificate *reloadable.Value[*tls.Certificate] // nil without TLS
	stopping    atomic.Bool
}

// New validates config and loads the TLS key pair.
func New(handler http.Handler, config Config) (*Server, error) {
	if config.DrainDelay < 0 || config.DrainTimeout < 0 {
		return nil, fmt.Errorf("--drain-delay (%s) and --drain-timeout (%s) must not be negative", config.DrainDelay, config.DrainTimeout)
	}
	config.DrainTimeout = cmp.Or(config.DrainTimeout, defaultDrainTimeout)
	certificate, err := loadCertificate(config.TLSCert, config.TLSKey, config.Logger)
	if err != nil {
		return nil, err
	}
	return &Server{handler: handler, config: config, certificate: certificate}, nil
}

// FormatOrigin returns the origin of the server when it listens on address, such as https://127.0.0.1:8080.
func (s *Server) FormatOrigin(address net.Addr) string {
	if s.certificate != nil {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

// ServeHTTP calls the handler. It disables keep-alive once shutdown has begun.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.IsStopping() {
		w.Header().Set("Connection", "close")
	}
	s.handler.ServeHTTP(w, r)
}

// ServeListener serves until ctx is cancelled, then shuts down gracefully. It closes listener, and may be called once.
func (s *Server) ServeListener(ctx context.Context, listener net.Listener) error {
	var activity activityTracker
	server := &http.Server{
		Handler:           activity.trackRequests(s),
		ConnState:         activity.trackConnection,
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelWarn),
	}
	defer listener.Close()
	defer server.Close()
	serveErr := make(chan error, 1)
	go func() { serveErr <- s.acceptConnections(server, writeDeadlineListener{listener}) }()
	select {
	case err := <-serveErr:
		s.StartDrain()
		return err
	case <-ctx.Done():
	}
	s.stopAccepting(listener)
	<-serveErr
	return s.drainConnections(server, &activity)
}

func (s *Server) acceptConnections(server *http.Server, listener net.Listener) error {
	if s.certificate == nil {
		return server.Serve(listener)
	}
	server.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		return s.certificate.GetCurrent(), nil
	}}
	return server.ServeTLS(listener, "", "")
}
