package builtin

import (
	"context"
	"fmt"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const (
	missingToolsPrefix = "Tools are missing because"
	maxLoadErrorBytes  = 1500
)

// newStatusTool returns the tool that is listed while a spec is missing. An error in place of the tool list would
// reach only the client's log, and would hide the tools of every other API.
func (c Config) newStatusTool() *Tool {
	return &Tool{
		Name:     StatusToolName,
		IsListed: func(context.Context) bool { return c.Catalog.LoadError != nil },
		getDescription: func() string {
			return missingToolsPrefix + " " + truncate.LimitBytes(fmt.Sprint(c.Catalog.LoadError), maxLoadErrorBytes) +
				"\nTell the user. Loading is retried automatically; call this tool to retry now."
		},
		invoke: func(ctx context.Context, _ *tool.Call) (*tool.Response, error) {
			if c.Catalog.LoadError != nil {
				return nil, fmt.Errorf("%s %w", missingToolsPrefix, c.Catalog.LoadError)
			}
			operationCount := len(c.Catalog.ListPermittedTools(ctx))
			return tool.NewLocalResponse(fmt.Appendf(nil, "Every spec has loaded, with %d operations. List the tools again.", operationCount)), nil
		},
	}
}
