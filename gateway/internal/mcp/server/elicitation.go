package server

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// elicitationTimeout is how long a call keeps its slot while it waits for the user.
const elicitationTimeout = 10 * time.Minute

// CanElicitForm reports whether the client has declared form elicitation, which an empty capability implies.
func (c ClientInfo) CanElicitForm() bool {
	if c.Capabilities == nil || c.Capabilities.Elicitation == nil {
		return false
	}
	return c.Capabilities.Elicitation.Form != nil || c.Capabilities.Elicitation.URL == nil
}

// RequestElicitation implements [server.SessionWithElicitation] for stdio and SSE. A request that times out, fails or
// outlives its connection gets the action "cancel", so that the call ends with a tool result.
func (s *session) RequestElicitation(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	if s.output == nil {
		return nil, server.ErrElicitationNotSupported
	}
	ctx, cancel := withCancelOn(ctx, s.closing)
	defer cancel()
	response := s.sendRequest(ctx, string(mcp.MethodElicitationCreate), rawjson.ParseObject(appendValue(nil, "", request.Params)))
	result := &mcp.ElicitationResult{}
	if response.Error != nil || json.Unmarshal(response.Result, &result.ElicitationResponse) != nil {
		result.Action = mcp.ElicitationResponseActionCancel
	}
	return result, nil
}

// sendRequest returns the client's response, or the zero Message after it has cancelled the request.
func (s *session) sendRequest(ctx context.Context, method string, params rawjson.Object) jsonrpc.Message {
	id := strconv.AppendUint(nil, s.lastRequestID.Add(1), 10)
	responses := make(chan jsonrpc.Message, 1)
	s.responseChannels.Store(jsonrpc.NormalizeID(id), responses)
	defer s.responseChannels.Delete(jsonrpc.NormalizeID(id))
	s.output.writeMessage(jsonrpc.NewMessage(id, method, params).Raw)
	select {
	case response := <-responses:
		return response
	case <-ctx.Done():
	case <-time.After(elicitationTimeout):
	}
	if len(responses) > 0 { // the response was the last line before EOF
		return <-responses
	}
	s.output.writeMessage(jsonrpc.NewMessage(nil, jsonrpc.MethodCancelled, rawjson.NewObject("requestId", id)).Raw)
	return jsonrpc.Message{}
}

// deliverResponse passes a client's response to sendRequest, and drops one that nothing waits for.
func (s *session) deliverResponse(response jsonrpc.Message) {
	if responses, ok := s.responseChannels.Load(jsonrpc.NormalizeID(response.ID)); ok {
		channel.TrySend(responses.(chan jsonrpc.Message), response)
	}
}
