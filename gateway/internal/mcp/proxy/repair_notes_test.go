package proxy

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

func buildToolDefinition(name, annotations string) string {
	return `{"name":"` + name + `","annotations":{` + annotations + `},"inputSchema":{"type":"object","properties":{"n":{"type":"integer"}}}}`
}

func TestCallThatARepairWouldWidenPassesUnchanged(t *testing.T) {
	client, server := startRelay(t)
	const null, empty, omitted = `{"n":null}`, `{"n":""}`, `{}`
	for _, c := range []struct{ name, annotations, forNull, forEmpty string }{
		{"run", `"readOnlyHint":true,"destructiveHint":true`, omitted, omitted},
		{"run", ``, omitted, empty},
		{"run", `"destructiveHint":true`, null, empty},
		{"create_run", ``, omitted, omitted},
		{"deleteRuns", ``, null, empty},
	} {
		primeToolCache(client, server, buildToolDefinition(c.name, c.annotations))
		for sent, expected := range map[string]string{null: c.forNull, empty: c.forEmpty} {
			client.sendLine(formatCall(1, c.name, sent))
			server.expectLines(formatCall(1, c.name, expected))
			server.sendLine(formatResult([]byte("1"), `{}`))
			client.readMessage()
		}
	}
}

const (
	plainResult = `{"content":[{"type":"text","text":"ok"}],"_meta":{"own":1.0}}`
	nullResult  = `{"content":[{"type":"text","text":"ok"}],` +
		`"_meta":{"own":1.0,"gateway/repairCount":1,"gateway/repairs":[{"path":"n","kind":"omitted"}]}}`
	annotatedResult = `{"content":[{"type":"text","text":"ok"},` +
		`{"type":"text","text":"n: was omitted, because it is optional and does not accept an empty value"}],` +
		`"_meta":{"own":1.0,"gateway/repairCount":1,"gateway/repairs":[{"path":"n","kind":"blank"}]}}`
)

func TestClientReceivesSemanticRepairNotes(t *testing.T) {
	client, server := startRelay(t)
	primeToolCache(client, server, addTool)
	client.sendLine(formatCall(1, "add", `{"n":"1"}`))
	client.sendLine(formatCall(2, "add", `{"n":""}`))
	server.expectLines(formatCall(1, "add", `{"n":1}`), formatCall(2, "add", `{}`))
	unchanged := `[ ` + formatResult([]byte("1"), plainResult) + ` , `
	server.sendLine(unchanged + formatResult([]byte("2"), plainResult) + ` ]`)
	client.expectLines(unchanged + formatResult([]byte("2"), annotatedResult) + ` ]`)

	client.sendLine(formatCall(3, "add", `{"n":null}`))
	server.respondTo(jsonrpc.MethodCallTool, plainResult)
	client.expectLines(formatResult([]byte("3"), nullResult))
}

func TestSharedCallerReceivesSemanticRepairNotes(t *testing.T) {
	_, f, server := startSharedLegacyServer(t)
	response := f.postMessage("ann", formatCall(1, "add", `{"n":""}`))
	server.respondTo(jsonrpc.MethodCallTool, plainResult)
	response.expectResponse("200", annotatedResult)
}
