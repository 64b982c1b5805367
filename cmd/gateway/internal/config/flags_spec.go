package config

const (
	specFlag    = "spec"
	baseURLFlag = "base-url"
)

var specTopic = topic{title: "Main flags", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: specFlag, Placeholder: "FILE|URL", Usage: "OpenAPI document, or the root URL of a service; repeat as NAME=FILE for several APIs",
		Target: new([]string), Scope: ScopeDocument, Syntax: SyntaxLocation, Path: FilePath, Bundle: BundleOmit, PerAPI: true, Positional: true,
		Apply: func(values []string) (err error) {
			s.API.Name, s.API.Spec = splitSpec(values[0])
			s.API.Spec, err = s.expandLocation(specFlag, s.API.Spec)
			return err
		},
	}, {
		Name: baseURLFlag, Placeholder: "URL", Usage: "backend URL that overrides the spec's servers; give it once, or once per --spec",
		Target: new([]string), Scope: ScopeDocument, Syntax: SyntaxLocation, PerAPI: true, Positional: true,
		Apply: func(values []string) (err error) {
			s.API.BaseURL, err = s.expandLocation(baseURLFlag, values[0])
			return err
		},
	}}
}}
