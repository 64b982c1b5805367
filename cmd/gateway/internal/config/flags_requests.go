package config

import (
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

var requestTopic = topic{title: "Requests", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "set", Placeholder: "NAME=VALUE", Usage: "fix the value of an argument and hide it from the model",
		Target: new([]string), Syntax: SyntaxArgument, PerAPI: true, CheckShared: rejectSharing,
		Apply: func(values []string) (err error) {
			s.API.Set, err = parseFixedArguments(values)
			return err
		},
	}, {
		Name: "confirm", Placeholder: "GLOB", Usage: "ask the user before calling matching operations; also 'writes' or 'destructive'",
		Target: &s.Options.Confirm, SplitCommas: true,
		Apply: rejectEmptyList("--confirm is empty; expected writes, destructive or a filter"),
	}, {
		Name: "timeout", Placeholder: "DURATION", Usage: "timeout of a tool call, including retries",
		Target: &s.Options.Timeout, Default: gateway.DefaultTimeout,
	}, {
		Name: "lenient", Usage: "send arguments that fail schema validation and cannot be repaired",
		Target: &s.Options.Lenient,
	}, {
		Name: "files-dir", Placeholder: "DIRECTORY", Usage: "directory that file: arguments may read for uploads",
		Target: &s.Options.FilesDir, Path: DirectoryPath,
	}, {
		Name: "download-dir", Placeholder: "DIRECTORY", Usage: "directory for large binary responses on stdio (default: in the user's cache)",
		Target: &s.Options.DownloadDir, Path: DirectoryPath,
	}, {
		Name: "keep-slashes", Placeholder: "PARAMETER", Usage: "path parameter whose value may span several segments",
		Target: &s.API.KeepSlashes, SplitCommas: true, PerAPI: true,
	}, {
		Name: "allow-redirect", Placeholder: "ORIGIN", Usage: "additional origin allowed for redirects; it receives no credentials",
		Target: &s.API.AllowRedirects, SplitCommas: true, PerAPI: true,
	}}
}}
