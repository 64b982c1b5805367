package config

var loggingTopic = topic{title: "Logging", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "log-level", Placeholder: "LEVEL", Usage: "debug, info, warn or error (default warn, or info with --listen)",
		Target: &s.LogLevel, Choices: []string{"debug", "info", "warn", "error"}, Scope: ScopeLogging,
	}, {
		Name: "log-format", Placeholder: "FORMAT", Usage: "format of the log on stderr: text or json",
		Target: &s.LogFormat, Default: "text", Choices: []string{"text", "json"}, Scope: ScopeLogging,
	}, {
		Name: "audit-log", Placeholder: "FILE", Usage: "append a JSON line for each tool call, with its arguments and repairs; see 'gateway log'",
		Target: &s.Options.AuditLog, Path: FilePath, Scope: ScopeTools | ScopeLogging,
	}}
}}
