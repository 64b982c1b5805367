package credential

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

// Session describes a stored login.
type Session struct {
	// Scheme is the security scheme's name.
	Scheme string
	// Location is the system keyring or the path of a file.
	Location string
	// OverriddenBy is an environment variable that takes precedence over the login while it is set.
	OverriddenBy string
}

// CanLogin returns an error if the named scheme, or every scheme if name is "", does not support login.
func (set *SchemeSet) CanLogin(name string) error {
	_, err := set.listLoginClients(name)
	return err
}

// LogIn runs the authorization code flow with PKCE, or the device flow, and stores the tokens. name selects the scheme,
// and may be empty if only one is eligible.
func (set *SchemeSet) LogIn(ctx context.Context, name string, prompt LoginPrompt) (Session, error) {
	o, err := set.selectLoginClient(name)
	if err != nil {
		return Session{}, err
	}
	l, err := o.runLoginFlow(ctx, set.listRequiredScopes(o.scheme), prompt)
	if err != nil {
		return Session{}, err
	}
	location, err := set.manager.store.replaceLogin(ctx, o.getLoginKey(), l)
	return Session{Scheme: o.scheme.Name, Location: location, OverriddenBy: o.scheme.sourceVariable}, err
}

// LogOut deletes the stored login of the named scheme, or all if name is "", and returns the affected scheme names.
func (set *SchemeSet) LogOut(name string) ([]string, error) {
	logins, err := set.listLoginClients(name)
	if err != nil {
		return nil, err
	}
	var removed []string
	for _, o := range logins {
		found, err := set.manager.store.deleteLogin(o.getLoginKey())
		if err != nil {
			return removed, err
		}
		if found {
			removed = append(removed, o.scheme.Name)
		}
	}
	return removed, nil
}

// listLoginClients returns a client for each scheme that supports login, regardless of the flow configured for calls.
func (set *SchemeSet) listLoginClients(name string) ([]*oauthClient, error) {
	var clients []*oauthClient
	for _, s := range filterSlice(set.schemes, (*configuredScheme).isBearer) {
		o := set.manager.newOAuthClient(s, set.servers)
		if o.flow = flowAuthorizationCode; o.canLogin() || s.Type == "openIdConnect" {
			clients = append(clients, o)
		}
	}
	if len(clients) == 0 {
		return nil, errors.New("the spec has no OAuth2 authorization code, device or OpenID Connect scheme to log in to")
	}
	named := filterSlice(clients, func(o *oauthClient) bool { return name == "" || o.scheme.Name == name })
	if len(named) == 0 {
		return nil, fmt.Errorf("no scheme named %q supports login; the spec has %s", name, joinSchemeNames(clients))
	}
	return named, nil
}

func (set *SchemeSet) selectLoginClient(name string) (*oauthClient, error) {
	clients, err := set.listLoginClients(name)
	if err != nil {
		return nil, err
	}
	if withClientID := filterSlice(clients, func(o *oauthClient) bool { return o.clientID != "" }); len(withClientID) > 0 {
		clients = withClientID
	}
	if len(clients) > 1 {
		return nil, fmt.Errorf("several schemes support login; choose one of %s with --scheme", joinSchemeNames(clients))
	}
	if clients[0].clientID == "" {
		return nil, fmt.Errorf("set %s to the id of an OAuth client that is registered with the API", clients[0].getVariableName(settingClientID))
	}
	return clients[0], nil
}

func joinSchemeNames(clients []*oauthClient) string {
	var names []string
	for _, o := range clients {
		names = append(names, o.scheme.Name)
	}
	return strings.Join(names, ", ")
}

// listRequiredScopes returns the scopes of s that any operation requires.
func (set *SchemeSet) listRequiredScopes(s *configuredScheme) []string {
	var scopes []string
	for _, op := range set.api.Operations {
		for _, use := range slices.Concat(op.Security...) {
			if use.Scheme.Name == s.Name {
				scopes = append(scopes, use.Scopes...)
			}
		}
	}
	return scopes
}

func (o *oauthClient) selectLoginScopes(scopes []string, e serverEndpoints) []string {
	if configured := o.getSetting(settingScopes); configured != "" {
		return splitScopes(configured)
	}
	if o.scheme.Type == "openIdConnect" {
		scopes = append(scopes, "openid")
	}
	if slices.Contains(e.Scopes, "offline_access") {
		scopes = append(scopes, "offline_access")
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// runLoginFlow prefers the authorization code flow to the device flow, unless prompt specifies otherwise.
func (o *oauthClient) runLoginFlow(ctx context.Context, scopes []string, prompt LoginPrompt) (*storedLogin, error) {
	e, err := o.resolveEndpoints(ctx)
	if err != nil {
		return nil, err
	}
	runFlow := o.runAuthorizationCodeFlow
	if prompt.PrefersDevice || e.Authorization == "" {
		runFlow = o.runDeviceFlow
	}
	issued, err := runFlow(ctx, o.newLoginConfig(e, "", o.selectLoginScopes(scopes, e)), prompt)
	if err != nil {
		return nil, err
	}
	return &storedLogin{
		AccessToken: issued.AccessToken, RefreshToken: issued.RefreshToken, Expiry: issued.Expiry,
		TokenURL: e.refreshURL, ClientID: o.clientID, ClientSecret: o.clientSecret, Resource: o.getSetting(settingResource),
	}, nil
}

func (o *oauthClient) runAuthorizationCodeFlow(ctx context.Context, config *oauth2.Config, prompt LoginPrompt) (*oauth2.Token, error) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	callback, err := startCallbackServer(cmp.Or(o.getSetting(settingRedirectURL), defaultRedirectURL), state)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.getVariableName(settingRedirectURL), err)
	}
	defer callback.shutDown()
	config.RedirectURL = callback.url
	prompt.OpenBrowser(config.AuthCodeURL(state, o.listAuthorizationOptions(oauth2.S256ChallengeOption(verifier))...))
	code, err := callback.waitForCode(ctx)
	if err != nil {
		return nil, err
	}
	issued, err := config.Exchange(o.attachHTTPClient(ctx), code, o.listTokenOptions(oauth2.VerifierOption(verifier))...)
	return issued, o.formatTokenError(err, newSecrets(code, verifier).MergeWith(newClientSecrets(o.clientID, o.clientSecret)))
}

func (o *oauthClient) newLoginConfig(e serverEndpoints, redirectURL string, scopes []string) *oauth2.Config {
	return &oauth2.Config{
		ClientID: o.clientID, ClientSecret: o.clientSecret, RedirectURL: redirectURL, Scopes: scopes,
		Endpoint: oauth2.Endpoint{
			AuthURL: e.Authorization, DeviceAuthURL: e.DeviceAuthorization, TokenURL: e.Token, AuthStyle: selectAuthStyle(o.clientSecret),
		},
	}
}

// listAuthorizationOptions returns options with the configured parameters of an authorization request.
func (o *oauthClient) listAuthorizationOptions(options ...oauth2.AuthCodeOption) []oauth2.AuthCodeOption {
	if audience := o.getSetting(settingAudience); audience != "" {
		options = append(options, oauth2.SetAuthURLParam("audience", audience))
	}
	return o.listTokenOptions(options...)
}

// listTokenOptions returns options with the RFC 8707 resource indicator, if one is configured.
func (o *oauthClient) listTokenOptions(options ...oauth2.AuthCodeOption) []oauth2.AuthCodeOption {
	if resource := o.getSetting(settingResource); resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", resource))
	}
	return options
}
