package gateway_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const (
	geminiClientName = "gemini-cli-mcp-client"
	repeatSpec       = `{"openapi":"3.1.0","info":{"title":"Repeat","version":"1"},"paths":{"/":{"get":{"operationId":"repeat","parameters":[
		{"name":"type","in":"query","schema":{"type":"string"}},{"name":"count","in":"query","schema":{"type":"integer"}}]}}}}`
)

// openRepeatGateway serves one tool, whose response is a fixed body of the media type in its argument.
func openRepeatGateway(t *testing.T, opts *gateway.Options) *gateway.Gateway {
	bodies := map[string]string{
		"application/json": "[\n" + strings.Repeat("1,\n", 3000) + "1]",
		"text/plain":       strings.Repeat("0123456789\n", 3500),
		"application/zip":  "PK\x03\x04" + strings.Repeat("\x00", 100_000),
		"audio/wav":        "RIFF\x00\x00\x00\x00WAVE",
	}
	backendURL := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.FormValue("type"))
		_, _ = io.WriteString(w, bodies[r.FormValue("type")])
	})
	return openGateway(t, opts, gateway.API{SpecData: []byte(repeatSpec), BaseURL: backendURL})
}

// connectNamedClient sends consecutive HTTP requests to different replicas, which share no state.
func connectNamedClient(t *testing.T, name, protocolVersion string, opts *gateway.Options) *mcp.ClientSession {
	t.Helper()
	replicas := []*gateway.Gateway{openRepeatGateway(t, opts), openRepeatGateway(t, opts)}
	var requestCount atomic.Int32
	endpoint := startServer(t, func(w http.ResponseWriter, r *http.Request) { replicas[requestCount.Add(1)%2].ServeHTTP(w, r) })
	session, err := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1/2 é"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: endpoint, DisableStandaloneSSE: true}, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func callRepeatTool(t *testing.T, session *mcp.ClientSession, mediaType string) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "repeat", Arguments: map[string]string{"type": mediaType}})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestClientNameSelectsTheProfileOverStatelessHTTP(t *testing.T) {
	for _, version := range []string{"2025-03-26", "2025-11-25", "2026-07-28"} {
		for _, test := range []struct {
			clientName, forced string
			isGemini           bool
		}{{geminiClientName, "", true}, {"claude-ai", "", false}, {"other", "", false}, {"other", "gemini-cli", true}, {geminiClientName, "default", false}} {
			session := connectNamedClient(t, test.clientName, version, &gateway.Options{Client: test.forced})
			list, err := session.ListTools(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			schema, _ := json.Marshal(list.Tools[0].InputSchema)
			structured := callRepeatTool(t, session, "application/json").StructuredContent
			if strings.Contains(string(schema), "anyOf") != test.isGemini || (structured != nil) != test.isGemini {
				t.Errorf("%+v under %s: the schema is %s and the structured content %v", test, version, schema, structured)
			}
		}
	}
}

func TestResultFitsTheClientLimits(t *testing.T) {
	for _, test := range []struct {
		clientName, mediaType         string
		configuredBytes, expectedSize int
	}{
		{"other", "text/plain", 0, 38_500},
		{"qwen-cli-mcp-client-shop", "text/plain", 0, 23_991},
		{"qwen-cli-mcp-client-shop", "text/plain", 50_000, 38_500},
		{"opencode", "text/plain", 0, 1_950 * 11},
		{"opencode", "application/json", 0, 6_003},
	} {
		session := connectNamedClient(t, test.clientName, "2025-11-25", &gateway.Options{MaxResultBytes: test.configuredBytes})
		if actual := len(callRepeatTool(t, session, test.mediaType).Content[0].(*mcp.TextContent).Text); actual != test.expectedSize {
			t.Errorf("%+v: the body has %d bytes", test, actual)
		}
	}
}

func TestLargeBinaryIsWithheldFromAClientThatCannotShowIt(t *testing.T) {
	for clientName, expected := range map[string]bool{"other": true, "ai-sdk-mcp-client": false} {
		content := callRepeatTool(t, connectNamedClient(t, clientName, "2025-11-25", nil), "application/zip").Content[0]
		if _, isResource := content.(*mcp.EmbeddedResource); isResource != expected {
			t.Errorf("%s receives a %T", clientName, content)
		}
	}
}

func TestAudioBlockNeedsAProtocolVersionThatHasIt(t *testing.T) {
	for version, expected := range map[string]bool{"2024-11-05": false, "2025-03-26": true} {
		content := callRepeatTool(t, connectNamedClient(t, "other", version, nil), "audio/wav").Content[0]
		if _, isAudio := content.(*mcp.AudioContent); isAudio != expected {
			t.Errorf("under %s the block is a %T", version, content)
		}
	}
}

func TestUnknownClientOptionIsRejected(t *testing.T) {
	err := (&gateway.Options{Client: "gemni"}).Validate()
	if err == nil {
		t.Fatal("expected an error")
	}
	assertContains(t, err.Error(), `"gemni"`, "gemini-cli")
}
