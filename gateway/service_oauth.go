package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/access"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/oauthproxy"
)

// newOAuthProxy returns nil unless opts.OAuthProxy is set.
func newOAuthProxy(ctx context.Context, endpoint Endpoint, opts *ServiceOptions, logger *slog.Logger) (*oauthproxy.Proxy, error) {
	g, isGateway := endpoint.(*Gateway)
	switch {
	case !opts.OAuthProxy:
		return nil, nil
	case !isGateway:
		return nil, errors.New("--oauth-proxy requires exactly one --spec, and cannot sign users in to a wrapped server")
	case len(g.sources) != 1:
		return nil, errors.New("--oauth-proxy requires exactly one --spec, because a user's token is valid for one API")
	case opts.OIDC.Issuer != "":
		return nil, errors.New("--oauth-proxy cannot be combined with --oidc-issuer, because clients use only one authorization server")
	case opts.PublicURL == "":
		return nil, errors.New("--oauth-proxy requires --public-url, from which the redirect URI at the provider is derived")
	}
	resourceURLs, err := access.ListResourceURLs(opts.PublicURL)
	if err != nil {
		return nil, err
	}
	proxy, err := oauthproxy.New(oauthproxy.Config{ResourceURLs: resourceURLs, Sealer: g.sealer, GetProvider: g.getProvider, Logger: logger})
	if err != nil {
		return nil, err
	}
	if err := g.checkProvider(ctx); err != nil {
		return nil, fmt.Errorf("--oauth-proxy: %w", err)
	}
	logger.Info("OAuth proxy enabled", "redirect_uri", proxy.GetCallbackURL())
	return proxy, nil
}

// checkProvider validates the provider's settings, unless the spec is still unavailable after one more attempt.
func (g *Gateway) checkProvider(ctx context.Context) error {
	if baseURL := g.sources[0].baseURL; baseURL != nil {
		for name := range baseURL.Query() {
			if credential.IsSensitiveName(name) {
				return fmt.Errorf("the query parameter %q of --base-url is a shared credential, which every user's calls would contain", name)
			}
		}
	}
	if spec := g.waitForSpecs(ctx, listTimeout).specs[0]; spec.binding != nil {
		return spec.binding.CheckProvider()
	}
	return nil
}

func (g *Gateway) getProvider(ctx context.Context, redirectURL string) (*credential.Provider, error) {
	spec := g.waitForSpecs(ctx, listTimeout).specs[0]
	if spec.binding == nil {
		return nil, spec.LoadError
	}
	return spec.binding.GetProvider(ctx, redirectURL)
}
