package gateway

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/confirm"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

const (
	confirmationInputID = "confirmation"
	// confirmationSchema has a field, so that a client cannot accept the form on the grounds that it asks for nothing.
	confirmationSchema = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve","default":true}}}`
)

var (
	errCannotElicit = errors.New("this client cannot ask its user; that requires MCP form elicitation, " +
		"and over streamable HTTP also protocol version 2026-07-28 or later")
	errUnanswered = errors.New("the prompt was dismissed, timed out or could not be shown")
)

// elicitation is the [confirm.Approver] of one tools/call request. For a client before protocol version 2026-07-28,
// mcp-go converts its input_required result to an elicitation/create request and repeats the call.
type elicitation struct {
	states  *confirm.StateIssuer
	request *server.CallRequest
	// inputRequired, once set, replaces the result of the call.
	inputRequired *mcp.CallToolResult
}

// confirmingTools is mcpTools for a gateway with [Options.Confirm].
type confirmingTools struct {
	mcpTools
	states *confirm.StateIssuer
}

func (g *Gateway) newMCPTools() server.Tools {
	if len(g.opts.Confirm) == 0 {
		return mcpTools{g}
	}
	return confirmingTools{mcpTools{g}, confirm.NewStateIssuer(g.sealer)}
}

func (confirmingTools) CanRequestInput() bool { return true }

func (c confirmingTools) CallTool(ctx context.Context, request *server.CallRequest) (*mcp.CallToolResult, error) {
	e := &elicitation{states: c.states, request: request}
	result, err := c.mcpTools.CallTool(confirm.WithApprover(ctx, e.approvePrompt), request)
	if e.inputRequired != nil {
		return e.inputRequired, nil
	}
	return result, err
}

func (e *elicitation) approvePrompt(ctx context.Context, prompt confirm.Prompt) error {
	if !e.request.Client.CanElicitForm() {
		return errCannotElicit
	}
	answer := mcpserver.ElicitationResponse(e.request.InputResponses, confirmationInputID)
	if answer == nil || e.request.RequestState == "" {
		return e.requestAnswer(ctx, prompt)
	}
	stateErr := e.states.RedeemState(ctx, prompt, e.request.RequestState) // a declined prompt is used up too
	fields, _ := answer.Content.(map[string]any)
	switch approve, hasField := fields["approve"]; {
	case answer.Action == mcp.ElicitationResponseActionCancel:
		return errUnanswered
	case answer.Action != mcp.ElicitationResponseActionAccept, hasField && approve != true:
		return confirm.ErrDeclined
	}
	return stateErr
}

func (e *elicitation) requestAnswer(ctx context.Context, prompt confirm.Prompt) error {
	state, err := e.states.IssueState(ctx, prompt)
	if err != nil {
		return err
	}
	params := mcp.ElicitationParams{Message: prompt.Message, RequestedSchema: json.RawMessage(confirmationSchema)}
	e.inputRequired = mcpserver.NewInputRequestBuilder(state).Elicit(confirmationInputID, params).ToolResult()
	return tool.ErrInputRequired
}
