package proxy

import (
	"bytes"
	"maps"
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// validateRequest rejects a request that is malformed or that the caller is not authorized for.
func (mux *multiplexer) validateRequest(r *callerRequest) (jsonrpc.Message, bool) {
	switch {
	case hasAmbiguousProperty(r.params, "name", "arguments", "_meta", "taskId", "notifications"),
		hasAmbiguousProperty(rawjson.ParseObject(r.Meta), "progressToken", mcp.MetaKeyProtocolVersion),
		rawjson.DecodeString(r.params.GetValue("name")) != r.Name || !bytes.Equal(r.params.GetValue("_meta"), r.Meta):
		return jsonrpc.NewErrorMessage(mcp.INVALID_REQUEST, "params or _meta has a duplicate property, or a property name in the wrong case"), true
	case r.isModern && rawjson.LookupPath(r.Meta, mcp.MetaKeyClientCapabilities).Kind() != '{':
		return jsonrpc.NewErrorMessage(mcp.INVALID_PARAMS, "_meta lacks "+mcp.MetaKeyClientCapabilities), true
	case r.caller.ReadOnly && !isReadMethod(r.Method) && !r.IsTaskRequest():
		return jsonrpc.NewErrorMessage(mcp.INVALID_REQUEST, "this caller may only read, and "+r.Method+" is not known to be a read"), true
	case r.IsTaskRequest() && !mux.tasks.isOwner(r.caller.ID, rawjson.DecodeString(r.params.GetValue("taskId"))):
		return jsonrpc.NewErrorMessage(mcp.INVALID_PARAMS, "no such task"), true
	default:
		return jsonrpc.Message{}, false
	}
}

// hasAmbiguousProperty reports whether the server could parse a different value than the proxy for one of names. Some parsers
// use the last duplicate property, and Go's ignores case.
func hasAmbiguousProperty(o rawjson.Object, names ...string) bool {
	for _, name := range names {
		seen := false
		for _, m := range o {
			if strings.EqualFold(rawjson.DecodeString(m.Name), name) {
				if seen || !m.HasName(name) {
					return true
				}
				seen = true
			}
		}
	}
	return false
}

// isReadMethod reports whether a read-only caller may use method. validateCall authorizes each tool.
func isReadMethod(method string) bool {
	switch mcp.MCPMethod(method) {
	case mcp.MethodInitialize, mcp.MethodServerDiscover, mcp.MethodPing, mcp.MethodSetLogLevel, mcp.MethodSubscriptionsListen,
		mcp.MethodToolsList, mcp.MethodToolsCall, mcp.MethodPromptsList, mcp.MethodPromptsGet, mcp.MethodCompletionComplete,
		mcp.MethodResourcesList, mcp.MethodResourcesTemplatesList, mcp.MethodResourcesRead:
		return true
	default:
		return false
	}
}

const readOnlyRejection = `{"content":[{"type":"text","text":"This caller may only read, and the server does not mark this tool ` +
	`as read-only. Nothing was sent."}],"isError":true}`

// validateCall rejects a call that the caller is not authorized for, or whose headers contradict its arguments.
func validateCall(r *callerRequest, c repairedCall) (jsonrpc.Message, bool) {
	if r.caller.ReadOnly && (c.tool == nil || !c.tool.hints.ReadOnly) {
		return jsonrpc.NewResultMessage(markComplete(rawjson.ParseObject([]byte(readOnlyRejection)))), true
	}
	if !r.isModern || c.tool == nil || len(c.tool.getBindings()) == 0 {
		return jsonrpc.Message{}, false
	}
	header := func(name string) (string, bool) { return r.Header.Get(name), r.Header.Values(name) != nil }
	// A client may mirror the unrepaired arguments.
	err := mcp.ValidateParamHeadersWithBindings(header, c.tool.getBindings(), encodeParams(c.arguments))
	if err != nil && c.changed {
		err = mcp.ValidateParamHeadersWithBindings(header, c.tool.getBindings(), encodeParams(r.Arguments))
	}
	if err != nil {
		return jsonrpc.NewErrorMessage(mcp.HEADER_MISMATCH, err.Error()), true
	}
	return jsonrpc.Message{}, false
}

// buildParameterHeaders mirrors the repaired arguments, and forwards the Mcp-Param headers that the schema does not declare.
func buildParameterHeaders(r *callerRequest, c repairedCall) http.Header {
	headers := make(http.Header)
	for name, values := range r.Header {
		if strings.HasPrefix(name, mcp.HeaderParamPrefix) {
			headers[name] = values
		}
	}
	if c.tool != nil {
		for _, binding := range c.tool.getBindings() {
			headers.Del(binding.HeaderName())
		}
	}
	maps.Copy(headers, c.buildHeaders())
	return headers
}

// filterReadOnlyTools removes from a tools/list page the tools that a read-only caller may not call.
func filterReadOnlyTools(response jsonrpc.Message) jsonrpc.Message {
	page := rawjson.ParseObject(response.Result)
	var kept [][]byte
	for definition := range rawjson.IterateItems(page.GetValue("tools")) {
		if isReadOnly(rawjson.ParseObject(definition)) {
			kept = append(kept, definition)
		}
	}
	if page.GetValue("cacheScope") != nil {
		page = page.WithProperty("cacheScope", rawjson.QuoteString("private"))
	}
	return jsonrpc.NewResultMessage(page.WithProperty("tools", rawjson.EncodeArray(kept...)))
}
