package credential

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const maxDiscoveryBytes = 1 << 20

// serverEndpoints are an authorization server's absolute URLs, with the JSON names of its discovery document.
type serverEndpoints struct {
	Authorization       string   `json:"authorization_endpoint"`
	DeviceAuthorization string   `json:"device_authorization_endpoint"`
	Token               string   `json:"token_endpoint"`
	Scopes              []string `json:"scopes_supported"`
	refreshURL          string
}

// getDeclaredFlow returns the spec's URLs for the flow in use, or those of another flow with a token URL.
func (o *oauthClient) getDeclaredFlow() openapi.Flow {
	if f := o.scheme.findFlow(o.flow); f != nil {
		return *f
	}
	for _, f := range o.scheme.Flows {
		if f.TokenURL != "" {
			return f
		}
	}
	return openapi.Flow{}
}

// getIssuerURL identifies the authorization server without network I/O.
func (o *oauthClient) getIssuerURL() string {
	return cmp.Or(o.getSetting(settingTokenURL), o.getDeclaredFlow().TokenURL, o.scheme.OpenIDConnectURL)
}

func (o *oauthClient) checkEndpoints() error {
	if o.getIssuerURL() == "" && o.flow != flowAuthorizationCode {
		return fmt.Errorf("the spec declares no token URL for the scheme %q; set %s", o.scheme.Name, o.getVariableName(settingTokenURL))
	}
	return nil
}

// resolveEndpoints resolves and caches each URL. Environment variables override OpenID Connect discovery, which
// overrides the spec's flow.
func (o *oauthClient) resolveEndpoints(ctx context.Context) (serverEndpoints, error) {
	if cached := o.cachedEndpoints.Load(); cached != nil {
		return *cached, nil
	}
	var e serverEndpoints
	var err error
	if o.scheme.OpenIDConnectURL != "" && (o.getSetting(settingTokenURL) == "" || o.flow == flowAuthorizationCode && o.getSetting(settingAuthorizationURL) == "") {
		if e, err = o.discoverEndpoints(ctx); err != nil {
			return e, fmt.Errorf("OpenID Connect discovery: %w", err)
		}
	}
	declared := o.getDeclaredFlow()
	if e.Token, err = o.resolveEndpointURL(cmp.Or(o.getSetting(settingTokenURL), e.Token), declared.TokenURL); err != nil {
		return e, err
	}
	e.refreshURL = e.Token
	if o.flow == flowAuthorizationCode {
		if err := o.resolveLoginEndpoints(&e, declared); err != nil {
			return e, err
		}
		if declared.RefreshURL != "" && o.getSetting(settingTokenURL) == "" {
			if e.refreshURL, err = o.resolveEndpointURL("", declared.RefreshURL); err != nil {
				return e, err
			}
		}
	}
	o.cachedEndpoints.Store(&e)
	return e, nil
}

// resolveLoginEndpoints sets the authorization URL, the device authorization URL, or both. Requests to them need no
// secret, so their origins need not be trusted.
func (o *oauthClient) resolveLoginEndpoints(e *serverEndpoints, declared openapi.Flow) (err error) {
	if e.DeviceAuthorization = o.getDeviceAuthorizationURL(e.DeviceAuthorization); e.DeviceAuthorization != "" {
		if e.DeviceAuthorization, err = o.resolveEndpointURL(e.DeviceAuthorization, ""); err != nil {
			return err
		}
	}
	e.Authorization = cmp.Or(o.getSetting(settingAuthorizationURL), e.Authorization, declared.AuthorizationURL)
	if e.Authorization != "" || e.DeviceAuthorization == "" {
		e.Authorization, err = o.resolveEndpointURL(e.Authorization, "")
	}
	return err
}

// getDeviceAuthorizationURL returns the configured URL, or else the discovered one, or else that of the spec.
func (o *oauthClient) getDeviceAuthorizationURL(discovered string) string {
	location := cmp.Or(o.getSetting(settingDeviceAuthorizationURL), discovered)
	for _, flow := range o.scheme.Flows {
		location = cmp.Or(location, flow.DeviceAuthorizationURL)
	}
	return location
}

// resolveEndpointURL returns trustedURL, or else specURL if its origin is trusted. A relative URL, such as FastAPI's
// "token", is resolved against the API's base URL.
func (o *oauthClient) resolveEndpointURL(trustedURL, specURL string) (string, error) {
	location := cmp.Or(trustedURL, specURL)
	u, err := url.Parse(location)
	if err == nil && !u.IsAbs() && len(o.servers) > 0 {
		base := *o.servers[0]
		base.User, base.Path, base.RawPath = nil, strings.TrimSuffix(base.Path, "/")+"/", ""
		u = base.ResolveReference(u)
	}
	if err != nil || location == "" || !weburl.IsHTTP(u) {
		return "", fmt.Errorf("%q is not a valid authorization server URL; set %s, and %s for a login",
			location, o.getVariableName(settingTokenURL), o.getVariableName(settingAuthorizationURL))
	}
	if trustedURL == "" && !o.manager.isTrustedIssuer(weburl.FormatOrigin(u)) {
		return "", fmt.Errorf("a reload moved the authorization server to %s; restart the gateway to send credentials there", weburl.FormatOrigin(u))
	}
	return u.String(), nil
}

func (o *oauthClient) discoverEndpoints(ctx context.Context) (serverEndpoints, error) {
	var e serverEndpoints
	location, err := o.resolveEndpointURL("", o.scheme.OpenIDConnectURL)
	if err != nil {
		return e, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return e, err
	}
	resp, err := o.manager.opts.Client.Do(req)
	if err != nil {
		return e, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return e, fmt.Errorf("%s returned %s", location, resp.Status)
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxDiscoveryBytes)).Decode(&e); err != nil {
		return e, fmt.Errorf("%s: %w", location, err)
	}
	return e, nil
}
