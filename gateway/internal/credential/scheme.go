package credential

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Location is the part of a request that carries a credential.
type Location uint8

// The locations that a security scheme can specify.
const (
	InHeader Location = iota
	InQuery
	InCookie
)

const authorizationHeader = "Authorization"

// A Parameter is a header, query parameter or cookie to set on a request. Value is unescaped.
type Parameter struct {
	In    Location
	Name  string // canonical, for a header
	Value string
}

// configuredScheme is a security scheme together with its configured credential.
type configuredScheme struct {
	*openapi.Scheme
	variable       string       // the scheme's environment variable
	sourceVariable string       // the environment variable that configured it, or ""
	parameter      Parameter    // Value is empty unless the credential is static
	oauth          *oauthClient // nil unless tokens come from an authorization server
	isSupplied     bool         // satisfied by a header flag or the client certificate

	digestUserPassword string // user:password, which is never sent
}

func (m *Manager) newScheme(declared *openapi.Scheme) *configuredScheme {
	s := &configuredScheme{Scheme: declared, variable: m.env.getSchemeVariable(declared.Name), parameter: Parameter{Name: authorizationHeader}}
	if s.Type == "apiKey" {
		switch s.In {
		case "query":
			s.parameter = Parameter{In: InQuery, Name: s.Key}
		case "cookie":
			s.parameter = Parameter{In: InCookie, Name: s.Key}
		default:
			s.parameter = Parameter{Name: http.CanonicalHeaderKey(s.Key)}
		}
	}
	switch {
	case s.isCertificate():
		s.isSupplied = m.opts.HasClientCertificate
	case s.parameter.In == InHeader:
		s.isSupplied = slices.Contains(m.opts.SuppliedHeaders, s.parameter.Name)
	case s.parameter.In == InCookie:
		_, cookieError := (&http.Request{Header: http.Header{"Cookie": {m.opts.FixedCookies}}}).Cookie(s.Key)
		s.isSupplied = cookieError == nil || m.opts.FixedCookies == "" && slices.Contains(m.opts.SuppliedHeaders, "Cookie")
	}
	return s
}

func (s *configuredScheme) isCertificate() bool { return s.Type == "mutualTLS" }

func (s *configuredScheme) isBearer() bool {
	return s.Type == "oauth2" || s.Type == "openIdConnect" || s.Type == "http" && s.HTTPScheme == "bearer"
}

func (s *configuredScheme) requiresPassword() bool {
	return s.Type == "http" && s.HTTPScheme == "basic" || s.isDigest()
}

// acceptsCredentialPair reports whether the source variable may contain the credential pair of f. The default token may not.
func (s *configuredScheme) acceptsCredentialPair(f oauthFlow) bool {
	return s.findFlow(f) != nil && (s.sourceVariable == "" || strings.HasPrefix(s.sourceVariable, s.variable))
}

// isConfigured reports whether an environment variable or a flag satisfies the scheme.
func (s *configuredScheme) isConfigured() bool { return s.sourceVariable != "" || s.isSupplied }

// isLoggedIn reports whether `gateway login` has stored a token that the scheme would use.
func (s *configuredScheme) isLoggedIn() bool {
	return s.oauth != nil && s.oauth.flow == flowAuthorizationCode && s.oauth.getLoginVersion() != ""
}

// setCredential sets the scheme's credential to text, the value of variable, and returns the secrets to mask.
func (s *configuredScheme) setCredential(variable, text string) (Secrets, error) {
	if !s.requiresPassword() {
		text = strings.TrimSpace(text)
	}
	secrets := findKeySecrets(text)
	switch {
	case s.requiresPassword():
		user, password, ok := strings.Cut(text, ":")
		if !ok {
			return nil, fmt.Errorf("%s must contain user:password for the scheme %q; append a colon to a key that has no password", variable, s.Name)
		}
		if s.isDigest() {
			s.sourceVariable, s.digestUserPassword = variable, text
			return newSecrets(password), nil
		}
		text, secrets = "Basic "+encodeBasicToken(user, password), newBasicAuthSecrets(user, password)
	case s.isBearer():
		text = addAuthScheme("Bearer", text)
	case s.Type == "http":
		authScheme := cmp.Or(s.HTTPScheme, "bearer")
		text = addAuthScheme(strings.ToUpper(authScheme[:1])+authScheme[1:], text)
	case len(text) < minSecretLength:
		secrets = newSecrets(s.Key + "=" + text)
	}
	if !httpguts.ValidHeaderFieldValue(text) || s.parameter.In == InCookie && strings.Contains(text, ";") {
		return nil, fmt.Errorf("%s contains a character that is invalid in a header or cookie, such as a line break", variable)
	}
	s.sourceVariable, s.parameter.Value, s.oauth = variable, text, nil
	return secrets, nil
}

// addAuthScheme prefixes token with authScheme, unless token already starts with it.
func addAuthScheme(authScheme, token string) string {
	token = strings.TrimSpace(token)
	if first, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(first, authScheme) {
		token = strings.TrimSpace(rest)
	}
	return authScheme + " " + token
}

// describeCredential describes the expected value of the scheme's environment variable.
func (s *configuredScheme) describeCredential() string {
	switch {
	case s.isCertificate():
		return "a client certificate, given with --client-cert and --client-key"
	case s.requiresPassword():
		return "user:password"
	case s.Type == "apiKey":
		return fmt.Sprintf("the API key for the %s %s", s.Key, [...]string{"header", "query parameter", "cookie"}[s.parameter.In])
	case s.acceptsCredentialPair(flowPassword):
		return "user:password, or an access token"
	case s.acceptsCredentialPair(flowClientCredentials):
		return "client_id:client_secret, or an access token"
	case s.isBearer():
		return "a bearer token"
	}
	return fmt.Sprintf("the credentials for HTTP %s authentication", s.HTTPScheme)
}
