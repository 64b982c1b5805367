package config

var tlsTopic = topic{title: "Backend TLS", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "ca-cert", Placeholder: "FILE", Usage: "PEM file of a private CA that signs the backend's certificate",
		Target: &s.API.CACert, Scope: ScopeDocument, Path: FilePath, Bundle: BundleCertificates, PerAPI: true,
	}, {
		Name: "server-cert", Placeholder: "FILE", Usage: "PEM file of one self-signed backend certificate to trust",
		Target: &s.API.ServerCert, Scope: ScopeDocument, Path: FilePath, Bundle: BundleCertificates, PerAPI: true,
	}, {
		Name: "client-cert", Placeholder: "FILE", Usage: "PEM file of the client certificate for mutual TLS",
		Target: &s.API.ClientCert, Scope: ScopeDocument, Path: FilePath, PerAPI: true,
	}, {
		Name: "client-key", Placeholder: "FILE", Usage: "PEM file of the client certificate's private key",
		Target: &s.API.ClientKey, Scope: ScopeDocument, Path: FilePath, PerAPI: true,
	}}
}}
