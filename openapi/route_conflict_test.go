package openapi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const fastAPIComponents = "components: {schemas: {HTTPValidationError: {type: object}}}\n"

func TestPathValueCannotReachAnotherOperation(t *testing.T) {
	const conflict = `rejected: argument "p" has a value that would route the request to another operation`
	const excluded = conflict + ", which is not available"
	for _, c := range []struct{ method, otherPath, condition, value, expected string }{
		{"delete", "/users/{id}/sessions", "", "ann/sessions", conflict + ", DELETE /users/{id}/sessions; call other"},
		{"delete", "/users/{id}/sessions", "", "ann/sessions/", conflict},
		{"delete", "/users/{id}/sessions/", "", "é/sessions", conflict},
		{"delete", "/users/{id}/sessions", "", "team/ann", "/users/team%2Fann"},
		{"delete", "/users/{id}/sessions", "", "sessions", "/users/sessions"},
		{"delete", "/users/{team}/{id}", "", "team/ann", conflict},
		{"delete", "/users/all", "", "all", conflict},
		{"delete", "/users/all", "", "All", "/users/All"},
		{"delete", "/users/{id}:purge", "", "ann:purge", conflict},
		{"delete", "/users", "", "/", conflict},
		{"delete", "/{kind}/{id}", "", "ann", "/users/ann"},
		{"delete", "/{rest+}", "hidden", "team/ann", "/users/team%2Fann"},
		{"delete", "/users/all", "other method", "all", "/users/all"},
		{"get", "/users/me", "", "me", "/users/me"},
		{"get", "/users/{id}/keys", "", "ann/keys", "/users/ann%2Fkeys"},
		{"get", "/users/me", "write", "me", conflict},
		{"get", "/users/me", "hidden", "me", excluded},
		{"get", "/users/me", "filtered", "ME", excluded},
		{"get", "/users/{id}/keys", "filtered", "ann//keys", excluded},
		{"get", "/users/{id}/keys", "fastapi", "ann/keys", conflict},
		{"get", "/users/{id}/files/{path}", "fastapi hidden", "ann/files/a/b", excluded},
		{"get", "/users", "filtered", "", excluded},
		{"get", "/users", "", "", conflict},
		{"get", "/teams", "", "", "/users/"},
	} {
		has := func(condition string) bool { return strings.Contains(c.condition, condition) }
		otherMethod, other, root := c.method, "operationId: other", ""
		if has("other method") {
			otherMethod = "get"
		}
		if has("hidden") {
			other += ", x-mcp: false"
		}
		if has("write") {
			other += ", x-mcp: {readOnly: false}"
		}
		if has("fastapi") {
			root = fastAPIComponents
		}
		api := loadAPI(t, header+root+"paths: {'/users/{p}': {"+c.method+": {parameters: [{name: p, in: path, schema: {}}]}}, '"+
			c.otherPath+"': {"+otherMethod+": {"+other+"}}}",
			&openapi.Options{IsFilteredOut: func(o *openapi.Operation) bool { return has("filtered") && o.ID == "other" }})
		if actual := formatRequest(t, api.Operations[0], `{"p":"`+c.value+`"}`, nil); !strings.HasPrefix(actual, c.expected) {
			t.Errorf("%+v: actual %s", c, actual)
		}
	}
}

func TestPathValueCannotReachAnOperationThatAnOverlayRemoved(t *testing.T) {
	overlay := filepath.Join(t.TempDir(), "overlay.yaml")
	if err := os.WriteFile(overlay, []byte(`{overlay: 1.0.0, actions: [{target: "$.paths['/users/me']", remove: true}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	const paths = "paths: {'/users/{p}': {get: {parameters: [{name: p, in: path, schema: {}}]}}, /users/me: {get: {}}}"
	doc, err := normalize.Parse(t.Context(), []byte(header+paths), &normalize.Options{Overlays: []string{overlay}})
	if err != nil {
		t.Fatal(err)
	}
	api, err := openapi.New(doc, nil)
	if err != nil {
		t.Fatal(err)
	}
	assertContains(t, formatRequest(t, api.Operations[0], `{"p":"me"}`, nil), "another operation, which is not available")
}
