package gateway_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestScriptsAndPagesKeepRoleAndAreAudited(t *testing.T) {
	const spec = `
openapi: 3.1.0
info: {title: Rows, version: "1"}
paths:
  /rows:
    parameters: [{name: tenant, in: query, schema: {type: integer}}]
    get: {operationId: list_rows, parameters: [{name: cursor, in: query, schema: {type: string}}]}
    delete: {operationId: purge_rows}
`
	baseURL := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Method != http.MethodGet || r.URL.Query().Get("tenant") != "7" {
			t.Errorf("the backend received %s %s", r.Method, r.URL)
		}
		if !r.URL.Query().Has("cursor") {
			w.Header().Set("Link", `</rows?tenant=7&cursor=b>; rel="next"`)
		}
		_, _ = io.WriteString(w, `["`+r.URL.Query().Get("cursor")+`"]`)
	})
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	g := openGateway(t, &gateway.Options{AuditLog: path, Scripts: gateway.ScriptsOn, JQ: gateway.ChildJQ(), Roles: []gateway.Role{
		{Name: "member", Scope: "a", Exclude: []string{"DELETE"}, SetFromClaims: map[string]string{"tenant": "tid"}},
	}}, gateway.API{SpecData: []byte(spec), BaseURL: baseURL})
	member := newRoleContext(t, "member", `{"tid":7}`)
	assertContains(t, mustCall(member, t, g, "list_rows", `{"_pages":5}`).Text(), `["","b"]`)
	assertContains(t, mustCall(member, t, g, "run_write_script", `{"code":"await paginate('list_rows', {}); await api.purge_rows({})"}`).Text(), "unknown tool")
	pages := []string{"list_rows list_rows ok 200 GET /rows?tenant=7", "list_rows list_rows ok 200 GET /rows?tenant=7&cursor=b"}
	expected := []string{pages[0], pages[1], pages[0], pages[1], "purge_rows refused 0", "run_write_script failed 0"}
	if diff := cmp.Diff(expected, summarizeAuditLog(t, path)); diff != "" {
		t.Error(diff)
	}
	if content, err := os.ReadFile(path); err != nil || strings.Count(string(content), `"parent_id"`) != len(pages)+1 {
		t.Errorf("expected a parent_id in each call of the script: %s, %v", content, err)
	}
}
