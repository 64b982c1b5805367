package gateway_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestArgumentsReachTheBackendTyped(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{}, nil)
	for _, tc := range []struct{ name, tool, arguments, expected string }{
		{"quoted scalars", "list_lamps", `{"top_k":"5","lit":"false"}`, "GET /v1/lamps?top_k=5&lit=false"},
		{"timestamp for a date", "list_lamps", `{"since":"2027-03-04T00:00:00.000Z"}`, "GET /v1/lamps?since=2027-03-04"},
		{"header and cookie", "list_lamps", `{"X-Shop":"7","theme":"dark"}`, "GET /v1/lamps 7 theme=dark"},
		{"all as text", "list_lamps", `" {\"top_k\":\"5\"}\n"`, "GET /v1/lamps?top_k=5"},
		{"absent", "list_lamps", ``, "GET /v1/lamps"},
		{"null", "list_lamps", `null`, "GET /v1/lamps"},
		{"empty text", "list_lamps", `""`, "GET /v1/lamps"},
		{"large id", "get_lamp", `{"id":"9007199254740993"}`, "GET /v1/lamps/9007199254740993"},
		{"empty list as text", "create_order", `{"lines":"[]"}`, `POST /v1/orders {"lines":[]}`},
		{"text at depth", "create_order", `{"lines":"[{\"qty\":\"2\",\"price\":\"1.10\"}]"}`, `POST /v1/orders {"lines":[{"qty":2,"price":1.10}]}`},
		{"valid values stay", "create_order", `{"note":"5","due":null,"lines":[]}`, `POST /v1/orders {"note":"5","due":null,"lines":[]}`},
		{"date for a time", "create_order", `{"due":"2027-03-04","lines":[]}`, `POST /v1/orders {"due":"2027-03-04T00:00:00Z","lines":[]}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			result := mustCall(t.Context(), t, g, tc.tool, tc.arguments)
			if actual := backend.takeRequests(); actual != tc.expected {
				t.Errorf("sent %q, expected %q", actual, tc.expected)
			}
			if result.IsError || string(result.Blocks[0].Data) != `{"id":9007199254740993}` {
				t.Errorf("result: %s", result.Text())
			}
		})
	}
}

// On stdio, the reader only finds where large arguments end.
func TestLargeMalformedArgumentsSendNothing(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{}, &gateway.Options{Lenient: true})
	for _, lines := range []string{`[1,]`, `[{]}`, `[NaN]`, "[\"\t\"]", strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)} {
		var answer strings.Builder
		call := `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"create_order","arguments":{"note":"` +
			strings.Repeat("x", 10_000) + `","lines":` + lines + `}},"id":7}`
		if err := g.ServeStdio(t.Context(), strings.NewReader(call), &answer); err != nil || backend.takeRequests() != "" {
			t.Errorf("%.10s: %v, or a request was sent", lines, err)
		}
		assertContains(t, answer.String(), `"id":7`, `"isError":true`, "JSON")
	}
}

func TestUnrepairableArgumentsSendNothing(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{}, nil)
	for arguments, fragment := range map[string][]string{
		`{"top_k":"many"}`: {"top_k", "many", "integer"},
		`{"top_k":"1.5"}`:  {"top_k"},
		`{"since":"soon"}`: {"since"},
		`{"topn":5}`:       {"topn", "top_k"},
		`{"_jq":".id"}`:    {"_jq"},
		`"{\"top_k\":"`:    {"JSON"},
		`"[5]"`:            {"object"},
	} {
		result := mustCall(t.Context(), t, g, "list_lamps", arguments)
		if sent := backend.takeRequests(); !result.IsError || !result.Refused || sent != "" {
			t.Errorf("%s: sent %q, result %s", arguments, sent, result.Text())
		}
		assertContains(t, result.Text(), fragment...)
	}
}

func TestLenientSendsInvalidArgumentsButNotMalformedJSON(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{}, &gateway.Options{Lenient: true})
	result := mustCall(t.Context(), t, g, "list_lamps", `{"top_k":"all","lit":"yes"}`)
	if actual, expected := backend.takeRequests(), "GET /v1/lamps?top_k=all&lit=true"; actual != expected {
		t.Errorf("sent %q, expected %q", actual, expected)
	}
	assertContains(t, result.Text(), "top_k")
	if result := mustCall(t.Context(), t, g, "list_lamps", `"{\"top_k\":"`); !result.Refused || backend.takeRequests() != "" {
		t.Errorf("malformed text: %s", result.Text())
	}
}

func TestOnlyMeaningChangingRepairsGetANote(t *testing.T) {
	g, _ := openShopGateway(t, gateway.API{}, nil)
	quiet := mustCall(t.Context(), t, g, "list_lamps", `{"top_k":"5"}`)
	if len(quiet.Blocks) != 1 || len(quiet.Repairs) != 1 {
		t.Errorf("%s, %v", quiet.Text(), quiet.Repairs)
	}
	encoded, _ := quiet.MarshalJSON()
	assertContains(t, string(encoded), `"gateway/repairCount":1`, "top_k")
	assertContains(t, mustCall(t.Context(), t, g, "list_lamps", `{"lit":""}`).Text(), "lit")
}

func TestUnknownToolSuggestsTheNearest(t *testing.T) {
	g, _ := openShopGateway(t, gateway.API{}, nil)
	_, err := g.Call(t.Context(), "list_lamp", nil)
	if !errors.Is(err, gateway.ErrUnknownTool) || !strings.Contains(err.Error(), "did you mean list_lamps") {
		t.Errorf("got %v", err)
	}
}

func TestDryRunShowsTheRequestWithoutItsSecret(t *testing.T) {
	getenv := func(name string) string { return map[string]string{"GATEWAY_TOKEN": "planted-secret"}[name] }
	g, backend := openShopGateway(t, gateway.API{}, &gateway.Options{Getenv: getenv})
	result, err := g.DryRun(t.Context(), "delete_lamp", []byte(`{"id":"3"}`))
	if err != nil || backend.takeRequests() != "" || strings.Contains(result.Text(), "planted-secret") {
		t.Fatalf("%v: %s", err, result.Text())
	}
	assertContains(t, result.Text(), "DELETE", "/v1/lamps/3", "Authorization")
}

func TestBackendFailuresAreToolErrors(t *testing.T) {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			<-r.Context().Done()
		}
		http.Error(w, "no such lamp", http.StatusNotFound)
	}))
	g := openGateway(t, &gateway.Options{Timeout: time.Second}, gateway.API{Spec: shopSpec, BaseURL: backend.URL})
	check := func(tool string, fragment ...string) {
		t.Helper()
		result := mustCall(t.Context(), t, g, tool, `{"id":1}`)
		if !result.IsError || result.Refused {
			t.Errorf("%s: %+v", tool, result)
		}
		assertContains(t, result.Text(), fragment...)
	}
	check("get_lamp", "404", "no such lamp")
	check("delete_lamp", "may have")
	backend.Close()
	check("get_lamp", strings.TrimPrefix(backend.URL, "http://"), "refused")
}

func TestNewNamesTheCause(t *testing.T) {
	spec := func(text string) []gateway.API { return []gateway.API{{SpecData: []byte(text)}} }
	for fragment, apis := range map[string][]gateway.API{
		"no spec":          nil,
		"put http://":      {{Spec: "localhost:8000"}},
		"missing.yaml":     {{Spec: "testdata/missing.yaml"}},
		"spec:2":           spec("openapi: 3.1.0\ninfo: a: b"),
		"OpenAPI":          spec(`{"name":"package"}`),
		"--base-url":       {{Spec: shopSpec}},
		"absolute http":    {{Spec: shopSpec, BaseURL: "localhost:8000"}},
		"needs a name":     {{Spec: shopSpec}, {Spec: shopSpec}},
		"API a-auth would": {{Name: "a", Spec: shopSpec}, {Name: "a-auth", Spec: shopSpec}},
		"share credential": {{Name: "a-b", Spec: shopSpec}, {Name: "A_B", Spec: shopSpec}},
	} {
		if _, err := gateway.New(t.Context(), apis, nil); err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got %v, expected %q in it", err, fragment)
		}
	}
}

func TestAllRepairsApplyBeyondTheReportLimit(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{}, nil)
	result := mustCall(t.Context(), t, g, "create_order", `{"lines":[`+strings.Repeat(`{"qty":"2"},`, 10_500)+`{}]}`)
	if sent := strings.Count(backend.takeRequests(), `{"qty":2}`); sent != 10_500 || len(result.Repairs) != 10_000 || result.Repairs[9_999].Path != "lines[9999].qty" {
		t.Errorf("%d repaired, %d kept", sent, len(result.Repairs))
	}
}

func TestOnFirstCallRunsOnceAfterTheToolList(t *testing.T) {
	invocationCount := 0
	g, _ := openShopGateway(t, gateway.API{}, &gateway.Options{OnFirstCall: func() { invocationCount++ }})
	name := g.Tools(t.Context())[0].Name
	if invocationCount != 0 {
		t.Fatal("OnFirstCall ran before a call")
	}
	for range 2 {
		if _, err := g.Call(t.Context(), name, nil); err != nil || invocationCount != 1 {
			t.Fatalf("OnFirstCall ran %d times, expected once; error %v", invocationCount, err)
		}
	}
}
