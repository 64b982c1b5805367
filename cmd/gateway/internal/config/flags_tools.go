package config

import (
	"cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

var toolTopic = topic{title: "Tool selection", listFlags: func(s *Settings) []Flag {
	return []Flag{{
		Name: "read-only", Usage: "serve only operations that do not modify data",
		Target: &s.API.ReadOnly, PerAPI: true,
	}, {
		Name: "include", Placeholder: "GLOB", Usage: "serve only operations whose tag, method, path or name matches",
		Target: &s.API.Include, GlobalTarget: &s.Options.Include, SplitCommas: true, Bundle: BundleOmit, PerAPI: true,
		Apply: rejectEmptyList("--include is empty, and so matches no operation"),
	}, {
		Name: "exclude", Placeholder: "GLOB", Usage: "omit operations whose tag, method, path or name matches",
		Target: &s.API.Exclude, GlobalTarget: &s.Options.Exclude, SplitCommas: true, Bundle: BundleOmit, PerAPI: true,
	}, {
		Name: "treat-as-read", Placeholder: "GLOB",
		Usage:  "classify matching operations as reads; 'inferred' allows inferred reads under --read-only and read scopes",
		Target: &s.API.TreatAsRead, GlobalTarget: &s.Options.TreatAsRead, SplitCommas: true, PerAPI: true,
	}, {
		Name: "role", Placeholder: "NAME", Usage: "without --listen, act as this entry of the config's roles",
		Target: &s.Options.Role,
	}, {
		Name: "scripts", Usage: "offer the tools that run scripts (default: only in search mode)",
		Target: new(bool),
		Apply: func(values []string) error {
			modes := map[string]gateway.ScriptMode{"true": gateway.ScriptsOn, "false": gateway.ScriptsOff}
			s.Options.Scripts = cmp.Or(s.Options.Scripts, modes[values[0]]) // the run command has already set the mode
			return nil
		},
	}, {
		Name: "tools", Placeholder: "MODE", Usage: "all (one tool per operation), search (tools that find and call operations) or auto",
		Target: (*string)(&s.Options.Tools), Default: string(gateway.ToolsAuto), Choices: []string{"auto", "all", "search"},
	}, NewClientFlag(&s.Options.Client)}
}}

// NewClientFlag returns --client, which serving and wrap share.
func NewClientFlag(target *string) Flag {
	return Flag{
		Name: "client", Placeholder: "NAME", Usage: "client profile for schemas and results (default: selected by the client's name)",
		Target: target, Choices: gateway.ListClients(),
	}
}
