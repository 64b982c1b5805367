package proxy

import (
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/profile"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

// relaxToolList returns a tools/list response with input schemas that let repairable arguments pass a client that
// validates them. For any other client it returns response unchanged.
func relaxToolList(response jsonrpc.Message, client profile.Profile) jsonrpc.Message {
	if !client.ValidatesArguments() || rawjson.LookupPath(response.Result, "tools").Kind() != '[' {
		return response
	}
	result := rawjson.ParseObject(response.Result)
	var tools [][]byte
	for raw := range rawjson.IterateItems(result.GetValue("tools")) {
		if schema := rawjson.LookupPath(raw, "inputSchema"); schema.Kind() == '{' {
			raw = rawjson.ParseObject(raw).WithProperty("inputSchema", client.AdaptSchema(schema)).EncodeJSON()
		}
		tools = append(tools, raw)
	}
	return jsonrpc.WithID(jsonrpc.NewResultMessage(result.WithProperty("tools", rawjson.EncodeArray(tools...))), response.ID)
}
