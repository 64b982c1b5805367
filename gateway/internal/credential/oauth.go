package credential

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const maxTokenErrorLength = 300

// oauthClient obtains the tokens for one scheme.
type oauthClient struct {
	manager *Manager
	scheme  *configuredScheme
	servers []*url.URL
	flow    oauthFlow
	// settings is read when the spec loads, so that a variable that cannot be read is reported before any call.
	settings map[oauthSetting]string

	clientID, clientSecret string
	user, password         string

	cachedEndpoints atomic.Pointer[serverEndpoints]
}

func (m *Manager) newOAuthClient(s *configuredScheme, servers []*url.URL) *oauthClient {
	o := &oauthClient{manager: m, scheme: s, servers: servers, settings: map[oauthSetting]string{}}
	for _, setting := range allOAuthSettings {
		if value := strings.TrimSpace(m.env.getValue(o.getVariableName(setting))); value != "" {
			o.settings[setting] = value
		}
	}
	o.clientID, o.clientSecret = o.getSetting(settingClientID), o.getSetting(settingClientSecret)
	return o
}

func (o *oauthClient) getVariableName(s oauthSetting) string { return o.scheme.variable + string(s) }

func (o *oauthClient) getSetting(s oauthSetting) string { return o.settings[s] }

// getToken returns an access token for the scopes that an operation requires.
func (o *oauthClient) getToken(ctx context.Context, scopes string) (t *accessToken, err error) {
	scopes = cmp.Or(o.getSetting(settingScopes), scopes)
	// The key is independent of the loaded spec, so that tokens stay cached across reloads.
	key := strings.Join([]string{o.scheme.Name, string(o.flow), o.getIssuerURL(), scopes}, "\x00")
	switch o.flow {
	case flowAuthorizationCode:
		t, err = o.getStoredToken(ctx)
	case flowTokenExchange:
		t, err = o.getExchangedToken(ctx, key, scopes)
	default:
		t, err = o.getSharedToken(ctx, key, scopes)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get a token for the scheme %q with %s: %w", o.scheme.Name, o.scheme.describeSource(), err)
	}
	return t, nil
}

// getSharedToken runs the client credentials or password grant, whose tokens all callers share.
func (o *oauthClient) getSharedToken(ctx context.Context, key, scopes string) (*accessToken, error) {
	return o.manager.tokens.getOrFetch(ctx, key, func(ctx context.Context, _ *accessToken) (*accessToken, error) {
		form := url.Values{}
		if o.flow == flowPassword {
			form = url.Values{"grant_type": {"password"}, "username": {o.user}, "password": {o.password}}
		}
		issued, err := o.requestToken(ctx, form, scopes, nil)
		if err != nil {
			return nil, err
		}
		o.manager.rotateTokenSecrets(key, newSecrets(issued.AccessToken, issued.RefreshToken))
		return newAccessToken(issued), nil
	})
}

// requestToken posts form to the token endpoint; grant_type defaults to client_credentials. callerSecrets are the
// secrets in form that the manager does not mask.
func (o *oauthClient) requestToken(ctx context.Context, form url.Values, scopes string, callerSecrets Secrets) (*oauth2.Token, error) {
	e, err := o.resolveEndpoints(ctx)
	if err != nil {
		return nil, err
	}
	if audience := o.getSetting(settingAudience); audience != "" {
		form.Set("audience", audience)
	}
	if resource := o.getSetting(settingResource); resource != "" {
		form.Set("resource", resource)
	}
	config := clientcredentials.Config{
		ClientID: o.clientID, ClientSecret: o.clientSecret, AuthStyle: selectAuthStyle(o.clientSecret),
		TokenURL: e.Token, Scopes: splitScopes(scopes), EndpointParams: form,
	}
	issued, err := config.Token(o.attachHTTPClient(ctx))
	return issued, o.formatTokenError(err, callerSecrets)
}

func (o *oauthClient) attachHTTPClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, o.manager.opts.Client)
}

// selectAuthStyle skips the library's initial attempt with a Basic header if there is no client secret.
func selectAuthStyle(clientSecret string) oauth2.AuthStyle {
	if clientSecret == "" {
		return oauth2.AuthStyleInParams
	}
	return oauth2.AuthStyleAutoDetect
}

func splitScopes(scopes string) []string {
	return strings.FieldsFunc(scopes, func(r rune) bool { return r == ' ' || r == ',' })
}

// formatTokenError converts a token endpoint error to one line with secrets masked, because servers may echo the request.
func (o *oauthClient) formatTokenError(err error, callerSecrets Secrets) error {
	if err == nil {
		return nil
	}
	secrets := o.manager.GetSecrets().MergeWith(callerSecrets)
	retrieveError, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return errors.New(secrets.MaskText(err.Error()))
	}
	reason := string(retrieveError.Body)
	switch {
	case retrieveError.ErrorCode != "":
		reason = retrieveError.ErrorCode + " " + retrieveError.ErrorDescription
	case len(o.password) > 0 && len(o.password) < minSecretLength:
		reason = "" // the password is too short to mask
	}
	reason = strings.Join(strings.Fields(secrets.MaskText(reason)), " ")
	status := retrieveError.Response.StatusCode
	return fmt.Errorf("the token endpoint returned %d %.*s", status, maxTokenErrorLength, cmp.Or(reason, http.StatusText(status)))
}
