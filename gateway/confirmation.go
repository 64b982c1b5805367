package gateway

import (
	"context"
	"errors"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/builtin"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/confirm"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// ConfirmFunc shows message to the user, and reports whether the call of toolName may proceed. The message contains the
// request, with secrets masked, or the code of a write script. It may be called concurrently.
type ConfirmFunc func(ctx context.Context, toolName, message string) (isApproved bool, err error)

// confirmCalls is the middleware for [Options.Confirm].
func (g *Gateway) confirmCalls(next tool.Handler) tool.Handler {
	if len(g.opts.Confirm) == 0 {
		return next
	}
	return confirm.NewMiddleware(confirm.Options{
		IsRequired: g.requiresConfirmation, DefaultApprover: g.approveByCallback,
		ReadScriptTool: builtin.ReadScriptToolName, WriteScriptTool: builtin.WriteScriptToolName,
	})(next)
}

// checkConfirmationPatterns rejects a pattern that matches nothing, once all specs have loaded.
func (g *Gateway) checkConfirmationPatterns(operations *catalog.Catalog) error {
	if operations.LoadError != nil {
		return nil
	}
	return g.confirmationRule.CheckPatterns(operations.Specs)
}

// requiresConfirmation fails closed while a spec is missing: a pattern that matches nothing may be for that spec, or
// misspelled for a loaded one.
func (g *Gateway) requiresConfirmation(operation *openapi.Operation) bool {
	operations := g.snapshot.Load().catalog
	return g.confirmationRule.MatchesOperation(operation) ||
		operations.LoadError != nil && g.confirmationRule.CheckPatterns(operations.Specs) != nil
}

func (g *Gateway) approveByCallback(ctx context.Context, prompt confirm.Prompt) error {
	if g.opts.OnConfirm == nil {
		return errors.New("the user cannot be asked without Options.OnConfirm")
	}
	isApproved, err := g.opts.OnConfirm(ctx, prompt.Tool, prompt.Message)
	if err == nil && !isApproved {
		return confirm.ErrDeclined
	}
	return err
}
