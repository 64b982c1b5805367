package proxy

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

func TestOnlyAValidatingClientGetsRelaxedSchemas(t *testing.T) {
	const relaxedTool = `{"name":"add","inputSchema":{"type":"object","properties":{"n":` +
		`{"description":"(type: integer)","anyOf":[{"type":"integer"},{"type":"string"},{"type":"null"}]}}}}`
	for clientName, expectedTool := range map[string]string{"gemini-cli-mcp-client": relaxedTool, "codex-mcp-client": addTool, "other": addTool} {
		client, server := startRelay(t)
		client.sendLine(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"clientInfo":{"name":"` + clientName + `"}}}`)
		server.respondTo(jsonrpc.MethodInitialize, `{}`)
		client.readMessage()
		client.sendLine(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
		server.respondWithTools(addTool)
		client.expectLines(formatResult([]byte("2"), `{"tools":[`+expectedTool+`]}`))

		client.sendLine(formatCall(3, "add", `{"n":"5"}`))
		assertContains(t, server.respondTo(jsonrpc.MethodCallTool, `{"content":[]}`).Raw, `{"n":5}`)
	}
}
