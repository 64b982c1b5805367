package credential

import (
	"cmp"
	"strings"
)

// An oauthSetting is the suffix appended to a scheme's environment variable to name one OAuth setting.
type oauthSetting string

const (
	settingFlow                   oauthSetting = "_FLOW"
	settingClientID               oauthSetting = "_CLIENT_ID"
	settingClientSecret           oauthSetting = "_CLIENT_SECRET"
	settingScopes                 oauthSetting = "_SCOPES"
	settingAudience               oauthSetting = "_AUDIENCE"
	settingTokenURL               oauthSetting = "_TOKEN_URL"
	settingAuthorizationURL       oauthSetting = "_AUTHORIZATION_URL"
	settingDeviceAuthorizationURL oauthSetting = "_DEVICE_AUTHORIZATION_URL"
	settingResource               oauthSetting = "_RESOURCE"
	settingRedirectURL            oauthSetting = "_REDIRECT_URL"
	settingUserInfoURL            oauthSetting = "_USERINFO_URL"
)

var allOAuthSettings = []oauthSetting{
	settingFlow, settingClientID, settingClientSecret, settingScopes, settingAudience, settingResource, settingTokenURL,
	settingAuthorizationURL, settingDeviceAuthorizationURL, settingRedirectURL, settingUserInfoURL,
}

// Variables contains the names of the environment variables that configure a security scheme.
type Variables struct {
	// Token supplies the API's default token, and Own the credential of this scheme only.
	Token, Own string
	// ClientID and ClientSecret supply the OAuth client credentials.
	ClientID, ClientSecret string
	// Settings are the OAuth settings that apply on stdio, except the client secret.
	Settings []string
}

// GetVariables returns the variables of a scheme of the named API. The scheme is named as in [Status].
func GetVariables(api, scheme string) Variables {
	env := variableReader{prefix: GetVariablePrefix(api)}
	schemeVariable := env.getSchemeVariable(cmp.Or(scheme, defaultSchemeName))
	v := Variables{Token: env.getTokenVariable(), Own: schemeVariable, ClientID: schemeVariable + string(settingClientID), ClientSecret: schemeVariable + string(settingClientSecret)}
	for _, s := range allOAuthSettings {
		if s != settingClientSecret && s != settingUserInfoURL { // only the OAuth proxy reads the latter
			v.Settings = append(v.Settings, schemeVariable+string(s))
		}
	}
	return v
}

// variableReader reads the environment variables of one API. A named API reads only those with its prefix.
type variableReader struct {
	prefix string
	getenv func(string) string
}

// GetVariablePrefix returns the environment variable prefix of the named API. api is "" for a single unnamed API.
func GetVariablePrefix(api string) string {
	if api == "" {
		return "GATEWAY_"
	}
	return "GATEWAY_" + formatVariableSegment(api) + "_"
}

func (e variableReader) getTokenVariable() string { return e.prefix + "TOKEN" }

func (e variableReader) getSchemeVariable(scheme string) string {
	return e.prefix + "AUTH_" + formatVariableSegment(scheme)
}

// getValue trims the line breaks that a value read from a file or a command often has.
func (e variableReader) getValue(variable string) string {
	return strings.Trim(e.getenv(variable), "\r\n")
}

func formatVariableSegment(name string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
