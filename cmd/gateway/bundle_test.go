package main

import (
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/bundle"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

// packFlags runs the bundle command without compressing the binary, which is slow with -race.
func packFlags(t *testing.T, args ...string) *bundle.Bundle {
	var f launchFlags
	var b bundle.Bundle
	command := &cobra.Command{Use: "pack", RunE: func(command *cobra.Command, _ []string) error {
		g, err := f.loadGateway(command)
		if err != nil {
			return err
		}
		defer g.Close()
		return b.AddGatewayFiles(command.Context(), &f.Settings, g.Loaded())
	}}
	f.BindFlags(command, config.StdioScopes)
	root := newRootCommand()
	root.AddCommand(command)
	root.SetArgs(append([]string{"pack"}, args...))
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	return &b
}

func TestBundleOfSeveralAPIs(t *testing.T) {
	d := newInstallFixture(t)
	d.writeFile("shops.yaml", fmt.Sprintf(twoShops, d.backend))
	t.Setenv("XDG_CONFIG_HOME", d.home)
	t.Setenv("GATEWAY_B_TOKEN", "s3cret")
	t.Setenv("TENANT", "s3cret")
	b := packFlags(t, "--config", filepath.Join(d.project, "shops.yaml"), "--files-dir", d.project)

	var settings []string
	for _, setting := range b.Settings {
		settings = append(settings, fmt.Sprintf("%s %q %t", setting.Variable, setting.Kind, setting.Required))
	}
	expected := []string{`GATEWAY_FILES_DIR "directory" false`, `GATEWAY_A_AUTH_BEARER "" true`, `GATEWAY_B_TOKEN "" true`, `TENANT "" true`}
	if diff := cmp.Diff(expected, settings); diff != "" {
		t.Errorf("settings (-expected +actual):\n%s", diff)
	}

	unpacked := installFixture{T: t, project: t.TempDir()}
	for _, file := range b.Files {
		if text := string(file.Content); strings.Contains(text, "s3cret") || strings.Contains(text, d.project) {
			t.Errorf("%s contains a secret or a path of the author:\n%s", file.Name, text)
		}
		unpacked.writeFile(file.Name, string(file.Content))
	}
	if err := os.RemoveAll(d.project); err != nil {
		t.Fatal(err)
	}
	entry := clientEntry{Command: "gateway", Env: map[string]string{"GATEWAY_B_TOKEN": "theirs", "TENANT": "acme"}}
	for _, arg := range b.Args {
		entry.Args = append(entry.Args, strings.ReplaceAll(arg, bundle.RootDirectory, unpacked.project))
	}
	d.assertToolCall(entry, "b_list_items", "/v1/items?limit=5 Bearer theirs acme")
}

func TestBundleOmitsPrivateKeyOfCAFile(t *testing.T) {
	d, server := newInstallFixture(t), httptest.NewTLSServer(nil)
	defer server.Close()
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	d.writeFile("both.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("s3cret")}))+certificate)
	b := packFlags(t, "--spec", d.backend, "--ca-cert", filepath.Join(d.project, "both.pem"))
	if diff := cmp.Diff(bundle.File{Name: "ca.pem", Content: []byte(certificate)}, b.Files[0]); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}

const filteredSpec = `
openapi: 3.1.0
info: {title: T, version: '1'}
tags: [{name: users}, {name: omitted-tag}]
x-tagGroups: [omitted-group]
paths:
  /users/{name}:
    delete: {operationId: remove, tags: [users], responses: {200: {$ref: '#/components/responses/Pet'}}}
    put: {operationId: omitted_hidden, x-mcp: false}
  /users/{name}/sessions:
    delete: {operationId: remove, description: omitted-text, tags: [omitted-tag]}
  /report:
    post: {operationId: report}
  /omitted-path:
    parameters: [{name: omitted-parameter, in: query, schema: {$ref: '#/components/schemas/omitted-schema'}}]
    post: {operationId: omitted_report, tags: [omitted-tag]}
components:
  responses:
    Pet: {description: ok, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}
  schemas:
    Pet: {discriminator: {propertyName: kind}}
    Cat: {allOf: [{$ref: '#/components/schemas/Pet'}]}
    omitted-schema: {type: string}
`

func TestBundleOmitsFilteredOperations(t *testing.T) {
	d := newInstallFixture(t)
	d.writeFile("api.yaml", filteredSpec)
	args := []string{"--spec", filepath.Join(d.project, "api.yaml"), "--base-url", d.backend, "--exclude", "tag:omitted-tag", "--treat-as-read", "*report"}
	unpacked, content := installFixture{T: t, project: t.TempDir()}, ""
	for _, file := range packFlags(t, args...).Files {
		content += string(file.Content)
		unpacked.writeFile(file.Name, string(file.Content))
	}
	if strings.Contains(content, "omitted") || !strings.Contains(content, `"Cat"`) {
		t.Errorf("expected the subtype Cat and no part of an omitted operation in:\n%s", content)
	}
	configPath := filepath.Join(unpacked.project, "gateway.json")
	expected := d.runGateway(nil, append([]string{"tools", "--json"}, args...)...)
	if diff := cmp.Diff(string(expected), string(d.runGateway(nil, "tools", "--json", "--config", configPath))); diff != "" {
		t.Errorf("tools (-original +bundle):\n%s", diff)
	}
	name, _, _ := strings.Cut(string(d.runGateway(nil, "tools", "--config", configPath, "--include", "DELETE")), "\t")
	d.runGateway(nil, "call", name, "name=ann", "--config", configPath)
	output, err := exec.CommandContext(t.Context(), "gateway", "call", name, "name=ann/sessions", "--config", configPath).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "another operation") {
		t.Errorf("actual %s, expected a rejection of the path value", output)
	}
}
