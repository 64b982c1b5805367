//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const everythingServer = "mcp-server-everything"

// quotedCalls are calls to server-everything whose arguments have the wrong JSON type.
var quotedCalls = []struct{ tool, arguments, expected string }{
	{"get-sum", `{"a":"2","b":"40"}`, "is 42"},
	{"get-annotated-message", `{"messageType":"success","includeImage":"false"}`, "completed successfully"},
	{"echo", `{"message":7}`, "Echo: 7"},
}

func assertQuotedCallsSucceed(t *testing.T, session *mcp.ClientSession) {
	t.Helper()
	for _, call := range quotedCalls {
		if actual := requireToolSuccess(t, session, call.tool, call.arguments); !strings.Contains(actual, call.expected) {
			t.Errorf("%s: received %q, expected %q", call.tool, actual, call.expected)
		}
	}
}

func listTools(t *testing.T, session *mcp.ClientSession) []*mcp.Tool {
	t.Helper()
	list, err := session.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) == 0 {
		t.Fatalf("no tools: %v", err)
	}
	return list.Tools
}

func TestWrapRepairsArgumentsThatUpstreamRejects(t *testing.T) {
	direct := connectStdio(t, newCommand(t, everythingServer), initializeProtocolVersion)
	wrapped := connectStdio(t, newGatewayCommand(t, "wrap", "--", findExecutable(t, everythingServer)), initializeProtocolVersion)
	for _, call := range quotedCalls {
		if text, isError := callTool(t, direct, call.tool, call.arguments); !isError {
			t.Errorf("the unwrapped server accepts %s: %s", call.arguments, text)
		}
	}
	// The client has not listed the tools yet.
	assertQuotedCallsSucceed(t, wrapped)
	if diff := cmp.Diff(listTools(t, direct), listTools(t, wrapped)); diff != "" {
		t.Errorf("the tool lists differ (-direct +wrapped):\n%s", diff)
	}

	const unrepairable = `{"a":"two","b":"40"}`
	expected, _ := callTool(t, direct, "get-sum", unrepairable)
	if actual, isError := callTool(t, wrapped, "get-sum", unrepairable); actual != expected || !isError {
		t.Errorf("received %q, expected the upstream error %q", actual, expected)
	}
}

// assertProgressNotifications calls the long-running tool with quoted arguments, and expects one notification per step.
func assertProgressNotifications(t *testing.T, session *mcp.ClientSession, progress <-chan *mcp.ProgressNotificationParams, steps int) {
	params := &mcp.CallToolParams{Name: "trigger-long-running-operation", Arguments: json.RawMessage(fmt.Sprintf(`{"duration":"0.3","steps":"%d"}`, steps))}
	params.SetProgressToken("same")
	ctx, cancel := context.WithTimeout(t.Context(), testTimeout)
	defer cancel()
	if result, err := session.CallTool(ctx, params); err != nil || result.IsError {
		t.Errorf("received %v, %v", result, err)
		return
	}
	for range steps {
		select {
		case step := <-progress:
			if step.ProgressToken != "same" || step.Total != float64(steps) {
				t.Errorf("a call of %d steps received %+v", steps, step)
			}
		case <-ctx.Done():
			t.Error("a step was not reported")
		}
	}
}

func newProgressOptions() (*mcp.ClientOptions, <-chan *mcp.ProgressNotificationParams) {
	progress := make(chan *mcp.ProgressNotificationParams, 100)
	return &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params },
	}, progress
}

// startEverythingServer starts the server in HTTP mode. It has no host option, so a preload script binds it to
// loopback.
func startEverythingServer(t *testing.T, address string) *serverProcess {
	t.Helper()
	const loopbackOnly = `const server = require("net").Server.prototype, listen = server.listen;
server.listen = function (port, ...rest) { return listen.call(this, Number(port), "127.0.0.1", ...rest) };`
	preload := filepath.Join(t.TempDir(), "loopback.cjs")
	if err := os.WriteFile(preload, []byte(loopbackOnly), 0o600); err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(address)
	cmd := newCommand(t, everythingServer, "streamableHttp")
	cmd.Env = append(cmd.Env, "PORT="+port, "NODE_OPTIONS=--require "+strconv.Quote(preload))
	return startServer(t, cmd, address)
}

func TestWrapReconnectsAfterUpstreamRestart(t *testing.T) {
	address := allocateAddress(t)
	first := startEverythingServer(t, address)
	session := connectStdio(t, newGatewayCommand(t, "wrap", "--url", "http://"+address+"/mcp"), initializeProtocolVersion)
	assertQuotedCallsSucceed(t, session)
	first.stopAndWait()
	startEverythingServer(t, address)
	assertQuotedCallsSucceed(t, session)
}

func TestWrapForwardsOtherMethods(t *testing.T) {
	opts, progress := newProgressOptions()
	opts.ElicitationHandler = func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	address := allocateAddress(t)
	startEverythingServer(t, address)
	for name, args := range map[string][]string{
		"command": {"wrap", "--", findExecutable(t, everythingServer)},
		"url":     {"wrap", "--url", "http://" + address + "/mcp"},
	} {
		t.Run(name, func(t *testing.T) {
			session := connectSession(t, &mcp.CommandTransport{Command: newGatewayCommand(t, args...)}, initializeProtocolVersion, opts)
			assertQuotedCallsSucceed(t, session)
			assertProgressNotifications(t, session, progress, 3)
			if prompt, err := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "simple-prompt"}); err != nil || len(prompt.Messages) == 0 {
				t.Errorf("prompt: %v", err)
			}
			if read, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "demo://resource/dynamic/text/1"}); err != nil || len(read.Contents) == 0 {
				t.Errorf("resource: %v", err)
			}
			if actual := requireToolSuccess(t, session, "trigger-elicitation-request", `{}`); !strings.Contains(actual, "declined") {
				t.Errorf("elicitation: %s", actual)
			}
		})
	}
}

type bearerTransport string

func (token bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestWrapMultiplexesCallersOfBothProtocolVersions(t *testing.T) {
	const token = "caller-token-0123456789abcdef"
	address := allocateAddress(t)
	endpoint, client := "http://"+address+"/mcp", &http.Client{Transport: bearerTransport(token)}
	wrap := newGatewayCommand(t, "wrap", "--listen", address, "--", findExecutable(t, everythingServer))
	wrap.Env = append(wrap.Env, "GATEWAY_ACCESS_TOKENS="+token)
	startServer(t, wrap, address)

	var callers sync.WaitGroup
	for i := range 6 {
		opts, progress := newProgressOptions()
		session := connectSession(t, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, protocolVersions[i%2], opts)
		assertQuotedCallsSucceed(t, session)
		callers.Go(func() { assertProgressNotifications(t, session, progress, i+2) })
	}
	callers.Wait()

	chained := newGatewayCommand(t, "wrap", "--url", endpoint, "--header", "Authorization: Bearer ${TOKEN}")
	chained.Env = append(chained.Env, "TOKEN="+token)
	assertQuotedCallsSucceed(t, connectStdio(t, chained, discoverProtocolVersion))

	response, err := client.Get("http://" + address + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if metrics, _ := io.ReadAll(response.Body); !strings.Contains(string(metrics), "gateway_repairs_total") {
		t.Errorf("no repairs were counted:\n%s", metrics)
	}
}
