package gateway_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func buildSpecWithPaths(paths string) []byte {
	return []byte("openapi: 3.1.0\ninfo: {title: T, version: '1'}\npaths: {" + paths + "}")
}

const (
	secretMount = "/secret/data: {post: {operationId: kv-write}},"
	otherMount  = "/other/data: {post: {operationId: kv-write}},"
)

func TestSharedNameSelectsNoOperation(t *testing.T) {
	t.Parallel()
	api := gateway.API{SpecData: buildSpecWithPaths(otherMount + secretMount)}
	g, _ := openShopGateway(t, api, nil)
	if _, err := g.Call(t.Context(), "kv-write", nil); err == nil {
		t.Error("the shared name was accepted")
	} else {
		assertContains(t, err.Error(), "kv-write_other_data (POST /other/data), kv-write_secret_data (POST /secret/data)")
	}

	api.Exclude = []string{"/secret/*"}
	g, backend := openShopGateway(t, api, &gateway.Options{Tools: gateway.ToolsSearch})
	text := mustCall(t.Context(), t, g, "call_write_operation", `{"name":"kv-write"}`).Text()
	if requests := backend.takeRequests(); requests != "" || !strings.Contains(text, "kv-write_other_data") || strings.Contains(text, "secret") {
		t.Errorf("got result %q and requests %q", text, requests)
	}
}

func TestReloadDoesNotMoveAName(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "api.yaml")
	writeSpec := func(paths string) {
		if err := os.WriteFile(path, buildSpecWithPaths(paths), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	writeSpec(secretMount)
	g, backend := openShopGateway(t, gateway.API{Spec: path}, &gateway.Options{Watch: true, PollInterval: 10 * time.Millisecond})
	writeSpec(otherMount)
	waitUntil(t, "the new route is listed", func() bool { return listToolNames(t.Context(), g) == "kv-write_other_data" })
	if _, err := g.Call(t.Context(), "kv-write", nil); err == nil || backend.takeRequests() != "" {
		t.Errorf("the former name reached the new route; error: %v", err)
	}
}

func TestPathValueDoesNotReachAFilteredOperation(t *testing.T) {
	t.Parallel()
	const parameter = "parameters: [{name: name, in: path, required: true, schema: {type: string}}]"
	spec := buildSpecWithPaths("'/users/{name}': {get: {operationId: user, " + parameter + "}}, '/users/{name}/keys': {get: {operationId: keys, " + parameter + "}}")
	g, backend := openShopGateway(t, gateway.API{SpecData: spec}, &gateway.Options{Exclude: []string{"keys"}})
	if result := mustCall(t.Context(), t, g, "user", `{"name":"ann/keys"}`); !result.Refused || backend.takeRequests() != "" {
		t.Errorf("got result %q", result.Text())
	}
}

func TestContentTypeSelectsSchemaAndNullHandling(t *testing.T) {
	t.Parallel()
	const object = "{schema: {type: object, properties: {a: {type: integer}}}}"
	spec := buildSpecWithPaths("/t: {patch: {operationId: edit, requestBody: {content: {application/json-patch+json: " + object +
		", application/merge-patch+json: " + object + ", application/strategic-merge-patch+json: " + object + "}}}}")
	g, backend := openShopGateway(t, gateway.API{SpecData: spec}, nil)
	for arguments, expected := range map[string]string{
		`{"a":null}`: `PATCH /t {"a":null}`,
		`{"a":"1","_content_type":"application/merge-patch+json"}`:                                                   `PATCH /t {"a":1}`,
		`{"_content_type":"application/json-patch+json","body":"[{\"op\":\"add\",\"path\":\"/a\",\"value\":null}]"}`: `PATCH /t [{"op":"add","path":"/a","value":null}]`,
		`{"_content_type":"application/json-patch+json","a":1}`:                                                      "",
		`{"body":[{"op":"remove","path":"/a"}]}`:                                                                     "",
	} {
		result := mustCall(t.Context(), t, g, "edit", arguments)
		if actual := backend.takeRequests(); actual != expected {
			t.Errorf("%s: sent %q, expected %q; result: %s", arguments, actual, expected, result.Text())
		}
	}
}
