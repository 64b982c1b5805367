package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

const (
	providerTimeout = 10 * time.Second
	// keySetMaxAge is how long a key remains trusted after the provider has revoked it.
	keySetMaxAge             = time.Hour
	maxProviderResponseBytes = 1 << 20
)

var errProviderUnavailable = errors.New("the OIDC provider's keys cannot be fetched")

// keyProvider discovers an issuer's signing keys on demand, so it recovers as soon as a provider outage ends.
type keyProvider struct {
	ctx            context.Context // carries the HTTP client, as go-oidc requires
	client         *http.Client
	issuer         string
	logger         *slog.Logger
	discoveryGroup singleflight.Group
	current        atomic.Pointer[keySet]
}

type keySet struct {
	*oidc.RemoteKeySet
	discoveredAt time.Time
}

// newKeyProvider starts the first discovery, so that an invalid issuer is logged before the first request.
func newKeyProvider(ctx context.Context, issuer string, logger *slog.Logger) *keyProvider {
	client := &http.Client{Timeout: providerTimeout, Transport: &rateLimitedTransport{
		limiter: rate.NewLimiter(1, 5),
		next:    &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	}}
	p := &keyProvider{ctx: oidc.ClientContext(context.WithoutCancel(ctx), client), client: client, issuer: issuer, logger: logger}
	p.startDiscovery()
	return p
}

// getKeySet returns the issuer's key set. A stale set remains in use until discovery succeeds again.
func (p *keyProvider) getKeySet(ctx context.Context) (*keySet, error) {
	if set := p.current.Load(); set != nil {
		if time.Since(set.discoveredAt) > keySetMaxAge {
			p.startDiscovery()
		}
		return set, nil
	}
	select {
	case <-p.startDiscovery():
	case <-ctx.Done():
	}
	if set := p.current.Load(); set != nil {
		return set, nil
	}
	return nil, errProviderUnavailable
}

func (p *keyProvider) startDiscovery() <-chan singleflight.Result {
	return p.discoveryGroup.DoChan("", func() (any, error) {
		err := p.discoverKeySet()
		if err != nil {
			p.logger.Warn("OIDC discovery failed", "issuer", p.issuer, "error", err)
		}
		return nil, err
	})
}

func (p *keyProvider) discoverKeySet() error {
	keysURL, err := discoverKeysURL(p.ctx, p.client, p.issuer)
	if err != nil {
		return err
	}
	p.current.Store(&keySet{RemoteKeySet: oidc.NewRemoteKeySet(p.ctx, keysURL), discoveredAt: time.Now()})
	return nil
}

// keyLookup is the oidc.KeySet of one verification. It records whether the keys were unavailable, which go-oidc's error
// does not expose.
type keyLookup struct {
	provider    *keyProvider
	unavailable bool
}

func (k *keyLookup) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	set, err := k.provider.getKeySet(ctx)
	if err != nil {
		k.unavailable = true
		return nil, err
	}
	payload, err := set.VerifySignature(ctx, token)
	// RemoteKeySet wraps the error of a failed fetch. A signature mismatch wraps no error.
	if cause := errors.Unwrap(err); cause != nil {
		k.unavailable = true
		k.provider.logger.Warn("OIDC keys not fetched", "issuer", k.provider.issuer, "error", cause)
	}
	return payload, err
}

// rateLimitedTransport rate-limits requests to the provider. go-oidc refetches the keys for each invalid signature, so
// unauthenticated clients could otherwise overload the provider.
type rateLimitedTransport struct {
	limiter *rate.Limiter
	next    http.RoundTripper
}

func (t *rateLimitedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !weburl.IsSecure(r.URL) {
		return nil, fmt.Errorf("OIDC provider URL %s must use https, or http on loopback", r.URL.Redacted())
	}
	if err := t.limiter.Wait(r.Context()); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxProviderResponseBytes)
	}
	return response, err
}
