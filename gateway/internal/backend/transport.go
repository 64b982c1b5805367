package backend

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/net/http/httpproxy"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/reloadable"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/transport"
)

// transportPair has one transport with the client certificate, for trusted origins, and one without.
type transportPair struct {
	trusted, untrusted http.RoundTripper
	closeIdle          func()
}

// newTransports returns transports that are rebuilt when a certificate file changes.
func newTransports(cfg Config) (transportPair, error) {
	paths := slices.DeleteFunc([]string{cfg.CACert, cfg.ServerCert, cfg.ClientCert, cfg.ClientKey}, func(path string) bool { return path == "" })
	if len(paths) == 0 {
		shared := transport.New(nil, newProxyFunc(cfg.Getenv))
		return transportPair{shared, shared, shared.CloseIdleConnections}, nil
	}
	pairs, err := reloadable.New(paths, func() (transportPair, error) { return loadTransports(cfg) }, func(err error) {
		cmp.Or(cfg.Logger, slog.Default()).Warn("keeping the previous backend certificates", "error", err)
	})
	return transportPair{
		trusted:   roundTripFunc(func(req *http.Request) (*http.Response, error) { return pairs.GetCurrent().trusted.RoundTrip(req) }),
		untrusted: roundTripFunc(func(req *http.Request) (*http.Response, error) { return pairs.GetCurrent().untrusted.RoundTrip(req) }),
		closeIdle: func() { pairs.GetCurrent().closeIdle() },
	}, err
}

// loadTransports reads the certificate files. The connections of replaced transports close at their idle timeout.
func loadTransports(cfg Config) (transportPair, error) {
	trustedConfig, untrustedConfig, err := loadTLSConfigs(cfg)
	if err != nil {
		return transportPair{}, err
	}
	trusted, untrusted := transport.New(trustedConfig, newProxyFunc(cfg.Getenv)), transport.New(untrustedConfig, newProxyFunc(cfg.Getenv))
	return transportPair{trusted, untrusted, func() {
		trusted.CloseIdleConnections()
		untrusted.CloseIdleConnections()
	}}, nil
}

func (t transportPair) selectTransport(trusted bool) http.RoundTripper {
	if trusted {
		return t.trusted
	}
	return t.untrusted
}

// newProxyFunc returns nil if no proxy is set, which saves a lookup on every call.
func newProxyFunc(getenv func(string) string) func(*http.Request) (*url.URL, error) {
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(getenv("HTTP_PROXY"), getenv("http_proxy")),
		HTTPSProxy: cmp.Or(getenv("HTTPS_PROXY"), getenv("https_proxy")),
		NoProxy:    cmp.Or(getenv("NO_PROXY"), getenv("no_proxy")),
	}
	if config.HTTPProxy == "" && config.HTTPSProxy == "" {
		return nil
	}
	proxy := config.ProxyFunc()
	return func(req *http.Request) (*url.URL, error) { return proxy(req.URL) }
}
