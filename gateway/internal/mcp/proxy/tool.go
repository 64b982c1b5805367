package proxy

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/net/http/httpguts"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/audit"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
)

// cachedTool is a snapshot of one entry in the server's tool list.
type cachedTool struct {
	*inputSchema

	cachedAt   time.Time
	ttl        time.Duration
	generation int
}

// inputSchema compiles lazily, and is reused across list refreshes while the definition is unchanged.
type inputSchema struct {
	raw              []byte
	hints            repair.Hints
	getSchema        repair.Schema
	getBindings      func() []mcp.ParamHeaderBinding
	getPasswordNames func() []string
}

func newInputSchema(name string, raw []byte, hints repair.Hints) *inputSchema {
	return &inputSchema{
		raw: raw, hints: hints,
		getSchema:        repair.NewToolSchema(name, raw, hints),
		getPasswordNames: sync.OnceValue(func() []string { return audit.FindPasswordNames(raw) }),
		getBindings: sync.OnceValue(func() []mcp.ParamHeaderBinding {
			return mcp.ExtractParamHeaderBindings(&mcp.Tool{RawInputSchema: raw})
		}),
	}
}

func isTrue(value []byte) bool { return string(value) == "true" }

func isReadOnly(definition rawjson.Object) bool {
	return isTrue(rawjson.LookupPath(definition.GetValue("annotations"), "readOnlyHint"))
}

func readHints(definition rawjson.Object) repair.Hints {
	return repair.Hints{ReadOnly: isReadOnly(definition), Destructive: isTrue(rawjson.LookupPath(definition.GetValue("annotations"), "destructiveHint"))}
}

// repairedCall contains the arguments that are forwarded to the server.
type repairedCall struct {
	tool      *cachedTool // nil if the server does not list it
	arguments []byte
	changed   bool
	repairs   []coerce.Repair
	// invalid is set if the arguments fail validation and are forwarded unchanged.
	invalid bool
}

// repairArguments changes the arguments only if that makes them valid and does not widen a write.
// Absent arguments are valid MCP, and stay absent.
func (t *cachedTool) repairArguments(arguments []byte) repairedCall {
	c := repairedCall{tool: t, arguments: arguments}
	schema, err := t.getSchema()
	if err != nil || arguments == nil {
		return c
	}
	result, err := schema.RepairArguments(arguments)
	if c.invalid = err != nil; c.invalid || bytes.Equal(result.JSON, arguments) {
		return c
	}
	// JSON decoded from a string may contain line breaks.
	c.arguments, c.changed, c.repairs = jsonrpc.RemoveLineBreaks(result.JSON), true, result.Repairs
	return c
}

// buildOutbound returns the call's message with only its arguments changed.
func (c repairedCall) buildOutbound(m jsonrpc.Message) client.Outbound {
	if c.changed {
		m.Raw = m.WithArguments(c.arguments)
	}
	return client.Outbound{Message: m, ParameterHeaders: c.buildHeaders()}
}

// buildHeaders mirrors the arguments that the schema marks with x-mcp-header.
func (c repairedCall) buildHeaders() http.Header {
	if c.tool == nil || len(c.tool.getBindings()) == 0 {
		return nil
	}
	headers := make(http.Header)
	for name, value := range mcp.GenerateParamHeaders(&mcp.Tool{RawInputSchema: c.tool.raw}, encodeParams(c.arguments)) {
		// An invalid header name would make the request fail.
		if httpguts.ValidHeaderFieldName(name) {
			headers.Set(name, value)
		}
	}
	return headers
}

func encodeParams(arguments []byte) []byte {
	return rawjson.NewObject("arguments", arguments).EncodeJSON()
}
