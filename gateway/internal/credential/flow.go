package credential

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// An oauthFlow is an OAuth grant type, as a value of the _FLOW environment variable.
type oauthFlow string

const (
	flowClientCredentials oauthFlow = "client_credentials"
	flowPassword          oauthFlow = "password"
	flowAuthorizationCode oauthFlow = "authorization_code"
	flowTokenExchange     oauthFlow = "token_exchange"
)

// specFlowNames maps the flows whose name in OpenAPI differs.
var specFlowNames = map[oauthFlow]string{flowClientCredentials: "clientCredentials", flowAuthorizationCode: "authorizationCode"}

// findFlow returns the spec's declaration of f, or nil.
func (s *configuredScheme) findFlow(f oauthFlow) *openapi.Flow {
	kind := cmp.Or(specFlowNames[f], string(f))
	for i := range s.Flows {
		if s.Flows[i].Kind == kind {
			return &s.Flows[i]
		}
	}
	return nil
}

// configureOAuth sets s.oauth if the scheme supports an OAuth flow, and s.sourceVariable if environment variables
// configure that flow. The authorization code flow sets no sourceVariable, because a stored login may not exist.
func (m *Manager) configureOAuth(s *configuredScheme, servers []*url.URL) error {
	o := m.newOAuthClient(s, servers)
	value := m.env.getValue(s.variable)
	first, second, isPair := strings.Cut(value, ":")
	if o.flow = cmp.Or(oauthFlow(o.getSetting(settingFlow)), o.inferFlow(value != "", isPair)); o.flow == "" {
		return nil
	}
	switch o.flow {
	case flowAuthorizationCode:
	case flowPassword:
		if !isPair {
			return fmt.Errorf("%s must contain user:password for the password flow", s.variable)
		}
		o.user, o.password, s.sourceVariable = first, second, s.variable
		m.addSecrets(newSecrets(second))
	case flowClientCredentials, flowTokenExchange:
		s.sourceVariable = o.getVariableName(settingClientSecret)
		if isPair {
			o.clientID, o.clientSecret, s.sourceVariable = first, second, s.variable
		}
		if o.clientID == "" {
			return fmt.Errorf("the %s flow needs %s", o.flow, o.getVariableName(settingClientID))
		}
		// A client certificate can replace the client secret (RFC 8705).
		if o.clientSecret == "" && o.flow == flowClientCredentials && !m.opts.HasClientCertificate {
			return fmt.Errorf("the %s flow needs %s", o.flow, o.getVariableName(settingClientSecret))
		}
	default:
		return fmt.Errorf("%s must be %s, %s, %s or %s", o.getVariableName(settingFlow), flowClientCredentials, flowPassword, flowAuthorizationCode, flowTokenExchange)
	}
	m.addSecrets(newClientSecrets(o.clientID, o.clientSecret))
	s.oauth = o
	return o.checkEndpoints()
}

// inferFlow returns the flow that the scheme's environment variables imply, or "" for a static token. The bearer token
// syntax has no colon, so a value with one is a credential pair if a flow accepts a pair.
func (o *oauthClient) inferFlow(hasValue, isPair bool) oauthFlow {
	s := o.scheme
	supportsDiscovery := s.Type == "openIdConnect"
	canLogin := o.canLogin()
	supportsClientCredentials := s.findFlow(flowClientCredentials) != nil || !canLogin && (supportsDiscovery || o.getSetting(settingTokenURL) != "")
	switch {
	case isPair && s.findFlow(flowPassword) != nil:
		return flowPassword
	case isPair && supportsClientCredentials:
		return flowClientCredentials
	case hasValue:
		return ""
	case o.clientSecret != "" && (supportsClientCredentials || !canLogin):
		return flowClientCredentials
	case canLogin || supportsDiscovery:
		return flowAuthorizationCode
	case o.clientID != "" && supportsClientCredentials:
		return flowClientCredentials
	}
	return ""
}

func (o *oauthClient) canLogin() bool {
	return o.hasAuthorizationURL() || o.getDeviceAuthorizationURL("") != ""
}

func (o *oauthClient) hasAuthorizationURL() bool {
	return o.scheme.findFlow(flowAuthorizationCode) != nil || o.getSetting(settingAuthorizationURL) != ""
}

// newClientSecrets returns matchers for a client secret and for the Basic token that contains it.
func newClientSecrets(id, secret string) Secrets {
	if secret == "" {
		return nil
	}
	return newSecrets(secret, encodeBasicToken(url.QueryEscape(id), url.QueryEscape(secret)))
}
