package config

import "github.com/openapi-mcp/mcp-gateway/gateway"

var responseTopic = topic{title: "Responses", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "max-result-bytes", Placeholder: "BYTES", Usage: "maximum response size before truncation",
		Target: &s.Options.MaxResultBytes, Default: gateway.DefaultMaxResultBytes,
	}, {
		Name: "structured", Usage: "add output schemas and structured content",
		Target: &s.Options.Structured,
	}}
}}
