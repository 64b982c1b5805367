//go:build e2e && clients

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// modelCall is a tool call that the mock model makes. The client declares the tool with a prefix.
type modelCall struct{ tool, arguments string }

// modelProtocol is the wire format of one model API.
type modelProtocol struct {
	// resultsPath is the gjson path of all tool results in a request.
	resultsPath string
	// formatCall returns the output item for the call at index, given the request with the tool declarations.
	formatCall func(request gjson.Result, call modelCall, index int) string
	// finalItem ends the conversation.
	finalItem string
	// formatEvents returns the data of the events that deliver one item.
	formatEvents func(item string) []string
}

var geminiProtocol = modelProtocol{
	resultsPath: "contents.#.parts|@flatten|#.functionResponse.response",
	formatCall: func(request gjson.Result, call modelCall, _ int) string {
		name := request.Get(`tools.0.functionDeclarations.#(name%"*_` + call.tool + `").name`).Str
		return fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, name, call.arguments)
	},
	finalItem: `{"text":"Finished."}`,
	formatEvents: func(item string) []string {
		return []string{`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[` + item + `]}}]}`}
	},
}

var responsesProtocol = modelProtocol{
	resultsPath: `input.#(type=="function_call_output")#.output`,
	formatCall: func(request gjson.Result, call modelCall, index int) string {
		return fmt.Sprintf(`{"type":"function_call","call_id":"c%d","namespace":%q,"name":%q,"arguments":%q}`,
			index, request.Get(`tools.#(name%"mcp__*").name`).Str, call.tool, call.arguments)
	},
	finalItem: `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Finished."}]}`,
	formatEvents: func(item string) []string {
		return []string{`{"type":"response.output_item.done","item":` + item + `}`, `{"type":"response.completed","response":{"id":"r"}}`}
	},
}

// mockModel makes a fixed sequence of calls. The number of results in a request selects the next one.
type mockModel struct {
	url string

	mu sync.Mutex
	// finalRequest has the results of all calls.
	finalRequest gjson.Result
}

func startMockModel(t *testing.T, protocol modelProtocol, calls []modelCall) *mockModel {
	t.Helper()
	model := &mockModel{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || strings.Contains(r.URL.Path, "countTokens") {
			http.NotFound(w, r)
			return
		}
		request, item := gjson.ParseBytes(body), protocol.finalItem
		if index := len(request.Get(protocol.resultsPath).Array()); index < len(calls) {
			item = protocol.formatCall(request, calls[index], index)
		} else {
			model.mu.Lock()
			model.finalRequest = request
			model.mu.Unlock()
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range protocol.formatEvents(item) {
			fmt.Fprintf(w, "data: %s\n\n", event)
		}
	}))
	t.Cleanup(server.Close)
	model.url = server.URL
	return model
}

func (m *mockModel) getFinalRequest() gjson.Result {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.finalRequest
}
