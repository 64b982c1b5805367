package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/audit"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// Auditor provides the two middleware that write the audit log. Both do nothing if Log is nil.
type Auditor struct {
	Log *audit.Log
	// DefaultRole is the role of a call without an HTTP caller.
	DefaultRole string
}

type auditKey struct{}

// auditedCall is in the context of a call, where a forwarded pass finds its entry, and a script's calls find their parent.
type auditedCall struct {
	*audit.Entry
	call    *Call
	auditor Auditor
}

func (a Auditor) startEntry(ctx context.Context, request Request, target Tool) *audit.Entry {
	var passwordNames []string
	if target != nil {
		passwordNames = target.ListPasswordNames(ctx, request.Arguments)
	}
	entry := a.Log.StartEntry(ctx, request.Client.Name, request.Name, request.Arguments, passwordNames...)
	if caller.FromContext(ctx) == nil {
		entry.Role = a.DefaultRole
	}
	if parent, hasParent := ctx.Value(auditKey{}).(*auditedCall); hasParent {
		entry.ParentID = parent.ID
	}
	return entry
}

// RecordUnknownTool logs a request that could not enter the pipeline.
func (a Auditor) RecordUnknownTool(ctx context.Context, request Request, err error) {
	if a.Log != nil {
		a.startEntry(ctx, request, nil).WriteOutcome(telemetry.Rejected.String(), err.Error())
	}
}

// RecordNestedRejection logs a request that the call in ctx rejected before the pipeline. target is nil for an unknown tool.
func RecordNestedRejection(ctx context.Context, request Request, target Tool, err error) {
	if parent, isAudited := ctx.Value(auditKey{}).(*auditedCall); isAudited {
		parent.auditor.startEntry(ctx, request, target).WriteOutcome(telemetry.Rejected.String(), err.Error())
	}
}

// RecordOutcome is the middleware that logs each call when it ends. It precedes all middleware that can reject a call.
func (a Auditor) RecordOutcome(next Handler) Handler {
	if a.Log == nil {
		return next
	}
	return func(ctx context.Context, call *Call) (*Response, error) {
		if outer, ok := ctx.Value(auditKey{}).(*auditedCall); ok && outer.call == call {
			// The repairs of the first pass refer to the forwarding tool's arguments.
			outer.AddRepairs(call.Request.Arguments, call.Arguments.JSON, call.Arguments.Repairs)
			return next(ctx, call)
		}
		audited := &auditedCall{a.startEntry(ctx, call.Request, call.Tool), call, a}
		response, err := next(context.WithValue(ctx, auditKey{}, audited), call)
		audited.recordRequest()
		outcome, message := classifyOutcome(ctx, response, err).String(), ""
		switch {
		case err != nil:
			message = err.Error()
		case call.Request.IsDryRun:
			outcome = audit.OutcomeDryRun
		case response.IsError && response.Status == 0: // a built-in tool reports its failure in the body
			outcome, message = telemetry.Failed.String(), string(response.Body.Data)
		default:
			audited.Status, audited.ResponseBytes = response.Status, len(response.Body.Data)
		}
		audited.WriteOutcome(outcome, message)
		return response, err
	}
}

// RecordWriteStart is the middleware that logs a write before it is sent, and rejects it if that fails. It is innermost.
// An inferred read counts as a write.
func (a Auditor) RecordWriteStart(next Handler) Handler {
	if a.Log == nil {
		return next
	}
	return func(ctx context.Context, call *Call) (*Response, error) {
		if operation := call.Tool.GetOperation(); operation != nil && !operation.IsTrustedRead() && !call.Request.IsDryRun {
			audited := ctx.Value(auditKey{}).(*auditedCall)
			audited.recordRequest()
			if err := audited.WriteStart(); err != nil {
				return nil, NewRejection(err)
			}
		}
		return next(ctx, call)
	}
}

// recordRequest adds what the pipeline has made of the call so far.
func (c *auditedCall) recordRequest() {
	if repairs := c.call.Arguments.Repairs; len(repairs) > c.RepairCount {
		c.AddRepairs(c.call.Input, c.call.Arguments.JSON, repairs[c.RepairCount:])
	}
	if operation := c.call.Tool.GetOperation(); operation != nil {
		c.Operation = operation.Name
	}
	if request := c.call.HTTPRequest; request != nil {
		c.SetRequestLine(strings.TrimSuffix(fmt.Sprintf("%s %s?%s", request.Method, request.Path, request.Query), "?"))
		c.RequestBytes = len(request.Body)
	}
}
