package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
)

// CoercionOptions configures [AddCoercion]. A nil pointer means the zero value.
type CoercionOptions struct {
	// Lenient passes arguments that cannot be repaired to the handler unchanged. By default the call
	// returns a tool error that lists every problem. A call whose repair would widen a write always does.
	Lenient bool
	// OnRepair, if set, is called for each call whose arguments were changed. It may be called concurrently.
	OnRepair func(ctx context.Context, tool string, repairs []coerce.Repair)
}

// AddCoercion makes an mcp-go server repair the arguments of every tool call against the tool's input schema,
// whenever and however the tool was added. Call it after [server.NewMCPServer] and before serving.
//
// The repair comes before the server's before-call hooks, input validation, middleware and tasks. It sets both Arguments
// and RawArguments, so integers above 2^53 stay exact through BindArguments, typed handlers and GetInt. A tool whose
// schema does not compile is not repaired. Results list the repairs in _meta.
//
// A tool's name and annotations decide which null and empty values may be omitted. [mcp.NewTool] sets destructiveHint,
// under which none is, so declare readOnlyHint, or destructiveHint false, where that is true of the tool.
//
// mcp-go runs no middleware for a tool added with AddTaskTool. Its arguments are repaired too,
// but ones that cannot be repaired reach its handler.
func AddCoercion(s *server.MCPServer, opts *CoercionOptions) {
	c := &coercionMiddleware{server: s}
	if opts != nil {
		c.CoercionOptions = *opts
	}
	hooks := s.GetHooks()
	if hooks == nil {
		hooks = &server.Hooks{}
		server.WithHooks(hooks)(s)
	}
	hooks.OnBeforeCallTool = slices.Insert(hooks.OnBeforeCallTool, 0, c.repairArguments)
	hooks.OnAfterCallTool = slices.Insert(hooks.OnAfterCallTool, 0, c.replaceValidationError)
	s.Use(c.wrapHandler)
}

type coercionMiddleware struct {
	CoercionOptions
	server  *server.MCPServer
	schemas schemaCache
}

// repairOutcome passes the result of the before-call hook to the middleware.
type repairOutcome struct {
	owner     *coercionMiddleware
	repairs   []coerce.Repair
	rejection error
}

// A hook cannot extend the context, so the outcome is stored in the request: in the Params of the embedded
// mcp.Request, which the call's own Params hide from handlers and from JSON.
const outcomeKey = "gateway/repairOutcome"

func (c *coercionMiddleware) storeOutcome(request *mcp.CallToolRequest, outcome repairOutcome) {
	outcome.owner = c
	request.Request.Params.Meta = &mcp.Meta{AdditionalFields: map[string]any{outcomeKey: outcome}}
}

func (c *coercionMiddleware) loadOutcome(request *mcp.CallToolRequest) repairOutcome {
	if meta := request.Request.Params.Meta; meta != nil {
		if outcome, _ := meta.AdditionalFields[outcomeKey].(repairOutcome); outcome.owner == c {
			return outcome
		}
	}
	return repairOutcome{}
}

// repairArguments is the before-call hook.
func (c *coercionMiddleware) repairArguments(ctx context.Context, _ any, request *mcp.CallToolRequest) {
	// Several servers may share one set of hooks.
	if server.ServerFromContext(ctx) != c.server {
		return
	}
	schema := c.schemas.findSchema(ctx, c.server, request)
	if schema == nil {
		return
	}
	received := request.Params.RawArguments
	repaired, err := schema.RepairArguments(received)
	if err != nil {
		if invalid, ok := errors.AsType[*coerce.Error](err); !c.Lenient || ok && invalid.WidensWrite {
			c.storeOutcome(request, repairOutcome{rejection: err})
		}
		return
	}
	// Decoded as mcp-go does it, which takes exact numbers from RawArguments only while the two fields agree.
	var arguments any
	if bytes.Equal(repaired.JSON, received) || json.Unmarshal(repaired.JSON, &arguments) != nil {
		return
	}
	request.Params.Arguments, request.Params.RawArguments = arguments, repaired.JSON
	if len(repaired.Repairs) == 0 {
		return
	}
	c.storeOutcome(request, repairOutcome{repairs: repaired.Repairs})
	if c.OnRepair != nil {
		c.OnRepair(ctx, request.Params.Name, repaired.Repairs)
	}
}

// wrapHandler is the middleware. It skips the handler of a rejected call, and reports repairs to the client.
func (c *coercionMiddleware) wrapHandler(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		outcome := c.loadOutcome(&request)
		if outcome.rejection != nil {
			return mcp.NewToolResultError(outcome.rejection.Error()), nil
		}
		result, err := next(ctx, request)
		if err != nil || result == nil || len(outcome.repairs) == 0 || result.NeedsInput() {
			return result, err
		}
		return addRepairs(*result, outcome.repairs), nil
	}
}

// addRepairs works on a copy, since a handler may return the same result every time.
func addRepairs(result mcp.CallToolResult, repairs []coerce.Repair) *mcp.CallToolResult {
	meta := &mcp.Meta{AdditionalFields: repair.BuildMeta(repairs)}
	if result.Meta != nil {
		meta.ProgressToken = result.Meta.ProgressToken
		maps.Copy(meta.AdditionalFields, result.Meta.AdditionalFields)
	}
	result.Meta = meta
	if notes := repair.FormatNotes(repairs); len(notes) > 0 {
		result.Content = append(slices.Clip(result.Content), mcp.NewTextContent(strings.Join(notes, "\n")))
	}
	return &result
}

// replaceValidationError is the after-call hook. The server's input validation rejects a call before any middleware
// runs, with a message that does not explain the fix.
func (c *coercionMiddleware) replaceValidationError(_ context.Context, _ any, request *mcp.CallToolRequest, response any) {
	rejection := c.loadOutcome(request).rejection
	result, ok := response.(*mcp.CallToolResult)
	if rejection == nil || !ok || !result.IsError || len(result.Content) != 1 {
		return
	}
	if text, ok := result.Content[0].(mcp.TextContent); ok && strings.HasPrefix(text.Text, validationErrorPrefix) {
		result.Content = []mcp.Content{mcp.NewTextContent(rejection.Error())}
	}
}

// validationErrorPrefix starts that message. An error from the server's own middleware, such as a denial, is kept.
const validationErrorPrefix = "input schema validation failed"
