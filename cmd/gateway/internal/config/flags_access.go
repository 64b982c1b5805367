package config

// AccessTokensVariable has no flag, because a command line is visible to every user of the machine.
const AccessTokensVariable = "GATEWAY_ACCESS_TOKENS"

const accessHelp = "With --listen, set " + AccessTokensVariable + " to comma-separated bearer tokens, or use OIDC or --oauth-proxy."

var accessTopic = topic{title: "Client authentication", description: accessHelp, listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "oidc-issuer", Placeholder: "URL", Usage: "authenticate clients with a JWT from this OpenID provider",
		Target: &s.Service.OIDC.Issuer, Scope: ScopeHTTP,
	}, {
		Name: "oidc-audience", Placeholder: "AUDIENCE", Usage: "required audience of a client's token",
		Target: &s.Service.OIDC.Audience, Scope: ScopeHTTP,
	}, {
		Name: "oidc-scope", Placeholder: "SCOPE", Usage: "scope required in every client's token",
		Target: &s.Service.OIDC.Scopes, SplitCommas: true, Scope: ScopeHTTP,
	}, {
		Name: "oidc-read-scope", Placeholder: "SCOPE", Usage: "restrict a token with this scope to reads, unless it has the write scope",
		Target: &s.Service.OIDC.ReadScope, Scope: ScopeHTTP,
	}, {
		Name: "oidc-write-scope", Placeholder: "SCOPE", Usage: "restrict a token without this scope to reads",
		Target: &s.Service.OIDC.WriteScope, Scope: ScopeHTTP,
	}, {
		Name: "oauth-proxy", Usage: "sign each user in at the API's OAuth provider, and call the API as that user",
		Target: &s.Service.OAuthProxy, Scope: ScopeHTTP,
	}, {
		Name: "allow-anonymous", Usage: "allow unauthenticated clients on a non-loopback address",
		Target: &s.Service.AllowAnonymous, Scope: ScopeHTTP,
	}}
}}
