package credential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/oauth2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// ErrGrantRejected means that the provider rejected a code or token, so that only a new sign-in can succeed.
var ErrGrantRejected = errors.New("the provider rejected the grant")

// A Provider is the API's authorization server, at which the OAuth proxy signs each caller in. It stores no token.
type Provider struct {
	// APITitle is the title of the spec.
	APITitle string
	// Origin is the origin of the authorization URL.
	Origin string
	// Scopes are requested in each sign-in.
	Scopes []string

	client      *oauthClient
	endpoints   serverEndpoints
	redirectURL string
}

// selectProviderClient returns the client of the only scheme that has a client ID. The scheme "bearer" is eligible even
// if the spec does not declare it, because many specs describe OAuth tokens as an API key or not at all.
func (set *SchemeSet) selectProviderClient() (*oauthClient, error) {
	schemes := filterSlice(set.schemes, func(s *configuredScheme) bool { return s.isBearer() || s.Type == "apiKey" })
	undeclared := set.manager.newScheme(&openapi.Scheme{Name: defaultSchemeName, Type: "http", HTTPScheme: "bearer"})
	if !slices.ContainsFunc(schemes, func(s *configuredScheme) bool { return s.variable == undeclared.variable }) {
		schemes = append(schemes, undeclared)
	}
	var clients []*oauthClient
	for _, s := range schemes {
		o := set.manager.newOAuthClient(s, set.servers)
		o.flow = flowAuthorizationCode
		clients = append(clients, o)
	}
	configured := filterSlice(clients, func(o *oauthClient) bool { return o.clientID != "" })
	switch len(configured) {
	case 0:
		suggested := slices.Concat(filterSlice(clients, (*oauthClient).hasCodeFlowEndpoints), clients[len(clients)-1:])[0]
		return nil, fmt.Errorf("set %s and %s to those of an OAuth application that is registered with the API",
			suggested.getVariableName(settingClientID), suggested.getVariableName(settingClientSecret))
	case 1:
		return configured[0], configured[0].checkProviderSettings()
	}
	return nil, fmt.Errorf("the schemes %s each have a client ID; set it for one scheme only", joinSchemeNames(configured))
}

func (o *oauthClient) hasCodeFlowEndpoints() bool {
	return o.scheme.OpenIDConnectURL != "" || o.hasAuthorizationURL() && o.getIssuerURL() != ""
}

func (o *oauthClient) checkProviderSettings() error {
	if !o.hasCodeFlowEndpoints() {
		return fmt.Errorf("the spec declares no authorization code flow for the scheme %q; set %s and %s",
			o.scheme.Name, o.getVariableName(settingAuthorizationURL), o.getVariableName(settingTokenURL))
	}
	if location := o.getSetting(settingUserInfoURL); location != "" && weburl.ParseHTTP(location) == nil {
		return fmt.Errorf("%s must be an absolute http or https URL", o.getVariableName(settingUserInfoURL))
	}
	o.manager.addSecrets(newClientSecrets(o.clientID, o.clientSecret))
	return nil
}

// CheckProvider returns an error unless the environment variables configure one [Provider]. It does no I/O.
func (set *SchemeSet) CheckProvider() error {
	_, err := set.getProviderClient()
	return err
}

// GetProvider resolves the provider's endpoints. redirectURL is the callback that is registered with the provider.
func (set *SchemeSet) GetProvider(ctx context.Context, redirectURL string) (*Provider, error) {
	o, err := set.getProviderClient()
	if err != nil {
		return nil, err
	}
	e, err := o.resolveEndpoints(ctx)
	if err != nil {
		return nil, o.formatTokenError(err, nil)
	}
	if e.Authorization == "" {
		return nil, fmt.Errorf("the provider has no authorization endpoint; set %s", o.getVariableName(settingAuthorizationURL))
	}
	return &Provider{
		APITitle: set.api.Title, Origin: weburl.FormatOrigin(weburl.ParseHTTP(e.Authorization)),
		Scopes: o.selectLoginScopes(set.listRequiredScopes(o.scheme), e), client: o, endpoints: e, redirectURL: redirectURL,
	}, nil
}

func (p *Provider) newConfig() *oauth2.Config {
	return p.client.newLoginConfig(p.endpoints, p.redirectURL, p.Scopes)
}

// FormatAuthorizationURL returns the URL at which a user signs in. verifier is the PKCE code verifier.
func (p *Provider) FormatAuthorizationURL(state, verifier string) string {
	return p.newConfig().AuthCodeURL(state, p.client.listAuthorizationOptions(oauth2.S256ChallengeOption(verifier))...)
}

// ExchangeCode redeems an authorization code. The error may wrap [ErrGrantRejected].
func (p *Provider) ExchangeCode(ctx context.Context, code, verifier string) (*oauth2.Token, error) {
	issued, err := p.newConfig().Exchange(p.client.attachHTTPClient(ctx), code, p.client.listTokenOptions(oauth2.VerifierOption(verifier))...)
	return issued, p.classifyTokenError(err, newSecrets(code, verifier))
}

// RefreshToken redeems a refresh token. The error may wrap [ErrGrantRejected].
func (p *Provider) RefreshToken(ctx context.Context, refreshToken string) (*oauth2.Token, error) {
	login := storedLogin{
		RefreshToken: refreshToken, TokenURL: cmp.Or(p.endpoints.refreshURL, p.endpoints.Token),
		ClientID: p.client.clientID, ClientSecret: p.client.clientSecret, Resource: p.client.getSetting(settingResource),
	}
	issued, err := login.redeemRefreshToken(p.client.attachHTTPClient(ctx))
	return issued, p.classifyTokenError(err, newSecrets(refreshToken))
}

// classifyTokenError decides by status, because providers disagree on the error code for a used or revoked grant.
func (p *Provider) classifyTokenError(err error, callerSecrets Secrets) error {
	masked := p.client.formatTokenError(err, callerSecrets)
	if failure, ok := errors.AsType[*oauth2.RetrieveError](err); ok && isRejectionStatus(failure.Response.StatusCode) {
		return fmt.Errorf("%w: %w", ErrGrantRejected, masked)
	}
	return masked
}

func isRejectionStatus(status int) bool {
	return status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout
}
