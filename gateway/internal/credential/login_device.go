package credential

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/oauth2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// LoginPrompt connects a login to its user. The functions must not block.
type LoginPrompt struct {
	// OpenBrowser is given the URL of the authorization code flow.
	OpenBrowser func(url string)
	// ShowDeviceCode is given the URL and the user code of the device flow. If it is nil, that flow is not used.
	ShowDeviceCode func(url, userCode string)
	// PrefersDevice selects the device flow where the authorization code flow is available too.
	PrefersDevice bool
}

// runDeviceFlow runs the device authorization grant (RFC 8628), and polls until the user has approved it.
func (o *oauthClient) runDeviceFlow(ctx context.Context, config *oauth2.Config, prompt LoginPrompt) (*oauth2.Token, error) {
	if config.Endpoint.DeviceAuthURL == "" || prompt.ShowDeviceCode == nil {
		return nil, fmt.Errorf("the scheme %q has no device flow; set %s", o.scheme.Name, o.getVariableName(settingDeviceAuthorizationURL))
	}
	options := o.listAuthorizationOptions()
	// A confidential client authenticates here too, but only the token endpoint's origin is trusted with its secret.
	tokenOrigin := weburl.FormatOrigin(weburl.ParseHTTP(config.Endpoint.TokenURL))
	if o.clientSecret != "" && weburl.FormatOrigin(weburl.ParseHTTP(config.Endpoint.DeviceAuthURL)) == tokenOrigin {
		options = append(options, oauth2.SetAuthURLParam("client_secret", o.clientSecret))
	}
	secrets := newClientSecrets(o.clientID, o.clientSecret)
	authorization, err := config.DeviceAuth(o.attachHTTPClient(ctx), options...)
	if err != nil {
		return nil, o.formatTokenError(err, secrets)
	}
	prompt.ShowDeviceCode(cmp.Or(authorization.VerificationURIComplete, authorization.VerificationURI), authorization.UserCode)
	issued, err := config.DeviceAccessToken(o.attachHTTPClient(ctx), authorization, o.listTokenOptions()...)
	return issued, o.formatTokenError(err, secrets.MergeWith(newSecrets(authorization.DeviceCode)))
}
