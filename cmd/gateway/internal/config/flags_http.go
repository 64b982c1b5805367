package config

import "time"

var httpTopic = topic{title: "HTTP server", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "listen", Placeholder: "HOST:PORT", Usage: "serve streamable HTTP at /mcp instead of stdio",
		Target: &s.ListenAddress, Scope: ScopeHTTP,
	}, {
		Name: "legacy-sse", Usage: "also serve the HTTP+SSE transport at /sse",
		Target: &s.Service.LegacySSE, Scope: ScopeHTTP,
	}, {
		Name: "tls-cert", Placeholder: "FILE", Usage: "PEM file of the certificate chain for serving HTTPS",
		Target: &s.Service.TLSCert, Scope: ScopeHTTP, Path: FilePath,
	}, {
		Name: "tls-key", Placeholder: "FILE", Usage: "PEM file of the private key for --tls-cert",
		Target: &s.Service.TLSKey, Scope: ScopeHTTP, Path: FilePath,
	}, {
		Name: "public-url", Placeholder: "URL", Usage: "external URL of /mcp behind a reverse proxy",
		Target: &s.Service.PublicURL, Scope: ScopeHTTP,
	}, {
		Name: "allow-host", Placeholder: "NAME", Usage: "allowed value of the Host header",
		Target: &s.Service.AllowHosts, SplitCommas: true, Scope: ScopeHTTP,
	}, {
		Name: "allow-origin", Placeholder: "ORIGIN", Usage: "allowed CORS origin",
		Target: &s.Service.AllowOrigins, SplitCommas: true, Scope: ScopeHTTP,
	}, {
		Name: "rate-limit", Placeholder: "RATE", Usage: "requests per second for each client (default unlimited)",
		Target: &s.Service.RateLimit, Scope: ScopeHTTP,
	}, {
		Name: "rate-burst", Placeholder: "COUNT", Usage: "burst size for each client (default --rate-limit, at least 10)",
		Target: &s.Service.RateBurst, Scope: ScopeHTTP,
	}, {
		Name: "drain-delay", Placeholder: "DURATION", Usage: "on shutdown, time to keep accepting requests while /readyz fails",
		Target: &s.Service.DrainDelay, Scope: ScopeHTTP,
	}, {
		Name: "drain-timeout", Placeholder: "DURATION", Usage: "on shutdown, timeout for in-flight calls",
		Target: &s.Service.DrainTimeout, Default: time.Minute, Scope: ScopeHTTP,
	}}
}}
