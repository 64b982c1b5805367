//go:build e2e

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// inspectorOutput is the Inspector's JSON output for tools/list or tools/call.
type inspectorOutput struct {
	Result struct {
		Tools   []struct{ Name string }
		Content []struct{ Text string }
	}
}

func TestInspector(t *testing.T) {
	api := startEchoAPI(t, "")
	address := allocateAddress(t)
	server := newGatewayCommand(t, "--spec", api.spec, "--listen", address, "--legacy-sse")
	server.Env = append(server.Env, "GATEWAY_ACCESS_TOKENS=inspector-token")
	startServer(t, server, address)

	const authorization = "Authorization: Bearer inspector-token"
	targets := map[string][]string{
		"stdio": {getGatewayPath(t), "-e", "GATEWAY_SPEC=" + api.spec},
		"http":  {"http://" + address + "/mcp", "--header", authorization},
		"sse":   {"http://" + address + "/sse", "--header", authorization},
	}
	for _, name := range []string{"stdio/legacy", "stdio/modern", "http/legacy", "http/modern", "sse/legacy"} {
		t.Run(name, func(t *testing.T) {
			transport, protocolVersion, _ := strings.Cut(name, "/")
			inspect := func(args ...string) (printed inspectorOutput) {
				args = slices.Concat([]string{"--cli"}, targets[transport], []string{"--protocol-era", protocolVersion, "--format", "json"}, args)
				text := runCommand(t, newCommand(t, "mcp-inspector", args...))
				if err := json.Unmarshal([]byte(text), &printed); err != nil {
					t.Fatalf("%v: %s", err, text)
				}
				return printed
			}
			// --strict fails on a schema that some client could not use.
			if tools := inspect("--method", "tools/list", "--strict").Result.Tools; len(tools) != 2 {
				t.Errorf("received the tools %v, expected read and write", tools)
			}
			content := inspect("--method", "tools/call", "--tool-name", "write", "--tool-args-json", `{"id":"`+name+`","count":"7"}`).Result.Content
			if expected := `{"id":"` + name + `","count":7}`; len(content) == 0 || content[0].Text != expected {
				t.Errorf("received %v, expected %s", content, expected)
			}
		})
	}
}
