package gateway_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// formatListSpec returns a spec with the operation "list". parameters are "NAME" for an integer, or "NAME=SCHEMA".
func formatListSpec(route, parameters string) []byte {
	var declared []string
	for parameter := range strings.FieldsSeq(parameters) {
		name, schema, _ := strings.Cut(parameter, "=")
		declared = append(declared, fmt.Sprintf(`{"name":%q,"in":"query","schema":%s}`, name, cmp.Or(schema, `{"type":"integer"}`)))
	}
	method, path, _ := strings.Cut(route, " ")
	return fmt.Appendf(nil, `{"openapi":"3.1.0","info":{"title":"t","version":"1"},"paths":{%q:{%q:{"operationId":"list","parameters":[%s]}}}}`,
		path, method, strings.Join(declared, ","))
}

// startPageServer answers with responses in order. A response is a body, a status, or "HEADER: VALUE\nBODY".
func startPageServer(t *testing.T, responses []string) (baseURL string, listQueries func() string) {
	var mutex sync.Mutex
	var queries []string
	baseURL = startServer(t, func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		response := responses[min(len(queries), len(responses)-1)]
		queries = append(queries, "?"+r.URL.RawQuery)
		w.Header().Set("Content-Type", "application/json")
		if header, body, hasHeader := strings.Cut(response, "\n"); hasHeader {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
			response = body
		}
		if status, err := strconv.Atoi(response); err == nil {
			w.WriteHeader(status)
			return
		}
		_, _ = io.WriteString(w, response)
	})
	return baseURL, func() string {
		mutex.Lock()
		defer mutex.Unlock()
		return strings.Join(queries, " ")
	}
}

func TestPages(t *testing.T) {
	const cursor, firstPage = `cursor={"type":"string"}`, `page={"type":"integer","default":1}`
	linkTo := func(query string) string { return "Link: </t?" + query + ">; rel=next\n" }
	tests := []struct {
		name, parameters, arguments string
		responses                   []string
		queries, expected           string
		isError                     bool
	}{
		{"Link", "page", "", []string{linkTo("page=2") + `[1,2]`, ` [ 9007199254740993 ] `}, "? ?page=2", "[1,2,9007199254740993]\nJoined 2 pages with 3 items", false},
		{"full last page without a Link", "page", "", []string{linkTo("page=2") + `[1,2]`, `[3,4]`, `[5,6]`}, "? ?page=2", "[1,2,3,4]\nJoined 2 pages with 4 items; the API indicates no more", false},
		{"missing Link before the total", "page", "", []string{linkTo("page=2") + `[1]`, "X-Total-Count: 3\n[2]", "X-Total-Count: 3\n[3]"}, "? ?page=2 ?page=3", "[1,2,3]", false},
		{"last page without a cursor", cursor + " offset", "", []string{`{"items":[1],"next":"a","total":2}`, `{"items":[2],"total":2}`, `{"items":[3]}`}, "? ?cursor=a", `"items":[1,2],`, false},
		{"text in brackets", "page", "", []string{"Content-Type: text/plain\n[1] started\n[2] stopped"}, "?", "not one JSON value", true},
		{"NDJSON", "page", "", []string{"Content-Type: application/x-ndjson\n{\"tags\":[1]}\n{\"tags\":[2]}\n"}, "?", "not one JSON value", true},
		{"offset and count", "offset limit", `,"limit":2`, []string{`{"items":[1,2],"count":3}`, `{"items":[3],"count":3}`}, "?limit=2 ?offset=2&limit=2", `{"items":[1,2,3],"count":3}`, false},
		{"count of one page", "offset", "", []string{`{"items":[1,2],"count":2}`, `{"items":[3],"count":1}`}, "? ?offset=2", `[1,2,3]`, false},
		{"page and pages", "page", "", []string{`{"a":{"rows":[1]},"page":1,"pages":3}`, `{"a":{"rows":[]},"page":2,"pages":3}`, `{"a":{"rows":[2]},"page":3,"pages":3}`}, "? ?page=2 ?page=3", `{"a":{"rows":[1,2]},"page":1`, false},
		{"capped size", "offset limit", `,"limit":100`, []string{`[1,2]`, `[3,4]`, `[5]`}, "?limit=100 ?offset=2&limit=100 ?offset=4&limit=100", `[1,2,3,4,5]`, false},
		{"capped size with a total", firstPage + " limit", `,"limit":100`, []string{"X-Total-Count: 4\n[1,2]", "X-Total-Count: 4\n[3,4]"}, "?limit=100 ?page=2&limit=100", `[1,2,3,4]`, false},
		{"ignored size", "offset limit", `,"limit":1`, []string{`[1,2]`, `[3,4]`, `[]`}, "?limit=1 ?offset=2&limit=1 ?offset=4&limit=1", `[1,2,3,4]`, false},
		{"ignored size and offset", "offset limit", `,"limit":1`, []string{`[1,2]`}, "?limit=1 ?offset=2&limit=1", "[1,2]\nJoined 1 page with 2 items", false},
		{"ignored offset", "offset limit", `,"limit":2`, []string{`[1,2]`}, "?limit=2 ?offset=2&limit=2", "repeats an earlier page", true},
		{"undeclared first page 0", "page", "", []string{`[1,2]`, `[3,4]`, `[5]`}, "? ?page=1 ?page=2", `[1,2,3,4,5]`, false},
		{"undeclared first page 1", "page", "", []string{`[1,2]`, `[1,2]`, `[3]`}, "? ?page=1 ?page=2", "[1,2,3]\nJoined 2 pages", false},
		{"404 after the last page", firstPage, "", []string{`[1,2]`, "404"}, "? ?page=2", "[1,2]\n", false},
		{"404 of a linked page", "page", "", []string{linkTo("page=2") + `[1]`, "404"}, "? ?page=2", `Page 2, with {"page":2}, failed`, true},
		{"error with status 200", cursor, "", []string{`{"items":[1],"next_cursor":"a"}`, `{"ok":false}`}, "? ?cursor=a", "reports an error", true},
		{"empty page with a cursor", cursor, "", []string{`{"next_cursor":"a"}`, `{"items":[],"next_cursor":"b"}`, `{"items":[1]}`}, "? ?cursor=a ?cursor=b", `{"items":[1]}`, false},
		{"omitted array", cursor, "", []string{`{"kind":"list"}`}, "?", `{"kind":"list"}`, false},
		{"empty page before the total", "offset", "", []string{`{"items":[1],"total":3}`, `{"items":[],"total":3}`}, "? ?offset=1", "incomplete: the API reports 3 items", false},
		{"repeated cursor", cursor, "", []string{`{"items":[1],"next_cursor":"a"}`, `{"items":[2],"next_cursor":"a"}`}, "? ?cursor=a", "no new value", true},
		{"cursor cycle", cursor, "", []string{`{"items":[1],"next":"a"}`, `{"items":[2],"next":"b"}`, `{"items":[3],"next":"a"}`}, "? ?cursor=a ?cursor=b", "refers back", true},
		{"final cursor on an empty page", cursor, "", []string{`{"items":[1],"next":"a"}`, `{"items":[],"next":"a"}`}, "? ?cursor=a", `{"items":[1],`, false},
		{"link to no argument", "", "", []string{linkTo("page=2") + `[1]`}, "?", "no new value", true},
		{"link to another route", cursor, "", []string{"Link: <http://other.test/admin?cursor=a>; rel=next\n[1]", `[2]`}, "? ?cursor=a", `[1,2]`, false},
		{"overlap", "offset", "", []string{`[{"id":1},{"id":2}]`, `[{"id":2},{"id":3}]`, `[]`}, "? ?offset=2 ?offset=4", `[{"id":1},{"id":2},{"id":3}]`, false},
		{"ID of the last item", `starting_after={"type":"string"}`, "", []string{`{"data":[{"id":"a"}],"has_more":true}`, `{"data":[{"id":"b"}],"has_more":false}`}, "? ?starting_after=a", `[{"id":"a"},{"id":"b"}]`, false},
		{"offset token", `offset={"type":"string"}`, "", []string{`{"records":[1],"offset":"a"}`, `{"records":[2]}`}, "? ?offset=a", `[1,2]`, false},
		{"two arrays", "offset", "", []string{`{"users":[1],"groups":[2]}`}, "?", "one identifiable array", true},
		{"page limit", "offset", "", []string{`[1]`, `[2]`, `[3]`, `[4]`}, "? ?offset=1 ?offset=2 ?offset=3", `call list with {"offset":4}`, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			baseURL, listQueries := startPageServer(t, test.responses)
			g := openGateway(t, nil, gateway.API{SpecData: formatListSpec("get /t", test.parameters), BaseURL: baseURL})
			result := mustCall(t.Context(), t, g, "list", `{"_pages":4`+test.arguments+`}`)
			assertContains(t, strings.ReplaceAll(result.Text(), `"_pages":4,`, ""), test.expected)
			if queries := listQueries(); queries != test.queries || result.IsError != test.isError || result.Refused {
				t.Errorf("queries = %s, expected %s; result = %s, IsError = %v", queries, test.queries, result.Text(), result.IsError)
			}
		})
	}
}

func TestPagesInSearchMode(t *testing.T) {
	for _, arguments := range []string{`{"name":"list","arguments":{"_pages":5}}`, `{"name":"list","_pages":"5"}`} {
		baseURL, listQueries := startPageServer(t, []string{`[1,2]`, `[3]`})
		g := openGateway(t, &gateway.Options{Tools: gateway.ToolsSearch}, gateway.API{SpecData: formatListSpec("get /t", "offset"), BaseURL: baseURL})
		assertContains(t, mustCall(t.Context(), t, g, "call_read_operation", arguments).Text(), "[1,2,3]")
		if queries := listQueries(); queries != "? ?offset=2" {
			t.Errorf("%s: queries = %s", arguments, queries)
		}
	}
}

func TestPagesAreOfferedOnPaginatedReadsOnly(t *testing.T) {
	tests := []struct {
		route, parameters    string
		isOffered, isRefused bool
	}{{"get /t", "offset", true, false}, {"get /t", "id", false, false}, {"delete /t", "offset", false, true}}
	for _, test := range tests {
		baseURL, _ := startPageServer(t, []string{`[]`})
		g := openGateway(t, nil, gateway.API{SpecData: formatListSpec(test.route, test.parameters), BaseURL: baseURL})
		isOffered := strings.Contains(string(g.Tools(t.Context())[0].InputSchema), "_pages")
		if result := mustCall(t.Context(), t, g, "list", `{"_pages":2}`); isOffered != test.isOffered || result.Refused != test.isRefused {
			t.Errorf("%+v: isOffered = %v, result = %s", test, isOffered, result.Text())
		}
	}
}

func TestFurtherPagesTakeRateLimitTokens(t *testing.T) {
	for name, arguments := range map[string]string{
		"list":                `{"_pages":5}`,
		"call_read_operation": `{"name":"list","_pages":5}`,
	} {
		baseURL, listQueries := startPageServer(t, []string{`{"items":[1],"next":"a"}`, `{"items":[2],"next":"b"}`, `{"items":[3],"next":"c"}`})
		api := gateway.API{SpecData: formatListSpec("get /t", `cursor={"type":"string"}`), BaseURL: baseURL}
		g := openGateway(t, &gateway.Options{Tools: gateway.ToolsSearch}, api)
		ctx := caller.NewContext(t.Context(), &caller.Caller{RateLimiter: rate.NewLimiter(rate.Every(time.Hour), 2)})
		result := mustCall(ctx, t, g, name, arguments)
		assertContains(t, result.Text(), "Page 4", "rate limit")
		if actual, expected := listQueries(), "? ?cursor=a ?cursor=b"; actual != expected || !result.IsError {
			t.Errorf("%s: got queries %q with IsError = %t, expected %q and an error", name, actual, result.IsError, expected)
		}
	}
}
