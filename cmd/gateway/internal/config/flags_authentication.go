package config

import "errors"

const authenticationHelp = `Set GATEWAY_TOKEN to the API's token or key, or GATEWAY_AUTH_<SCHEME> for one security scheme.
With the suffix _FILE, such a variable names a file that contains the value.
'gateway check' lists the variables that a spec needs; 'gateway login' runs an OAuth2 login.`

var authenticationTopic = topic{title: "Backend authentication", description: authenticationHelp, listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "header", Placeholder: "'NAME: VALUE'", Usage: "header for every backend request; ${VAR} expands an environment variable",
		Target: new([]string), Scope: ScopeDocument, Syntax: SyntaxHeader, PerAPI: true, CheckShared: rejectCredentialHeader,
		Apply: func(values []string) (err error) {
			s.API.Headers, err = ParseHeaders("header", values)
			return err
		},
	}, {
		Name: "spec-header", Placeholder: "'NAME: VALUE'", Usage: "like --header, but only for downloading the spec",
		Target: new([]string), Scope: ScopeDocument, Syntax: SyntaxHeader, Bundle: BundleOmit, PerAPI: true, CheckShared: rejectCredentialHeader,
		Apply: func(values []string) (err error) {
			s.API.SpecHeaders, err = ParseHeaders("spec-header", values)
			return err
		},
	}, {
		Name: "forward-header", Placeholder: "NAME", Usage: "header to copy from an HTTP client's request to the backend request",
		Target: &s.API.ForwardHeaders, SplitCommas: true, PerAPI: true, EntryFirst: true, CheckShared: rejectCredentialHeader,
	}, {
		Name: "aws-sigv4", Placeholder: "SERVICE", Usage: "sign requests for this AWS service, with the AWS SDK's region and credentials",
		Target: &s.API.AWSSigV4, PerAPI: true, CheckShared: func(string) error {
			return errors.New("the AWS credentials would sign the requests to every API")
		},
	}, {
		Name: "cookie-jar", Usage: "store the backend's cookies for each caller, for APIs with a session login",
		Target: &s.API.CookieJar, PerAPI: true,
	}}
}}
