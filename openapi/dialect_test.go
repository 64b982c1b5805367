package openapi_test

import (
	"net/url"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestFastAPISpecFromLoopbackIsCalledAtItsOrigin(t *testing.T) {
	const (
		local      = "http://127.0.0.1:8000"
		production = "servers: [{url: 'https://api.example/v1'}]\n"
		generic    = "paths: {/a: {get: {operationId: find_a_get}}}\n"
		generated  = "paths: {/a: {get: {operationId: find_a_get, responses: {'200': {description: Successful Response}}}}}\n"
	)
	for _, c := range []struct{ location, document, override, expected string }{
		{local + "/openapi.json", production + generic + fastAPIComponents, "", local},
		{"http://localhost:8000/openapi.json", production + generated, "", "http://localhost:8000"},
		{local + "/v1/openapi.json", production + generated, "", local + "/v1"},
		{local + "/sub/openapi.json", "servers: [{url: 'http://127.0.0.1:9000'}, {url: /sub}]\n" + generated, "", local + "/sub"},
		{local + "/openapi.json", production + generated, "https://staging.example", "https://staging.example"},
		{local + "/openapi.json", production + generic, "", "https://api.example/v1"},
		{"https://docs.example/openapi.json", production + generated, "", "https://api.example/v1"},
	} {
		assertBaseURL(t, c.location, c.document, c.override, c.expected)
	}
}

func TestFastAPIRootPath(t *testing.T) {
	const generic = "servers: [{url: /api/sub}]\npaths: {/a: {get: {operationId: a}}}\n"
	const fastAPI = generic + fastAPIComponents
	for _, c := range []struct{ location, document, override, expected string }{
		{"http://notes/openapi.json", fastAPI, "", "http://notes"},
		{"http://notes/sub/openapi.json", fastAPI, "", "http://notes/sub"},
		{"http://notes/api/sub/openapi.json", fastAPI, "", "http://notes/api/sub"},
		{"http://notes/openapi.json", generic, "", "http://notes/api/sub"},
		{"http://notes/openapi.json", fastAPI, "https://proxy.example", "https://proxy.example/api/sub"},
		{"http://localhost:8000/openapi.json", fastAPI, "", "http://localhost:8000"},
		{"http://localhost:8000/openapi.json", fastAPI, "http://127.0.0.1:8000", "http://127.0.0.1:8000"},
		{"openapi.json", fastAPI, "http://notes", "http://notes/api/sub"},
	} {
		assertBaseURL(t, c.location, c.document, c.override, c.expected)
	}
}

func assertBaseURL(t *testing.T, location, document, override, expected string) {
	t.Helper()
	doc := parseDocument(t, header+document)
	doc.Location = location
	api, err := openapi.New(doc, nil)
	if err != nil {
		t.Fatal(err)
	}
	var overrideURL *url.URL
	if override != "" {
		overrideURL, _ = url.Parse(override)
	}
	if base, err := api.Operations[0].BaseURL(overrideURL); err != nil || base.String() != expected {
		t.Errorf("spec at %s with override %q: actual %v, %v, expected %s", location, override, base, err, expected)
	}
}

func TestFastAPIRequests(t *testing.T) {
	const (
		list     = "{name: X-Tag, in: header, schema: {type: array, items: {type: string}}}"
		cookie   = "{name: c, in: cookie, schema: {type: string}}"
		duration = "{type: string, format: duration}"
	)
	newSpec := func(parameters string) testSpec { return testSpec{parameters: parameters, root: fastAPIComponents} }
	runCallCases(t, []callCase{
		{"list header", newSpec(list), nil, `{"X-Tag":["a,b","é"]}`, "/t\nX-Tag: a,b|\xe9"},
		{"list header of another backend", testSpec{parameters: list}, nil, `{"X-Tag":["a","é"]}`, "/t\nX-Tag: a,é"},
		{"header outside Latin-1", newSpec(list), nil, `{"X-Tag":["€"]}`, `rejected: argument "X-Tag" is sent in a header, which`},
		{"line break in a list header", newSpec(list), nil, `{"X-Tag":["a","b\nc"]}`, `rejected: argument "X-Tag" is sent in a header and`},
		{"plain cookie", newSpec(cookie), nil, `{"c":"a%b"}`, "/t\nCookie: c=a%b"},
		{"quoted cookie", newSpec(cookie), nil, `{"c":"a b;\"é\n"}`, "/t\n" + `Cookie: c="a b\073\"\351\012"`},
		{"seconds", newSpec("{name: d, in: query, schema: {type: array, items: " + duration + "}}"), nil, `{"d":[1e3,-0.5,"P1D"]}`, "/t?d=PT1000S&d=-PT0.5S&d=P1D"},
	})
}
