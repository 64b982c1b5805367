package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/access"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/httpserver"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/oauthproxy"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/role"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// Endpoint is an MCP server that a Service can expose over HTTP. *Gateway and *Proxy implement it.
type Endpoint interface {
	// Handler serves streamable HTTP at any path. It limits message size and in-flight calls, but does not
	// authenticate requests or validate their Origin and Host headers.
	http.Handler
	// Ready returns nil when calls can be served.
	Ready() error
	// Drain closes long-lived streams, so that a graceful shutdown can complete. In-flight calls continue.
	Drain()
}

// Service adds access control, health checks, TLS and graceful shutdown to an Endpoint. It is an http.Handler for
// these paths:
//
//	/mcp                                    MCP; authenticated
//	/sse, /message                          MCP, with LegacySSE; authenticated
//	/metrics                                with Metrics; authenticated, and with roles or OAuthProxy only by AccessTokens
//	/healthz, /readyz                       public
//	/.well-known/oauth-protected-resource   with OIDC or OAuthProxy; public
//	/.well-known/oauth-authorization-server with OAuthProxy; public
//	/oauth/*                                with OAuthProxy; public
type Service struct {
	endpoint        Endpoint
	protectedRoutes map[string]http.Handler // by path; a nil handler is a disabled route
	guard           *access.Guard
	oauthProxy      *oauthproxy.Proxy // nil without OAuthProxy
	server          *httpserver.Server
	allowAnonymous  bool
	logger          *slog.Logger
}

// NewService returns a Service for endpoint, which the caller must close. opts may be nil.
// An unreachable OIDC provider is not an error: discovery is retried when a token or a readiness probe arrives.
func NewService(ctx context.Context, endpoint Endpoint, opts *ServiceOptions) (*Service, error) {
	if opts == nil {
		opts = &ServiceOptions{}
	}
	s := &Service{endpoint: endpoint, allowAnonymous: opts.AllowAnonymous, logger: opts.Logger}
	if s.logger == nil {
		s.logger = slog.New(slog.DiscardHandler)
	}
	var err error
	if s.protectedRoutes, err = buildProtectedRoutes(endpoint, opts); err != nil {
		return nil, err
	}
	s.server, err = httpserver.New(http.HandlerFunc(s.routeRequest), httpserver.Config{
		TLSCert: opts.TLSCert, TLSKey: opts.TLSKey, DrainDelay: opts.DrainDelay, DrainTimeout: opts.DrainTimeout,
		CloseStreams: endpoint.Drain, Logger: s.logger,
	})
	if err != nil {
		return nil, err
	}
	if s.oauthProxy, err = newOAuthProxy(ctx, endpoint, opts, s.logger); err != nil {
		return nil, err
	}
	if s.guard, err = access.New(ctx, s.buildAccessConfig(opts)); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Service) buildAccessConfig(opts *ServiceOptions) access.Config {
	config := access.Config{
		Tokens: opts.AccessTokens, OIDC: access.OIDCConfig(opts.OIDC),
		PublicURL: opts.PublicURL, AllowHosts: opts.AllowHosts, AllowOrigins: opts.AllowOrigins,
		RateLimit: opts.RateLimit, RateBurst: opts.RateBurst,
		Logger: s.logger, OnDenial: telemetry.New(s.logger, opts.MeterProvider, nil).RecordDenial,
	}
	if source, hasRoles := s.endpoint.(interface{ getRoles() role.List }); hasRoles {
		config.Roles = source.getRoles()
	}
	if s.oauthProxy != nil {
		config.OAuthProxy = s.oauthProxy
	}
	return config
}

func buildProtectedRoutes(endpoint Endpoint, opts *ServiceOptions) (map[string]http.Handler, error) {
	routes := map[string]http.Handler{access.MCPPath: endpoint, access.MCPPath + "/": endpoint, access.MetricsPath: opts.Metrics}
	if opts.LegacySSE {
		legacy, ok := endpoint.(interface{ SSEHandler() http.Handler })
		if !ok {
			return nil, errors.New("cannot serve legacy SSE: the endpoint has no SSEHandler method")
		}
		handler := legacy.SSEHandler()
		routes[access.SSEPath], routes[access.MessagePath] = handler, handler
	}
	return routes, nil
}

// ServeHTTP serves the paths listed at Service.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.server.ServeHTTP(w, r) }

func (s *Service) routeRequest(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	switch protected := s.protectedRoutes[path]; {
	case protected != nil:
		if authenticated := s.guard.AuthenticateRequest(w, r); authenticated != nil {
			protected.ServeHTTP(w, authenticated)
		}
	case path == "/healthz":
		_, _ = io.WriteString(w, "ok\n")
	case path == "/readyz":
		s.serveReadiness(w, r)
	case access.IsMetadataPath(path):
		s.guard.ServeMetadata(w, r)
	case s.oauthProxy != nil && oauthproxy.IsProxyPath(path):
		if !oauthproxy.IsSignInPath(path) || s.guard.AdmitSignInRequest(w, r) {
			s.oauthProxy.ServeHTTP(w, r)
		}
	default:
		http.Error(w, "not found: MCP is served at "+access.MCPPath, http.StatusNotFound)
	}
}

// serveReadiness responds with constant messages: the path is public, and the underlying errors, which are logged,
// contain private host names and file paths.
func (s *Service) serveReadiness(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.server.IsStopping():
		http.Error(w, "stopping", http.StatusServiceUnavailable)
	case s.endpoint.Ready() != nil:
		http.Error(w, "the tools are not loaded", http.StatusServiceUnavailable)
	case s.guard.CheckReady(r.Context()) != nil:
		http.Error(w, "the OIDC provider is unavailable", http.StatusServiceUnavailable)
	default:
		_, _ = io.WriteString(w, "ok\n")
	}
}

// ListenAndServe listens on the TCP address HOST:PORT and calls Serve.
func (s *Service) ListenAndServe(ctx context.Context, address string) error {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return fmt.Errorf("cannot listen on %q, expected HOST:PORT: %w", address, err)
	}
	if err := s.validateListenAddress(resolved); err != nil {
		return err
	}
	listener, err := httpserver.ListenTCP(ctx, resolved.String())
	if err != nil {
		return err
	}
	return s.Serve(ctx, listener)
}

// Serve serves on listener until ctx is cancelled, then waits for in-flight calls and returns nil. It closes listener.
// A non-loopback TCP address is rejected unless AccessTokens, OIDC, OAuthProxy or AllowAnonymous is set.
// Serve may be called once.
func (s *Service) Serve(ctx context.Context, listener net.Listener) error {
	if err := s.validateListenAddress(listener.Addr()); err != nil {
		listener.Close()
		return err
	}
	s.logger.Info("listening", "url", s.server.FormatOrigin(listener.Addr())+access.MCPPath, "anonymous", s.guard.AllowsAnonymous())
	return s.server.ServeListener(ctx, listener)
}

func (s *Service) validateListenAddress(address net.Addr) error {
	tcp, ok := address.(*net.TCPAddr)
	if !ok || tcp.IP.IsLoopback() || !s.guard.AllowsAnonymous() || s.allowAnonymous {
		return nil
	}
	return fmt.Errorf("cannot listen on the non-loopback address %s without authentication: "+
		"set GATEWAY_ACCESS_TOKENS, or --oidc-issuer and --oidc-audience, or --oauth-proxy, or --allow-anonymous", address)
}

// Drain makes /readyz fail and closes long-lived streams. A program that mounts the Service in its own http.Server
// passes Drain to RegisterOnShutdown.
func (s *Service) Drain() { s.server.StartDrain() }
