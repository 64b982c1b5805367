//go:build e2e && clients

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const stockSpec = `
openapi: 3.1.0
info: {title: Stock, version: "1"}
paths:
  /items:
    post:
      operationId: add_item
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                count: {type: integer, maximum: 750}
                price: {type: number, multipleOf: 0.01}
                expires: {type: [string, "null"], format: date}
                sizes: {type: array, items: {type: integer}}
`

// stockKey has the characters that clients expand.
const stockKey = "a$$b-$HOME"

// stockCases pair arguments with a substring of the result. The backend responds with the array [KEY, BODY].
var stockCases = []struct{ arguments, expected string }{
	{`{"count":"12"}`, `["` + stockKey + `",{"count":12}]`},
	{`{"price":19.99}`, `{"price":19.99}`},
	{`{"expires":null}`, `{"expires":null}`},
	{`{"expires":"June 2, 2031"}`, `{"expires":"2031-06-02"}`},
	{`{"sizes":"[38, 40]"}`, `{"sizes":[38,`},
	{`{"sizes":["42"]}`, `{"sizes":[42]}`},
	{`{"count":751}`, "750"},
}

// realClient describes how to run one client without interaction.
type realClient struct {
	name     string
	protocol modelProtocol
	command  []string
	// configPath is relative to the home directory. config is its content, and env has more variables. In both, MODEL_URL
	// and PROJECT are replaced.
	configPath, config string
	env                []string
}

var realClients = []realClient{{
	name: "gemini-cli", protocol: geminiProtocol,
	command:    []string{"gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", "Add the items."},
	configPath: ".gemini/settings.json",
	config: `{"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
		"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}, "tools": {"useRipgrep": false}}`,
	env: []string{"GEMINI_API_KEY=unused", "GOOGLE_GEMINI_BASE_URL=MODEL_URL", "GEMINI_CLI_NO_RELAUNCH=true", "METADATA_SERVER_DETECTION=none"},
}, {
	name: "codex", protocol: responsesProtocol,
	command:    []string{"codex", "exec", "--skip-git-repo-check", "-c", `mcp_servers.stock.default_tools_approval_mode="approve"`, "Add the items."},
	configPath: ".codex/config.toml",
	config: `model = "scripted"
model_provider = "loopback"
model_providers.loopback = {name = "loopback", base_url = "MODEL_URL", wire_api = "responses"}
projects."PROJECT".trust_level = "trusted"
check_for_update_on_startup = false
analytics.enabled = false
features = {plugins = false, apps = false}
`,
}}

func TestRealClientCompletesRepairedCalls(t *testing.T) {
	requireOnlyLoopback(t)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, "[%q,%s]", r.Header.Get("X-Api-Key"), body)
	}))
	t.Cleanup(backend.Close)
	var calls []modelCall
	for _, test := range stockCases {
		calls = append(calls, modelCall{"add_item", test.arguments})
	}
	for _, client := range realClients {
		for _, scope := range []string{"user", "project"} {
			t.Run(client.name+"/"+scope, func(t *testing.T) {
				model := startMockModel(t, client.protocol, calls)
				client.installAndRun(t, model.url, "--scope", scope, "--spec", writeTempFile(t, "$HOME stock.yaml", stockSpec),
					"--base-url", backend.URL, "--header", "X-Api-Key: ${STOCK_KEY}")
				assertModelInput(t, model, client.protocol)
			})
		}
	}
}

func requireOnlyLoopback(t *testing.T) {
	t.Helper()
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, device := range interfaces {
		if device.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			t.Fatalf("the interface %s is up; run this test with make clients", device.Name)
		}
	}
}

// installAndRun installs the gateway into a temporary home or project directory, and runs the client there to its end.
func (c realClient) installAndRun(t *testing.T, modelURL string, installFlags ...string) {
	t.Helper()
	home, project := t.TempDir(), t.TempDir()
	placeholders := strings.NewReplacer("MODEL_URL", modelURL, "PROJECT", project)
	configPath := filepath.Join(home, c.configPath)
	if err := os.MkdirAll(filepath.Dir(configPath), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(configPath, []byte(placeholders.Replace(c.config)), 0o600); err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "STOCK_KEY=" + stockKey}
	for _, variable := range c.env {
		env = append(env, placeholders.Replace(variable))
	}
	install := newGatewayCommand(t, append([]string{"install", c.name}, installFlags...)...)
	for _, cmd := range []*exec.Cmd{install, newCommand(t, c.command[0], c.command[1:]...)} {
		cmd.Dir, cmd.Env = project, env
		runCommand(t, cmd)
	}
}

func assertModelInput(t *testing.T, model *mockModel, protocol modelProtocol) {
	t.Helper()
	request := model.getFinalRequest()
	if !strings.Contains(request.Get("tools").Raw, "maximum: 750") {
		t.Errorf("the tool declarations lack the maximum of count")
	}
	results := request.Get(protocol.resultsPath).Array()
	if len(results) != len(stockCases) {
		t.Fatalf("the model received %d results, expected %d", len(results), len(stockCases))
	}
	for i, test := range stockCases {
		if actual := strings.ReplaceAll(results[i].Raw, `\`, ""); !strings.Contains(actual, test.expected) {
			t.Errorf("the result for %s is %s, expected it to contain %s", test.arguments, actual, test.expected)
		}
	}
}
