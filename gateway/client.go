package gateway

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/profile"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// ListClients returns the values of [Options.Client].
func ListClients() []string { return profile.ListNames() }

// checkClientName returns an error unless name is "" or the name of a profile.
func checkClientName(name string) error {
	if _, isFound := profile.FindByName(name); name != "" && !isFound {
		return fmt.Errorf("unknown client %q; expected one of %s", name, strings.Join(ListClients(), ", "))
	}
	return nil
}

// selectProfile returns the profile that the options force, or else that of client.
// Its MaxResultBytes is never 0: a configured limit replaces the client's own, which users can raise.
func (g *Gateway) selectProfile(client tool.Client) profile.Profile {
	selected := profile.SelectProfile(g.opts.Client, client.Name)
	if g.opts.Structured && selected.RepeatsStructuredContent {
		selected.MaxResultBytes /= 2
	}
	if selected.MaxResultBytes == 0 || g.opts.MaxResultBytes != DefaultMaxResultBytes {
		selected.MaxResultBytes = g.opts.MaxResultBytes
	}
	if g.opts.WholeText && g.opts.MaxResultBytes == DefaultMaxResultBytes && g.opts.Client == "" {
		selected.MaxResultBytes = math.MaxInt32
	}
	return selected.WithProtocolVersion(client.ProtocolVersion)
}

// adaptResult gives empty structured content to a client that would derive an invalid one from the first block: a value
// other than an object, or an error body that violates the output schema.
func (g *Gateway) adaptResult(result Result, client tool.Client) Result {
	if result.Structured != nil || len(result.Blocks) == 0 || !g.selectProfile(client).NeedsStructuredContent {
		return result
	}
	if g.opts.Structured || !bytes.HasPrefix(result.Blocks[0].Data, []byte("{")) {
		result.Structured = []byte("{}")
	}
	return result
}
