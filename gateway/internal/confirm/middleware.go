package confirm

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// ErrDeclined is the error of an [Approver] whose user has declined.
var ErrDeclined = errors.New("the user declined; do not repeat the call unless the user asks for it")

// Approver returns nil if the user has approved the prompt, and otherwise the reason. It may block.
type Approver func(ctx context.Context, prompt Prompt) error

// Options configures [NewMiddleware].
type Options struct {
	// IsRequired reports whether a call of the operation needs approval.
	IsRequired func(*openapi.Operation) bool
	// DefaultApprover serves calls whose context is not from [WithApprover].
	DefaultApprover Approver
	// ReadScriptTool and WriteScriptTool name the tools that run the script in their argument "code".
	ReadScriptTool, WriteScriptTool string
}

type approverKey struct{}

// WithApprover returns a context whose calls are approved through approver.
func WithApprover(ctx context.Context, approver Approver) context.Context {
	return context.WithValue(ctx, approverKey{}, approver)
}

// NewMiddleware returns the middleware that rejects a call which needs approval and has none. It must follow coercion,
// which builds the request, and precede every timeout.
func NewMiddleware(opts Options) tool.Middleware {
	return func(next tool.Handler) tool.Handler {
		return func(ctx context.Context, call *tool.Call) (*tool.Response, error) {
			ctx, err := opts.approveCall(ctx, call)
			if err != nil {
				return nil, tool.NewRejection(fmt.Errorf("nothing was sent, because %s needs confirmation: %w", getToolName(call), err))
			}
			return next(ctx, call)
		}
	}
}

// approveCall returns the context for the call and for the calls that it makes. A write script's approval covers those.
func (opts Options) approveCall(ctx context.Context, call *tool.Call) (context.Context, error) {
	name, operation := getToolName(call), call.Tool.GetOperation()
	switch {
	case call.Request.IsDryRun:
		return ctx, nil
	case name == opts.ReadScriptTool:
		return WithApprover(ctx, opts.rejectInReadScript), nil
	case name == opts.WriteScriptTool:
		prompt, err := newScriptPrompt(name, call)
		if err != nil {
			return ctx, err
		}
		return WithApprover(ctx, approveInWriteScript), opts.requestApproval(ctx, call, prompt)
	case operation == nil || call.IsApproved || !opts.IsRequired(operation):
		return ctx, nil
	}
	prompt, err := newOperationPrompt(ctx, call)
	if err != nil {
		return ctx, err
	}
	return ctx, opts.requestApproval(ctx, call, prompt)
}

func (opts Options) requestApproval(ctx context.Context, call *tool.Call, prompt Prompt) error {
	approver, ok := ctx.Value(approverKey{}).(Approver)
	if !ok {
		approver = opts.DefaultApprover
	}
	startTime := time.Now()
	err := approver(ctx, prompt)
	call.IsApproved, call.ApprovalDuration = err == nil, time.Since(startTime)
	return err
}

func approveInWriteScript(context.Context, Prompt) error { return nil }

// rejectInReadScript is the [Approver] of a running script, which cannot be suspended until the client's next request.
func (opts Options) rejectInReadScript(context.Context, Prompt) error {
	return fmt.Errorf("%s cannot ask for it; call the operation directly, or use %s", opts.ReadScriptTool, opts.WriteScriptTool)
}

func getToolName(call *tool.Call) string {
	if operation := call.Tool.GetOperation(); operation != nil {
		return operation.Name
	}
	return call.Request.Name
}
