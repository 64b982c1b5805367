package gateway_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func TestMain(m *testing.M) {
	gateway.RunJQChild()
	os.Exit(m.Run())
}

const scriptSpec = `
openapi: 3.1.0
info: {title: Rows, version: "1"}
paths:
  /rows:
    get: {operationId: listRows, parameters: [{name: page, in: query, schema: {type: integer}}], responses: {200: {description: ok}}}
    delete: {operationId: deleteRows, parameters: [{name: tag, in: query, schema: {type: string}}], responses: {200: {description: ok}}}
  /rows/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    get: {operationId: getRow, responses: {200: {description: ok}}}
    put:
      operationId: putRow
      parameters: [{name: version, in: query, schema: {type: integer}}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {note: {type: string}}}}}}
`

// openScriptGateway serves scriptSpec. The row IDs 404 and 502 return that status, and 408 never responds.
func openScriptGateway(t *testing.T, opts gateway.Options) (*gateway.Gateway, *atomic.Int64) {
	var requestCount atomic.Int64
	baseURL := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		requestCount.Add(1)
		w.Header().Set("Content-Type", "application/json")
		switch r.RequestURI {
		case "/rows":
			w.Header().Set("Link", `</rows?page=2>; rel="next"`)
			_, _ = io.WriteString(w, `[{"id":1},{"id":2}]`)
		case "/rows?page=2":
			_, _ = io.WriteString(w, `[{"id":9007199254740993}]`)
		case "/rows/404":
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, `{"detail":"no row"}`)
		case "/rows/502":
			w.WriteHeader(http.StatusBadGateway)
		case "/rows/408":
			<-r.Context().Done()
		default:
			_, _ = fmt.Fprintf(w, `{"uri":%q,"authorization":%q}`, r.RequestURI, r.Header.Get("Authorization"))
		}
	})
	opts.Scripts = gateway.ScriptsOn
	opts.Getenv = func(name string) string { return map[string]string{"GATEWAY_TOKEN": "Zx81-planted-secret-4417"}[name] }
	return openGateway(t, &opts, gateway.API{SpecData: []byte(scriptSpec), BaseURL: baseURL}), &requestCount
}

func formatScriptArguments(code string) string {
	arguments, _ := json.Marshal(map[string]string{"code": code})
	return string(arguments)
}

func TestScripts(t *testing.T) {
	const read, write = gateway.ReadScriptTool, gateway.WriteScriptTool
	tests := []struct {
		tool, code   string
		isError      bool
		requestCount int64
		expected     string
	}{
		{read, `return (await api.getRow({id: "7"})).uri`, false, 1, `"/rows/7"`},
		{read, `const rows = await paginate("listRows"); return [rows.length, (await api.getRow(rows[2])).uri]`, false, 3, `[3,"/rows/9007199254740993"]`},
		{read, `return (await api.listRows()).length`, false, 1, "2\nlistRows has a next page"},
		{read, `return (await api.getRow({id: 1})).authorization.includes("planted")`, false, 1, "false"},
		{read, `try { await api.getRow({id: 404}) } catch (e) { return [e.status, e.body.detail] }`, false, 1, `[404,"no row"]`},
		{read, `console.log("row", 1)`, false, 0, "null\nThe script returned no value.\nConsole:\nrow 1"},
		{read, "\nawait api.getRows()", true, 0, "did you mean getRow"},
		{read, `await api.putRow({id: 1})`, true, 0, "use run_write_script"},
		{read, `await api.run_write_script({code: ""})`, true, 0, "unknown tool"},
		{read, `await api.getRow({id: 1, _jq: ".uri"})`, true, 0, "filter the response in code"},
		{read, `for (;;) await api.getRow({id: 1}).catch(() => {})`, true, 1000, "limit of 1000 calls"},
		{read, strings.Repeat(" ", gateway.MaxScriptBytes+1), true, 0, "the limit is 65536"},
		{write, `await paginate("putRow", {id: 1})`, true, 0, "not a read operation"},
		{write, `await api.deleteRows({tag: undefined})`, true, 0, `"tag" is undefined`},
		{write, `await api.deleteRows(undefined)`, true, 0, `"arguments" is undefined`},
		{write, `await api.putRow({id: 1, note: undefined, version: undefined})`, true, 0, `"version" is undefined`},
		{write, `await api.putRow({id: 1, note: undefined})`, false, 1, "Succeeded"},
		{write, `await api.deleteRows({tag: null})`, true, 0, "Failed: deleteRows(tag=null)"},
		{write, `[1, 2].forEach(id => api.putRow({id})); return 0`, false, 2, "0\nSucceeded: putRow() 2 times, with id = 1; 2"},
		{write, `await Promise.all([404, 1, 502].map(id => api.putRow({id})))`, true, 3,
			"Failed: putRow(id=404)\nSucceeded: putRow(id=1)\nMay have happened, so check before repeating: putRow(id=502)"},
		{write, `for (let id = 0; id < 200; id++) api.putRow({id})`, true, 100, "limit of 100 writes; make the remaining writes in another script\nSucceeded: putRow() 100 times"},
	}
	g, requestCount := openScriptGateway(t, gateway.Options{})
	for _, test := range tests {
		result := mustCall(t.Context(), t, g, test.tool, formatScriptArguments(test.code))
		if count := requestCount.Swap(0); result.IsError != test.isError || count != test.requestCount || !strings.Contains(result.Text(), test.expected) {
			t.Errorf("%.100s: got %d requests and %q; expected %d and %q", test.code, count, result.Text(), test.requestCount, test.expected)
		}
	}
}

func TestScriptTimeoutListsWriteInProgress(t *testing.T) {
	g, _ := openScriptGateway(t, gateway.Options{Timeout: 2 * time.Second})
	result := mustCall(t.Context(), t, g, gateway.WriteScriptTool, formatScriptArguments(`await api.putRow({id: 1}); api.putRow({id: 408}); for (;;) {}`))
	assertContains(t, result.Text(), "time limit of 2s", "Succeeded: putRow(id=1)", "check before repeating: putRow(id=408)")
}

func TestScriptObeysCallerRestrictions(t *testing.T) {
	g, requestCount := openScriptGateway(t, gateway.Options{})
	runAs := func(identity caller.Caller, code string) string {
		return mustCall(caller.NewContext(t.Context(), &identity), t, g, gateway.WriteScriptTool, formatScriptArguments(code)).Text()
	}
	assertContains(t, runAs(caller.Caller{ReadOnly: true}, `await api.putRow({id: 1})`), "limited to reads")
	assertContains(t, runAs(caller.Caller{RateLimiter: rate.NewLimiter(rate.Every(time.Hour), 2)}, `for (;;) await api.getRow({id: 1})`), "rate limit")
	result, err := g.DryRun(t.Context(), gateway.WriteScriptTool, []byte(formatScriptArguments(`await api.putRow({id: 1})`)))
	if err != nil || !result.Refused || requestCount.Load() != 2 {
		t.Errorf("got %+v, %v and %d requests; expected a rejected dry run and 2 requests", result, err, requestCount.Load())
	}
}

func TestScriptToolListing(t *testing.T) {
	tests := []struct {
		opts          gateway.Options
		isReadOnly    bool
		expectedCount int
	}{
		{gateway.Options{Tools: gateway.ToolsSearch}, false, 0},
		{gateway.Options{Tools: gateway.ToolsSearch, Scripts: gateway.ScriptsAuto}, false, 2},
		{gateway.Options{Scripts: gateway.ScriptsAuto}, false, 0},
		{gateway.Options{Scripts: gateway.ScriptsOn}, false, 2},
		{gateway.Options{Scripts: gateway.ScriptsOn}, true, 1},
	}
	for _, test := range tests {
		g, _ := openShopGateway(t, gateway.API{ReadOnly: test.isReadOnly}, &test.opts)
		var count, size int
		for _, tool := range g.Tools(t.Context()) {
			if strings.HasSuffix(tool.Name, "_script") {
				count, size = count+1, size+len(tool.Description)+len(tool.InputSchema)
			}
		}
		if count != test.expectedCount || size > 1500 {
			t.Errorf("%+v: got %d script tools in %d bytes", test, count, size)
		}
	}
}
