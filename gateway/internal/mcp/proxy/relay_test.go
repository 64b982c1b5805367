package proxy

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

const (
	listLine    = `{"jsonrpc":"2.0","id":"list","method":"tools/list"}`
	changedLine = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
)

// primeToolCache completes a tools/list request from the client.
func primeToolCache(client *stdioClient, server *testPeer, tools ...string) {
	client.sendLine(listLine)
	server.respondWithTools(tools...)
	client.readMessage()
}

func TestLinesPassUnchanged(t *testing.T) {
	client, server := startRelay(t)
	for _, line := range []string{
		`{ "method" : "resources/read", "x-new":[1.0,1e400,"\u00e9<"], "id":12345678901234567890,"params":{"arguments":{"n":"1"}}}`,
		`{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"add","arguments":{"n":"1"}}}` + "\r",
		`{"jsonrpc":"2.0","id":"e1","method":"elicitation/create","params":{}}`,
		`{"result":{"action":"accept"},"id":"e1","jsonrpc":"2.0"}`,
		`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":0.50}}`,
		`[{"jsonrpc":"2.0","id":3,"method":"ping"} , 7]`,
		`[]`, `Server listening...`, `{"id":4,"method":"tools/call","params":{"name":"add"`, "{\"text\":\"\xff\"}",
		`{"id":5,"method":"tools/call","params":[1]}`,
	} {
		client.sendLine(line)
		server.expectLines(line)
		server.sendLine(line)
		client.expectLines(line)
	}
}

func TestOnlyArgumentsChange(t *testing.T) {
	client, server := startRelay(t)
	primeToolCache(client, server, addTool, `{"name":"broken","inputSchema":7}`, `{"name":"bare"}`)
	frame := `{"params": {"arguments" : %s, "task":{"ttl":1.0},"name":"%s"},"id":"\u0031","extra":null,"method":"tools/call"} `
	for _, tt := range []struct{ tool, sent, expected string }{
		{"add", `{"n":"9007199254740993"}`, `{"n":9007199254740993}`},
		{"add", `"{\"n\":\"4\"}"`, `{"n":4}`},
		{"add", `null`, `{}`},
		{"add", `{ "n" : 4 }`, `{ "n" : 4 }`},
		{"add", `{ "n" : "four" }`, `{ "n" : "four" }`},
		{"add", `"{\"n\":"`, `"{\"n\":"`},
		{"broken", `{"n":"4"}`, `{"n":"4"}`},
		{"bare", `{"n":"4"}`, `{"n":"4"}`},
	} {
		client.sendLine(fmt.Sprintf(frame, tt.sent, tt.tool))
		server.expectLines(fmt.Sprintf(frame, tt.expected, tt.tool))
	}
	const absent = `{"id":1,"method":"tools/call","params":{"name":"add"}}`
	client.sendLine(absent)
	server.expectLines(absent)
}

func TestRepairedArgumentsHaveNoLineBreaks(t *testing.T) {
	client, server := startRelay(t)
	primeToolCache(client, server, addTool)
	client.sendLine(formatCall(1, "add", `"{\r\n\"n\": 4\n}"`))
	if actual := server.readMessage(); bytes.ContainsAny(actual.Raw, "\r\n") || string(rawjson.LookupPath(actual.Arguments, "n")) != "4" {
		t.Errorf("the server received %q", actual.Raw)
	}
}

func TestCallsInABatchAreRepaired(t *testing.T) {
	client, server := startRelay(t)
	batch := `[ %s ,{"id":2,"method":"ping"},%s ]`
	client.sendLine(fmt.Sprintf(batch, formatCall(1, "add", `{"n":"1"}`), formatCall(3, "add", `{"n":"3"}`)))
	client.sendLine(formatCancellation(3))
	server.respondWithTools(addTool)
	server.expectLines(fmt.Sprintf(batch, formatCall(1, "add", `{"n":1}`), formatCall(3, "add", `{"n":3}`)), formatCancellation(3))
}

func TestProxyPaginatesToolListTransparently(t *testing.T) {
	client, server := startRelay(t)
	client.sendLine(`{"id":1,"method":"tools/call","params":{"name":"add","arguments":{"n":"1"},"_meta":{"progressToken":5,` + modernMeta + `}}}`)
	first := server.respondTo(jsonrpc.MethodListTools, `{"tools":[],"nextCursor":"two"}`)
	second := server.respondTo(jsonrpc.MethodListTools, `{"tools":[`+addTool+`],"nextCursor":"two"}`)
	if actual := string(first.Meta); actual != "{"+modernMeta+"}" {
		t.Errorf("the list's _meta is %s", actual)
	}
	if bytes.Equal(first.ID, second.ID) {
		t.Errorf("both pages have the id %s", first.ID)
	}
	assertContains(t, second.Raw, `"cursor":"two"`, modernMeta)
	assertContains(t, server.respondTo(jsonrpc.MethodCallTool, `{}`).Raw, `{"n":1}`)
	client.expectLines(`{"jsonrpc":"2.0","id":1,"result":{}}`)
}

func TestQueuedCallKeepsOrderWithoutStallingTheServer(t *testing.T) {
	client, server := startRelay(t)
	const read, roots = `{"id":2,"method":"resources/read"}`, `{"id":"r","result":{"roots":[]}}`
	client.sendLine(formatCall(1, "add", `{"n":"1"}`))
	list := server.expectMethod(jsonrpc.MethodListTools)
	client.sendLine(read)
	client.sendLine(formatCancellation(1))

	// The server responds to tools/list only after it has received its response and an earlier call's cancellation.
	server.sendLine(`{"id":"r","method":"roots/list"}`)
	client.expectMethod("roots/list")
	client.sendLine(roots)
	client.sendLine(formatCancellation(0))
	server.expectLines(roots, formatCancellation(0))

	server.sendLine(formatResult(list.ID, `{"tools":[`+addTool+`]}`))
	server.expectLines(formatCall(1, "add", `{"n":1}`), read, formatCancellation(1))
}

func TestPipelinedSessionReusesClientToolList(t *testing.T) {
	client, server := startRelay(t)
	client.sendLine(`{"id":0,"method":"initialize"}`)
	client.sendLine(`{"method":"notifications/initialized"}`)
	client.sendLine(listLine)
	client.sendLine(formatCall(1, "add", `{"n":"1"}`))
	client.disconnect()
	server.respondTo(jsonrpc.MethodInitialize, `{}`)
	server.expectMethod(jsonrpc.MethodInitialized)
	server.respondWithTools(addTool)
	assertContains(t, server.respondTo(jsonrpc.MethodCallTool, `{}`).Raw, `{"n":1}`)
	if err := client.waitForExit(); err != nil {
		t.Error(err)
	}
}

func TestListChangeInvalidatesCache(t *testing.T) {
	client, server := startRelay(t)
	primeToolCache(client, server, addTool)

	// This list was requested before the change, so it may be stale.
	client.sendLine(listLine)
	late := server.expectMethod(jsonrpc.MethodListTools)
	server.sendLine(changedLine)
	server.sendLine(formatResult(late.ID, `{"tools":[`+addTool+`]}`))
	client.expectLines(changedLine)

	client.sendLine(formatCall(1, "add", `{"n":"007"}`))
	server.respondWithTools(addToolWithString)
	server.expectLines(formatCall(1, "add", `{"n":"007"}`))
}

func TestListChangeRestartsRefresh(t *testing.T) {
	client, server := startRelay(t)
	client.sendLine(formatCall(1, "add", `{"n":7}`))
	first := server.expectMethod(jsonrpc.MethodListTools)
	server.sendLine(changedLine)
	server.sendLine(formatResult(first.ID, `{"tools":[`+addTool+`]}`))
	server.respondWithTools(addToolWithString)
	server.expectLines(formatCall(1, "add", `{"n":"7"}`))
}

func TestUnlistedToolTriggersOneRefresh(t *testing.T) {
	client, server := startRelay(t)
	client.sendLine(formatCall(1, "hidden", `{"n":"1"}`))
	client.sendLine(formatCall(2, "hidden", `{"n":"2"}`))
	server.respondWithTools()
	server.expectLines(formatCall(1, "hidden", `{"n":"1"}`), formatCall(2, "hidden", `{"n":"2"}`))

	// A tool that was added without a notification is still found.
	client.sendLine(formatCall(3, "add", `{"n":"3"}`))
	server.respondWithTools(addTool)
	server.expectLines(formatCall(3, "add", `{"n":3}`))
}

func TestCallIsForwardedAfterListError(t *testing.T) {
	client, server := startRelay(t)
	client.sendLine(formatCall(1, "add", `{"n":"1"}`))
	server.sendLine(string(jsonrpc.WithID(jsonrpc.NewErrorMessage(-32601, "no"), server.expectMethod(jsonrpc.MethodListTools).ID).Raw))
	server.expectLines(formatCall(1, "add", `{"n":"1"}`))
	server.sendLine(changedLine)
	client.expectLines(changedLine)
}

func TestLateListServesLaterCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := startRelay(t)
		start := time.Now()
		client.sendLine(formatCall(1, "add", `{"n":"1"}`))
		client.sendLine(formatCall(2, "add", `{"n":"2"}`))
		list := server.expectMethod(jsonrpc.MethodListTools)
		server.expectLines(formatCall(1, "add", `{"n":"1"}`), formatCall(2, "add", `{"n":"2"}`))
		if waited := time.Since(start); waited != listWaitTimeout {
			t.Errorf("the calls waited %v", waited)
		}
		server.sendLine(formatResult(list.ID, `{"tools":[`+addTool+`]}`))
		synctest.Wait()
		client.sendLine(formatCall(3, "add", `{"n":"3"}`))
		server.expectLines(formatCall(3, "add", `{"n":3}`))
		server.sendLine(changedLine)
		client.expectLines(changedLine)
	})
}

func TestExpiredSchemaChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := startRelay(t)
		client.sendLine(listLine)
		server.respondTo(jsonrpc.MethodListTools, `{"ttlMs":5000,"tools":[`+addTool+`]}`)
		time.Sleep(4 * time.Second)
		client.sendLine(formatCall(1, "add", `{"n":"1"}`))
		server.expectLines(formatCall(1, "add", `{"n":1}`))

		time.Sleep(2 * time.Second)
		client.sendLine(formatCall(2, "add", `{"n":2}`))
		server.expectLines(formatCall(2, "add", `{"n":2}`))
		client.sendLine(formatCall(3, "add", `{"n":"007"}`))
		server.respondWithTools(addToolWithString)
		server.expectLines(formatCall(3, "add", `{"n":"007"}`))
	})
}

func TestCallsAreRecorded(t *testing.T) {
	var log bytes.Buffer
	p, server := newMockedProxy(t)
	p.opts.Recorder = telemetry.New(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})), nil, nil)
	client := serveStdio(t, p)
	primeToolCache(client, server, addTool)
	client.sendLine(formatCall(1, "add", `{"n":"1"}`))
	server.respondTo(jsonrpc.MethodCallTool, `{"isError":true}`)
	client.sendLine(formatCall(2, "add", `{}`))
	client.sendLine(formatCancellation(2))
	server.expectLines(formatCall(2, "add", `{}`), formatCancellation(2))
	assertContains(t, log.Bytes(), "tool=add outcome=backend_error", "repairs=[", "tool=add outcome=cancelled")
}

func FuzzRelayedLine(f *testing.F) {
	f.Add([]byte(formatCall(1, "add", `{"n":"1"}`)))
	f.Add([]byte(`[{"id":"\ud800","result":{"tools":[` + addTool + `,1]}},[]]`))
	f.Add([]byte(`{"a":1,"a":{"b":[}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		parsed := jsonrpc.ParseOrOpaque(line)
		for _, m := range parsed.SplitBatch() {
			c := (&cachedTool{inputSchema: newInputSchema("add", rawjson.LookupPath([]byte(addTool), "inputSchema"), readHints(nil))}).repairArguments(m.Arguments)
			if after := jsonrpc.ParseOrOpaque(c.buildOutbound(m).Raw); !bytes.Equal(after.ID, m.ID) || !bytes.Equal(after.Meta, m.Meta) || after.Name != m.Name {
				t.Errorf("%s became %s", m.Raw, after.Raw)
			}
		}
		if once := rawjson.ParseObject(line).EncodeJSON(); !bytes.Equal(rawjson.ParseObject(once).EncodeJSON(), once) {
			t.Errorf("%s does not round-trip", once)
		}
	})
}

// BenchmarkRelay measures one call and its response through a relay, without a process or a network.
func BenchmarkRelay(b *testing.B) {
	const rows = `{"name":"put","inputSchema":{"type":"object","properties":{"rows":{"type":"array","items":` +
		`{"type":"object","properties":{"n":{"type":"integer"},"text":{"type":"string"}}}}}}}`
	for _, n := range []string{`12345`, `"12345"`} {
		for _, count := range []int{1, 200, 2000} {
			row := `{"n":` + n + `,"text":"the quick brown fox jumps over a lazy dog"}`
			line := formatCall(1, "put", `{"rows":[`+strings.Repeat(row+",", count-1)+row+`]}`)
			b.Run(fmt.Sprintf("repaired=%t/rows=%d", n[0] == '"', count), func(b *testing.B) {
				client, server := startRelay(b)
				primeToolCache(client, server, rows)
				b.SetBytes(int64(len(line)))
				b.ReportAllocs()
				for b.Loop() {
					client.sendLine(line)
					<-server.received
					server.sendLine(`{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`)
					<-client.received
				}
			})
		}
	}
}
