package gateway

import (
	"context"
	"errors"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/render"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// ErrUnknownTool is wrapped by the error for a name that no tool has.
var ErrUnknownTool = catalog.ErrUnknownTool

// argumentBudgetBytes bounds the arguments that are being prepared at one time, when they take up to forty times
// their size. Preparation never blocks, so the bound costs no throughput.
const argumentBudgetBytes = 4 << 20

// Call runs a tool on arguments, which are JSON as a model sent it, or nil. The only error wraps
// [ErrUnknownTool]; every other failure is a Result with IsError set.
func (g *Gateway) Call(ctx context.Context, name string, arguments []byte) (Result, error) {
	return g.handleRequest(g.withConfiguredDownloads(ctx), tool.Request{Name: name, Arguments: arguments})
}

// DryRun is [Gateway.Call] up to the point of sending. Its result shows the request, with secrets masked.
func (g *Gateway) DryRun(ctx context.Context, name string, arguments []byte) (Result, error) {
	return g.handleRequest(g.withConfiguredDownloads(ctx), tool.Request{Name: name, Arguments: arguments, IsDryRun: true})
}

// handleRequest is the entry point of every transport, the command line and the library.
func (g *Gateway) handleRequest(ctx context.Context, request tool.Request) (Result, error) {
	if g.opts.OnFirstCall != nil {
		g.firstCallOnce.Do(g.opts.OnFirstCall)
	}
	request.Client.Downloads = getDownloads(ctx)
	request.Client.Profile = g.selectProfile(request.Client)
	target, err := g.findTool(ctx, request.Name, request.Arguments)
	if err != nil {
		_, record := g.recorder.StartCall(ctx, "", request.TraceParent)
		record.RecordOutcome(telemetry.Rejected, 0, nil)
		g.auditor.RecordUnknownTool(ctx, request, err)
		if errors.Is(err, catalog.ErrStillLoading) {
			return renderError(&tool.Call{}, tool.NewRejection(err)), nil
		}
		return Result{}, err
	}
	call := tool.NewCall(request, target)
	response, err := g.pipeline(ctx, call)
	if err != nil {
		return renderError(call, err), nil
	}
	defer response.Release()
	return g.renderResponse(ctx, call, response), nil
}

// buildPipeline returns the middleware chain, outermost first, that ends in [tool.Tool.Invoke].
// A built-in tool that calls an operation passes that call through the same chain.
func (g *Gateway) buildPipeline() tool.Handler {
	return tool.BuildPipeline(
		tool.FollowPages(g.opts.Timeout),
		g.auditor.RecordOutcome,
		tool.RecordTelemetry(g.recorder),
		tool.AuthorizeCaller,
		tool.CoerceArguments(tool.CoercionOptions{
			Lenient: g.opts.Lenient, HasJQ: g.opts.JQ != nil,
			Budget: membudget.New(argumentBudgetBytes, argumentBudgetBytes/jsonrpc.MaxCalls),
		}),
		g.confirmCalls,
		g.auditor.RecordWriteStart,
	)
}

// renderResponse applies _jq and truncation, and converts the response to content blocks.
func (g *Gateway) renderResponse(ctx context.Context, call *tool.Call, response *tool.Response) Result {
	if response.IsVerbatim {
		return newResult(render.NewTextResult(string(response.Body.Data)), call.Arguments.Repairs)
	}
	rendered := render.Render(ctx, render.Call{
		Operation: call.Tool.GetOperation(), Arguments: call.Arguments.JSON, JQExpression: call.JQExpression,
		NextPage: response.NextPage, GetOutputSchema: response.GetOutputSchema,
	}, response.Response, render.Options{
		MaxBytes: call.Request.Client.Profile.MaxResultBytes, Structured: g.opts.Structured, JQ: g.opts.JQ, WholeBinary: g.opts.WholeBinary,
		Profile: call.Request.Client.Profile,
	})
	response.HoldUntilWritten(ctx, rendered.CountBytes())
	return newResult(rendered, call.Arguments.Repairs)
}

// renderError converts the error of a call that has no response to a tool error.
func renderError(call *tool.Call, err error) Result {
	result := newResult(render.NewErrorResult("%v", err), call.Arguments.Repairs)
	if tool.IsRejection(err) {
		result.Refused, result.Repairs = true, nil
	}
	return result
}
