package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/install"
)

const shopSpec = `{"openapi": "3.1.0", "info": {"title": "Shop API", "version": "1"}, "servers": [{"url": "/v1"}],
	"security": [{"bearer": []}], "components": {"securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
	"paths": {"/items": {"post": {"operationId": "add_item"}, "get": {"operationId": "list_items", "parameters": [
		{"name": "limit", "in": "query", "schema": {"type": "integer"}},
		{"name": "note", "in": "query", "schema": {"type": "string"}},
		{"name": "shop_key", "in": "query", "schema": {"type": "string"}}]}}}}`

// installFixture is a temporary home and project directory, and a backend that echoes requests.
type installFixture struct {
	*testing.T
	home, project, backend string
}

func newInstallFixture(t *testing.T) installFixture {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/openapi.json" {
			_, _ = io.WriteString(w, shopSpec)
			return
		}
		if r.URL.Path == "/token" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token": "issued"}`)
			return
		}
		fmt.Fprintln(w, r.URL, r.Header.Get("Authorization"), r.Header.Get("X-Tenant"), r.Header.Get("X-Region"))
	}))
	t.Cleanup(backend.Close)
	d := installFixture{t, t.TempDir(), t.TempDir(), backend.URL}
	d.writeFile("api.json", shopSpec)
	return d
}

func (d installFixture) writeFile(name, content string) {
	writeFileWithParents(d.T, filepath.Join(d.project, name), content)
}

// noExitDelay disables the race detector's one-second sleep at the exit of each child process.
const noExitDelay = "GORACE=atexit_sleep_ms=0"

// runGateway runs the command in the project, with only the given variables, and returns its stdout.
func (d installFixture) runGateway(env []string, args ...string) []byte {
	d.Helper()
	cmd := exec.CommandContext(d.Context(), "gateway", args...)
	cmd.Dir, cmd.Stderr = d.project, d.Output()
	cmd.Env = append([]string{"HOME=" + d.home, "USERPROFILE=" + d.home, noExitDelay}, env...)
	stdout, err := cmd.Output()
	if err != nil {
		d.Fatalf("%s: %v", cmd, err)
	}
	return stdout
}

// clientEntry is a server in any client's config.
type clientEntry struct {
	Command string
	Args    []string
	Env     map[string]string
	EnvVars []string `toml:"env_vars"`
}

// runInstall returns the entry that the command wrote, and the text of its file.
func (d installFixture) runInstall(env []string, args ...string) (clientEntry, string) {
	d.Helper()
	var report install.Report
	if err := json.Unmarshal(d.runGateway(env, append([]string{"install", "--json"}, args...)...), &report); err != nil {
		d.Fatal(err)
	}
	text, err := os.ReadFile(report.File)
	if err != nil {
		d.Fatal(err)
	}
	var config struct {
		Servers map[string]clientEntry
		MCP     map[string]struct {
			Command     []string
			Environment map[string]string
		}
		MCPServers map[string]clientEntry `toml:"mcp_servers"`
	}
	unmarshal := map[string]func([]byte, any) error{".json": json.Unmarshal, ".toml": toml.Unmarshal}[filepath.Ext(report.File)]
	if err := unmarshal(text, &config); err != nil {
		d.Fatal(err)
	}
	if entry, isOpencode := config.MCP[report.Name]; isOpencode {
		return clientEntry{Command: entry.Command[0], Args: entry.Command[1:], Env: entry.Environment}, string(text)
	}
	if args[0] == "vscode" {
		return config.Servers[report.Name], string(text)
	}
	return config.MCPServers[report.Name], string(text)
}

// resolveVariables resolves an entry's variables in the way that the client does, from the client's environment.
func (e clientEntry) resolveVariables(client string, environment map[string]string) clientEntry {
	syntax := map[string]string{
		"claude-code": `\$\{(\w+)(?::-)?\}`, "cursor": `\$\{env:(\w+)\}`, "vscode": `\$\{env:(\w+)\}`, "gemini-cli": `\$\{?(\w+)\}?`,
		"qwen-code": `\$\{?(\w+)\}?`, "opencode": `\{env:(\w+)\}`,
	}[client]
	resolve := func(value string) string {
		if syntax == "" {
			return value
		}
		reference := regexp.MustCompile(syntax)
		return reference.ReplaceAllStringFunc(value, func(found string) string { return environment[reference.FindStringSubmatch(found)[1]] })
	}
	for i, arg := range e.Args {
		e.Args[i] = resolve(arg)
	}
	resolved := map[string]string{}
	if client == "opencode" || client == "qwen-code" {
		maps.Copy(resolved, environment)
	}
	for name, value := range e.Env {
		resolved[name] = resolve(value)
	}
	for _, name := range e.EnvVars {
		resolved[name] = environment[name]
	}
	e.Env = resolved
	return e
}

// assertToolCall starts an entry in the root directory with only its own variables, and calls its single tool.
func (d installFixture) assertToolCall(entry clientEntry, tool, expectedResponse string) {
	d.Helper()
	cmd := exec.Command(entry.Command, entry.Args...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{noExitDelay}, d.Output()
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(d.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		d.Fatalf("starting %+v: %v", entry, err)
	}
	defer session.Close()
	list, err := session.ListTools(d.Context(), nil)
	if err != nil || len(list.Tools) != 1 {
		d.Fatalf("expected one tool from %+v, actual %+v, %v", entry, list, err)
	}
	result, err := session.CallTool(d.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]string{"limit": "5"}})
	if err != nil {
		d.Fatal(err)
	}
	if actual := strings.TrimSpace(result.Content[0].(*mcp.TextContent).Text); actual != expectedResponse {
		d.Errorf("the backend saw %q, expected %q", actual, expectedResponse)
	}
}

func TestInstalledEntryCompletesACall(t *testing.T) {
	const expectedResponse = "/v1/items?limit=5&shop_key=s3cret4 Bearer s3cret1 s3cret2 eu-s3cret3"
	clientEnvironment := map[string]string{
		"GATEWAY_TOKEN": "s3cret1", "GATEWAY_HEADER_X_TENANT": "s3cret2", "ZONE": "s3cret3", "GATEWAY_SET_SHOP_KEY": "s3cret4",
	}
	for _, client := range install.ListClientNames() {
		for _, scope := range []string{"user", "project"} {
			if client == "claude-desktop" && scope == "project" {
				continue
			}
			t.Run(client+"/"+scope, func(t *testing.T) {
				t.Parallel()
				d := newInstallFixture(t)
				entry, text := d.runInstall(
					[]string{"GATEWAY_TOKEN=s3cret1", "ZONE=s3cret3", "GATEWAY_READ_ONLY=true", "GATEWAY_BASE_URL=" + d.backend},
					client, "--scope", scope, "--spec", "api.json", "--files-dir", ".", "--set", "shop_key=s3cret4",
					"--header", "X-Tenant: s3cret2", "--header", "X-Region: eu-${ZONE}")
				if args := strings.Join(entry.Args, " "); strings.Contains(args, "s3cret") || strings.Contains(args, "${") {
					t.Errorf("a secret is, or would be, on the command line: %s", args)
				}
				if scope == "user" {
					d.assertToolCall(entry.resolveVariables(client, nil), "list_items", expectedResponse)
					return
				}
				if strings.Contains(text, "s3cret") {
					t.Errorf("a secret is in the project's file:\n%s", text)
				}
				d.assertToolCall(entry.resolveVariables(client, clientEnvironment), "list_items", expectedResponse)
			})
		}
	}
}

func TestInstalledValuesAreNotExpanded(t *testing.T) {
	const expectedResponse = "/v1/items?limit=5&note=a%0D%0A%24b&shop_key=%24%7BHOME%7D Bearer pa$word %A% [dollar]"
	for _, client := range install.ListClientNames() {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			d := newInstallFixture(t)
			d.writeFile("$api ${é}.json", shopSpec)
			entry, _ := d.runInstall([]string{"GATEWAY_TOKEN=pa$word", "KEY=${HOME}", "EMPTY="},
				client, "--spec", "$api ${é}.json", "--base-url", d.backend, "--read-only", "--set", "note=a\r\n$b", "--set", "shop_key=${KEY}",
				"--header", "X-Tenant: %A%", "--header", "X-Region: [dollar]${EMPTY}")
			d.assertToolCall(entry.resolveVariables(client, nil), "list_items", expectedResponse)
		})
	}
}

func TestInstallSetsTheClientProfile(t *testing.T) {
	for _, test := range [][]string{{"gemini-cli", "gemini"}, {"opencode", "opencode"}, {"default", "codex", "--client", "default"}} {
		d := newInstallFixture(t)
		entry, text := d.runInstall(nil, slices.Concat(test[1:], []string{"--spec", "api.json", "--base-url", d.backend})...)
		if args := strings.Join(entry.Args, " "); strings.Count(args, "--client") != 1 || !strings.Contains(args, "--client "+test[0]) {
			t.Errorf("expected one --client %s in:\n%s", test[0], text)
		}
	}
	d := newInstallFixture(t)
	if printed := d.runGateway(nil, "install", "claude-desktop", "--print", "--spec", "api.json", "--base-url", d.backend); strings.Contains(string(printed), "--client") {
		t.Errorf("the common format forces a profile:\n%s", printed)
	}
}

func TestInstallOAuthForASpecWithoutSchemes(t *testing.T) {
	t.Parallel()
	d := newInstallFixture(t)
	d.writeFile("api.json", regexp.MustCompile(`"security".*`).ReplaceAllString(shopSpec, ""))
	const prefix = "GATEWAY_AUTH_BEARER"
	args := []string{"cursor", "--scope", "project", "--spec", "api.json", "--base-url", d.backend, "--read-only"}
	secrets := map[string]string{prefix + "_CLIENT_SECRET": "s3cret", prefix + "_TOKEN_URL": d.backend + "/token?code=s3cret"}
	env := []string{prefix + "_CLIENT_ID=id", prefix + "_FLOW=client_credentials"}
	for name, value := range secrets {
		env = append(env, name+"="+value)
	}
	entry, text := d.runInstall(env, args...)
	if strings.Contains(text, "s3cret") {
		t.Errorf("a secret is in the project's file:\n%s", text)
	}
	d.assertToolCall(entry.resolveVariables("cursor", secrets), "list_items", "/v1/items?limit=5 Bearer issued")

	entry, _ = d.runInstall([]string{"GATEWAY_TOKEN=t"}, args...)
	d.assertToolCall(entry.resolveVariables("cursor", map[string]string{"GATEWAY_TOKEN": "t"}), "list_items", "/v1/items?limit=5 Bearer t")
}

func TestInstallKeepsTheTokenThatOnlyFetchesTheSpec(t *testing.T) {
	t.Parallel()
	d := newInstallFixture(t)
	entry, _ := d.runInstall([]string{"GATEWAY_TOKEN=spec", "GATEWAY_AUTH_BEARER=calls"}, "codex", "--spec", d.backend)
	if entry.Env["GATEWAY_TOKEN"] != "spec" || entry.Env["GATEWAY_AUTH_BEARER"] != "calls" {
		t.Errorf("the entry's variables are %v", entry.Env)
	}
}

func TestSpecsWithDifferentQueriesGetSeparateEntries(t *testing.T) {
	for _, target := range [][2]string{{"cursor", "user"}, {"cursor", "project"}, {"codex", "project"}} {
		t.Run(target[0]+"/"+target[1], func(t *testing.T) {
			t.Parallel()
			d := newInstallFixture(t)
			environment := map[string]string{"GATEWAY_SPEC_TENANT": "alpha", "GATEWAY_SPEC_TENANT_FOR_SHOP_2": "beta"}
			for _, tenant := range []string{"alpha", "beta", "alpha", "beta"} {
				spec := d.backend + "/openapi.json?tenant=" + tenant
				entry, text := d.runInstall(nil, target[0], "--scope", target[1], "--spec", spec)
				env := entry.resolveVariables(target[0], environment).Env
				getValue := func(name string) string { return env[cmp.Or(env["GATEWAY_FROM_"+name], name)] }
				if served := os.Expand(env["GATEWAY_SPEC"], getValue); target[0] == "codex" && served != spec {
					t.Errorf("the entry serves %s, expected %s", served, spec)
				}
				if target[0] == "cursor" && env["GATEWAY_SPEC_TENANT"] != tenant {
					t.Errorf("the entry's variables are %v, expected the tenant %s", env, tenant)
				}
				if strings.Contains(text, "shop-3") || tenant == "beta" && !strings.Contains(text, "shop-2") {
					t.Errorf("expected the entries shop and shop-2:\n%s", text)
				}
			}
		})
	}
}

func TestSpecHeaderIsInstalled(t *testing.T) {
	t.Parallel()
	d := newInstallFixture(t)
	specHost := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer spec-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, shopSpec)
	}))
	defer specHost.Close()
	entry, _ := d.runInstall([]string{"GATEWAY_TOKEN=api-token"},
		"codex", "--spec", specHost.URL, "--spec-header", "Authorization: Bearer spec-token", "--base-url", d.backend, "--read-only")
	d.assertToolCall(entry, "list_items", "/v1/items?limit=5 Bearer api-token")
}

const twoShops = `
listen: 127.0.0.1:0
include: [b_list_items]
apis:
  - {name: a, spec: api.json, base-url: %[1]s/a}
  - {name: b, spec: %[1]s, header: ["X-Tenant: ${TENANT}"]}
`

func TestInstallFromConfig(t *testing.T) {
	t.Parallel()
	d := newInstallFixture(t)
	d.writeFile("shops.yaml", fmt.Sprintf(twoShops, d.backend))
	entry, text := d.runInstall([]string{"GATEWAY_CONFIG=shops.yaml", "GATEWAY_B_TOKEN=b", "GATEWAY_TOKEN=unused", "TENANT=acme"},
		"claude-desktop", "--header", "X-Region: eu")
	if strings.Contains(text, "unused") {
		t.Errorf("a credential that no API reads was copied:\n%s", text)
	}
	d.assertToolCall(entry, "b_list_items", "/v1/items?limit=5 Bearer b acme eu")
}

func TestInstallURLWithSecrets(t *testing.T) {
	t.Parallel()
	d := newInstallFixture(t)
	spec := strings.Replace(d.backend, "//", "//me:s3cret@", 1) + "/openapi.json?format=json&api_key=s3cret"
	entry, text := d.runInstall([]string{"GATEWAY_TOKEN=t"}, "cursor", "--scope", "project", "--spec", spec, "--include", "GET")
	if strings.Contains(text, "s3cret") {
		t.Errorf("a secret is in the project's file:\n%s", text)
	}
	environment := map[string]string{"GATEWAY_TOKEN": "t", "GATEWAY_SPEC_USERINFO": "me:s3cret", "GATEWAY_SPEC_API_KEY": "s3cret", "GATEWAY_SPEC_FORMAT": "json"}
	d.assertToolCall(entry.resolveVariables("cursor", environment), "list_items", "/v1/items?limit=5 Bearer t")
}
