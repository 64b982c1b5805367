package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const bigID = "9007199254740993"

type orderArguments struct {
	ID   int64 `json:"id"`
	Rush bool  `json:"rush,omitempty"`
}

var formatOrder = mcp.NewTypedToolHandler(func(_ context.Context, r mcp.CallToolRequest, order orderArguments) (*mcp.CallToolResult, error) {
	return mcp.NewToolResultText(fmt.Sprintf("order %d, rush %v", order.ID, r.GetArguments()["rush"])), nil
})

func newOrderTool(name string, opts ...mcp.ToolOption) mcp.Tool {
	return mcp.NewTool(name, append(opts, mcp.WithInteger("id", mcp.Required()), mcp.WithBoolean("rush"))...)
}

// handleCall returns the response to a tools/call as JSON. more holds additional properties of params.
func handleCall(ctx context.Context, s *server.MCPServer, tool, arguments, more string) string {
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s%s}}`, tool, arguments, more)
	response, _ := json.Marshal(s.HandleMessage(ctx, []byte(message)))
	return string(response)
}

func assertResponseContains(t *testing.T, response string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(response, part) {
			t.Errorf("%s\ndoes not contain %s", response, part)
		}
	}
}

func TestCoercionReachesEveryKindOfTool(t *testing.T) {
	s := server.NewMCPServer("shop", "1", server.WithInputSchemaValidation())
	s.AddTool(newOrderTool("before"), formatOrder)
	gateway.AddCoercion(s, nil)
	s.AddTool(newOrderTool("after"), formatOrder)
	s.AddTool(mcp.NewTool("typed", mcp.WithInputSchema[orderArguments]()), formatOrder)
	s.AddTool(mcp.NewToolWithRawSchema("raw", "", []byte(
		`{"type":"object","properties":{"id":{"$ref":"#/definitions/id"},"rush":{"type":"boolean"}},"definitions":{"id":{"type":"integer"}}}`)), formatOrder)

	for _, tool := range []string{"before", "after", "typed", "raw"} {
		for _, arguments := range []string{
			`{"id":"` + bigID + `","rush":"false"}`,
			`{"id":` + bigID + `,"rush":"no"}`,
			`"{\"id\":` + bigID + `,\"rush\":false}"`,
		} {
			assertResponseContains(t, handleCall(t.Context(), s, tool, arguments, ""), "order "+bigID+", rush false", "gateway/repairs")
		}
		if actual := handleCall(t.Context(), s, tool, `{"id":1}`, ""); strings.Contains(actual, "gateway/") {
			t.Errorf("a valid call reports repairs: %s", actual)
		}
	}
	assertResponseContains(t, handleCall(t.Context(), s, "unknown", `{}`, ""), "not found")
}

func TestCoercionFollowsAReplacedTool(t *testing.T) {
	s := server.NewMCPServer("shop", "1")
	gateway.AddCoercion(s, nil)
	show := func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(fmt.Sprintf("%T %[1]v", r.GetArguments()["id"])), nil
	}
	for _, tt := range []struct {
		tool     mcp.Tool
		expected string
	}{
		{newOrderTool("order"), "float64 7"},
		{mcp.NewTool("order", mcp.WithString("id")), "string 007"},
		{mcp.NewToolWithRawSchema("order", "", []byte(`{"properties":{"id":{"type":"integer"}}}`)), "float64 7"},
		{mcp.NewToolWithRawSchema("order", "", []byte(`{"properties":`)), "string 007"},
	} {
		s.AddTool(tt.tool, show)
		assertResponseContains(t, handleCall(t.Context(), s, "order", `{"id":"007"}`, ""), tt.expected)
	}
}

func TestCoercionUsesTheSessionsOwnTool(t *testing.T) {
	s := server.NewMCPServer("shop", "1")
	s.AddTool(mcp.NewTool("order", mcp.WithString("id")), formatOrder)
	gateway.AddCoercion(s, nil)
	endpoint := httptest.NewServer(server.NewStreamableHTTPServer(s, server.WithStateful(true)))
	defer endpoint.Close()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&sdk.StreamableClientTransport{Endpoint: endpoint.URL}, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if err := s.AddSessionTool(session.ID(), newOrderTool("order"), formatOrder); err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "order", Arguments: map[string]string{"id": bigID}})
	if err != nil {
		t.Fatal(err)
	}
	assertResponseContains(t, result.Content[0].(*sdk.TextContent).Text, "order "+bigID)
}

func TestCoercionRepairsTasks(t *testing.T) {
	s := server.NewMCPServer("shop", "1", server.WithTaskCapabilities(true, true, true), server.WithPaginationLimit(1))
	gateway.AddCoercion(s, nil)
	actual := make(chan string, 1)
	s.AddTool(newOrderTool("either", mcp.WithTaskSupport(mcp.TaskSupportOptional)), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		actual <- string(r.Params.RawArguments)
		return mcp.NewToolResultText("done"), nil
	})
	s.AddTaskTool(newOrderTool("only", mcp.WithTaskSupport(mcp.TaskSupportRequired)), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CreateTaskResult, error) {
		actual <- string(r.Params.RawArguments)
		return &mcp.CreateTaskResult{}, nil
	})
	for _, tool := range []string{"either", "only"} {
		if response := handleCall(t.Context(), s, tool, `{"id":"`+bigID+`"}`, `,"task":{}`); !strings.Contains(response, "taskId") {
			t.Fatal(response)
		}
		assertResponseContains(t, <-actual, `{"id":`+bigID+`}`)
	}
}

func TestCoercionRejectsUnrepairableArguments(t *testing.T) {
	schema, _ := json.Marshal(newOrderTool("order").InputSchema)
	compiled, _ := coerce.Compile(schema, nil)
	const arguments = `{"id":"many","rush":"yes"}`
	_, problem := compiled.RepairArguments([]byte(arguments))
	rejection, _ := json.Marshal(problem.Error())
	deny := server.WithToolHandlerMiddleware(func(server.ToolHandlerFunc) server.ToolHandlerFunc {
		return func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultError("denied"), nil
		}
	})
	for name, tt := range map[string]struct {
		server   []server.ServerOption
		lenient  bool
		expected string
	}{
		"plain":           {expected: string(rejection)},
		"with validation": {server: []server.ServerOption{server.WithInputSchemaValidation()}, expected: string(rejection)},
		"denied first":    {server: []server.ServerOption{deny}, expected: `"denied"`},
		"lenient":         {lenient: true, expected: "got many yes"},
	} {
		t.Run(name, func(t *testing.T) {
			s := server.NewMCPServer("shop", "1", tt.server...)
			s.AddTool(newOrderTool("order"), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return mcp.NewToolResultText(fmt.Sprint("got ", r.GetArguments()["id"], " ", r.GetArguments()["rush"])), nil
			})
			gateway.AddCoercion(s, &gateway.CoercionOptions{Lenient: tt.lenient})
			assertResponseContains(t, handleCall(t.Context(), s, "order", arguments, ""), tt.expected)
		})
	}
}

func TestCoercionPreservesHooksAndSharedResults(t *testing.T) {
	var events []string
	hooks := &server.Hooks{}
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, r *mcp.CallToolRequest) {
		params, _ := json.Marshal(r)
		events = append(events, string(params))
	})
	shared := mcp.NewToolResultText("done")
	shared.Meta = &mcp.Meta{AdditionalFields: map[string]any{"own": 1}}
	with, without := server.NewMCPServer("a", "1", server.WithHooks(hooks)), server.NewMCPServer("b", "1", server.WithHooks(hooks))
	for _, s := range []*server.MCPServer{with, without} {
		tool := newOrderTool("order", mcp.WithReadOnlyHintAnnotation(true))
		s.AddTool(tool, func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) { return shared, nil })
	}
	gateway.AddCoercion(with, &gateway.CoercionOptions{OnRepair: func(_ context.Context, tool string, repairs []coerce.Repair) {
		events = append(events, fmt.Sprint(tool, " ", len(repairs)))
	}})

	// Omitting a field changes the meaning, so a second block reports it.
	response := handleCall(t.Context(), with, "order", `{"id":"1","rush":""}`, "")
	assertResponseContains(t, response, `"own":1`, `"gateway/repairCount":2`, `"text":"done"},{"type":"text"`)
	handleCall(t.Context(), without, "order", `{"id":"1"}`, "")
	expected := `order 2
{"method":"tools/call","params":{"name":"order","arguments":{"id":1}}}
{"method":"tools/call","params":{"name":"order","arguments":{"id":"1"}}}`
	if actual := strings.Join(events, "\n"); actual != expected {
		t.Errorf("got\n%s\nexpected\n%s", actual, expected)
	}
	if len(shared.Content) != 1 || len(shared.Meta.AdditionalFields) != 1 {
		t.Errorf("the handler's result was changed: %+v", shared)
	}
}

func ExampleAddCoercion() {
	s := server.NewMCPServer("shop", "1.0.0")
	s.AddTool(mcp.NewTool("double", mcp.WithInteger("n")), func(_ context.Context, r mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var arguments struct{ N int64 }
		if err := r.BindArguments(&arguments); err != nil {
			return nil, err
		}
		fmt.Println(2 * arguments.N)
		return mcp.NewToolResultText("done"), nil
	})
	gateway.AddCoercion(s, nil)

	s.HandleMessage(context.Background(),
		[]byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"double","arguments":{"n":"9007199254740993"}}}`))
	// Output: 18014398509481986
}

// BenchmarkAddCoercion compares a call to a bare mcp-go server with valid and quoted calls through the middleware.
func BenchmarkAddCoercion(b *testing.B) {
	for _, count := range []int{1, 1000, 10_000} {
		for _, tt := range []struct{ name, item string }{{"bare", "12345"}, {"valid", "12345"}, {"quoted", `"12345"`}} {
			b.Run(fmt.Sprintf("items=%d/%s", count, tt.name), func(b *testing.B) {
				s := server.NewMCPServer("shop", "1")
				s.AddTool(mcp.NewTool("sum", mcp.WithArray("ids", mcp.WithNumberItems())), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
					return mcp.NewToolResultText("done"), nil
				})
				if tt.name != "bare" {
					gateway.AddCoercion(s, nil)
				}
				arguments := `{"ids":[` + strings.Repeat(tt.item+",", count-1) + tt.item + `]}`
				b.ReportAllocs()
				for b.Loop() {
					handleCall(b.Context(), s, "sum", arguments, "")
				}
			})
		}
	}
}
