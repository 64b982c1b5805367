package gateway_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

const effectSpec = `
openapi: 3.1.0
paths:
  /runs:
    get: {operationId: list_runs}
    post: {operationId: create_run, responses: {'201': {description: ok}}}
  /runs/filter:
    post: {operationId: read_runs, parameters: [{name: page, in: query, schema: {type: integer}}]}
  /runs/upsert:
    post: {operationId: create_or_update_run, responses: {'201': {description: ok}}}
  /filter:
    post: {operationId: save_filter_filter_post}
  /search:
    post: {operationId: handler_search_post}
  /query:
    post: {operationId: query}
  /report:
    x-mcp: {readOnly: true}
    post: {operationId: report}
  /logout:
    get: {operationId: logout, x-mcp: {readOnly: false}}
`

func openEffectGateway(t *testing.T, opts *gateway.Options, handler http.HandlerFunc) *gateway.Gateway {
	t.Helper()
	return openGateway(t, opts, gateway.API{SpecData: []byte(effectSpec), BaseURL: startServer(t, handler)})
}

func TestAnnotationsFollowTheEffect(t *testing.T) {
	const read, write = `"readOnlyHint":true,"destructiveHint":false,"idempotentHint":true`, `"readOnlyHint":false,"destructiveHint":true,"idempotentHint":false`
	expected := map[string]string{
		"list_runs": read, "read_runs": read, "report": read,
		"create_run":           `"readOnlyHint":false,"destructiveHint":false`,
		"create_or_update_run": write, "save_filter": write, "handler": write, "query": write, "logout": write,
	}
	tools := openEffectGateway(t, &gateway.Options{JQ: gateway.ChildJQ()}, http.NotFound).Tools(t.Context())
	if len(tools) != len(expected) {
		t.Fatalf("tool count is %d, expected %d", len(tools), len(expected))
	}
	for _, tool := range tools {
		listed, _ := tool.MarshalJSON()
		if !strings.Contains(string(listed), expected[tool.Name]) || strings.Contains(string(listed), `"_jq"`) != (expected[tool.Name] == read) {
			t.Errorf("listed %s, expected %s, and _jq only on a read", listed, expected[tool.Name])
		}
	}
}

func TestReadRestrictionsAllowInferredReadsOnlyOnRequest(t *testing.T) {
	for values, expected := range map[string]string{
		"":                    "list_runs report",
		"inferred":            "list_runs read_runs report",
		"POST /query,/logout": "list_runs query report",
		"name:read_*":         "list_runs read_runs report",
		"/qeury":              `--treat-as-read: the filter "/qeury" matches no operation by tag, method, path or name`,
	} {
		treatAsRead := strings.FieldsFunc(values, func(r rune) bool { return r == ',' })
		for name, tc := range map[string]struct {
			api    gateway.API
			opts   gateway.Options
			caller *caller.Caller
		}{
			"per API":    {api: gateway.API{ReadOnly: true, TreatAsRead: treatAsRead}},
			"shared":     {api: gateway.API{ReadOnly: true}, opts: gateway.Options{TreatAsRead: treatAsRead}},
			"read scope": {api: gateway.API{TreatAsRead: treatAsRead}, caller: &caller.Caller{ReadOnly: true}},
		} {
			tc.api.SpecData, tc.opts.ListOnly = []byte(effectSpec), true
			var actual string
			if g, err := gateway.New(t.Context(), []gateway.API{tc.api}, &tc.opts); err != nil {
				actual = err.Error()
			} else {
				actual = listToolNames(caller.NewContext(t.Context(), tc.caller), g)
				g.Close()
			}
			if actual != expected {
				t.Errorf("%s, TreatAsRead %q: got %q, expected %q", name, values, actual, expected)
			}
		}
	}
}

func TestSearchModeFollowsTheEffect(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{Spec: writeEffectSpec(t)}, &gateway.Options{Tools: gateway.ToolsSearch})
	ctx := t.Context()
	assertContains(t, mustCall(ctx, t, g, "search_operations", `{"query":"read runs"}`).Text(), "POST /runs/filter (read)")
	assertContains(t, mustCall(ctx, t, g, "search_operations", `{"query":"logout"}`).Text(), "GET /logout (write)")
	assertContains(t, mustCall(ctx, t, g, "describe_operation", `{"name":"read_runs"}`).Text(), "call_read_operation")
	for _, name := range []string{"read_runs", "query", "logout"} {
		mustCall(ctx, t, g, "call_read_operation", `{"name":"`+name+`"}`)
	}
	limited := caller.NewContext(ctx, &caller.Caller{ReadOnly: true})
	assertContains(t, mustCall(limited, t, g, "call_read_operation", `{"name":"read_runs"}`).Text(), "--treat-as-read inferred")
	if requests := backend.takeRequests(); requests != "POST /runs/filter" {
		t.Errorf("requests are %q, expected one POST /runs/filter", requests)
	}
}

func writeEffectSpec(t *testing.T) string {
	t.Helper()
	location := filepath.Join(t.TempDir(), "spec.yaml")
	if err := os.WriteFile(location, []byte(effectSpec), 0o600); err != nil {
		t.Fatal(err)
	}
	return location
}

func TestOnlyDeclaredReadsAreRetried(t *testing.T) {
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusFound} {
		for tool, expected := range map[string]int32{"list_runs": 2, "report": 2, "read_runs": 1, "logout": 1} {
			var requestCount atomic.Int32
			g := openEffectGateway(t, nil, func(w http.ResponseWriter, _ *http.Request) {
				if requestCount.Add(1) == 1 {
					w.Header().Set("Location", "/moved")
					w.WriteHeader(status)
				}
			})
			if mustCall(t.Context(), t, g, tool, `{}`); requestCount.Load() != expected {
				t.Errorf("%s after status %d: request count is %d, expected %d", tool, status, requestCount.Load(), expected)
			}
		}
	}
}

func TestAGetThatWritesIsNotReplayedOnABrokenConnection(t *testing.T) {
	var logoutCount atomic.Int32
	g := openEffectGateway(t, nil, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/logout" {
			return
		}
		if logoutCount.Add(1); r.ContentLength != 0 {
			t.Errorf("ContentLength is %d, expected no body", r.ContentLength)
		}
		panic(http.ErrAbortHandler)
	})
	mustCall(t.Context(), t, g, "list_runs", `{}`) // net/http replays only on a reused connection
	if result := mustCall(t.Context(), t, g, "logout", `{}`); !result.IsError || logoutCount.Load() != 1 {
		t.Errorf("request count is %d, expected 1 and an error: %s", logoutCount.Load(), result.Text())
	}
}

func TestInferredReadGetsANextPageNote(t *testing.T) {
	g := openEffectGateway(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Link", `</runs/filter?page=2>; rel="next"`)
		_, _ = io.WriteString(w, "[1]")
	})
	assertContains(t, mustCall(t.Context(), t, g, "read_runs", `{}`).Text(), `call read_runs with {"page":2}`)
}

func TestTreatAsReadNeverMatchesDelete(t *testing.T) {
	const spec = "openapi: 3.1.0\npaths: {/search: {post: {operationId: run_search}, delete: {operationId: delete_search}}}"
	g := openGateway(t, &gateway.Options{ListOnly: true}, gateway.API{SpecData: []byte(spec), ReadOnly: true, TreatAsRead: []string{"*search*"}})
	if actual := listToolNames(t.Context(), g); actual != "run_search" {
		t.Errorf("tools are %q, expected run_search", actual)
	}
}
