package openapi_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestMethods(t *testing.T) {
	var actual []string
	for _, o := range loadAPI(t, header+"paths: {/a: {get: {}, head: {}, query: {}, put: {}, delete: {}, post: {}, patch: {}}}", nil).Operations {
		switch {
		case o.Safe() && o.Idempotent():
			actual = append(actual, o.Method+" reads")
		case o.Idempotent():
			actual = append(actual, o.Method+" repeats")
		}
	}
	if diff := cmp.Diff([]string{"GET reads", "HEAD reads", "QUERY reads", "PUT repeats", "DELETE repeats"}, actual); diff != "" {
		t.Error(diff)
	}
}

func TestOperationParametersReplaceThoseOfThePath(t *testing.T) {
	o := loadAPI(t, header+`paths: {/a: {parameters: [{name: X-A, in: header, schema: {}}, {name: b, in: query, schema: {}}],
  get: {parameters: [{$ref: '#/components/parameters/A'}]}}}
components: {parameters: {A: {name: x-a, in: header, required: true, schema: {}}}}`, nil).Operations[0]
	expected := []openapi.Argument{{Name: "x-a", WireName: "x-a", In: "header", Required: true}, {Name: "b", WireName: "b", In: "query"}}
	if diff := cmp.Diff(expected, o.Arguments()); diff != "" {
		t.Error(diff)
	}
}

func TestSecurity(t *testing.T) {
	api := loadAPI(t, header+`security: [{key: [], oauth: [read]}, {}]
paths: {/a: {get: {}, put: {security: []}, post: {security: [{basic: []}]}}}
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: k}
    basic: {type: http, scheme: Basic}
    oauth: {type: oauth2, flows: {password: {tokenUrl: /token, scopes: {write: w, read: r}}}}`, nil)
	key := &openapi.Scheme{Name: "key", Type: "apiKey", In: "query", Key: "k"}
	basic := &openapi.Scheme{Name: "basic", Type: "http", HTTPScheme: "basic"}
	oauth := &openapi.Scheme{Name: "oauth", Type: "oauth2", Flows: []openapi.Flow{{Kind: "password", TokenURL: "/token", Scopes: []string{"write", "read"}}}}
	if diff := cmp.Diff([]*openapi.Scheme{key, basic, oauth}, api.Schemes); diff != "" {
		t.Error(diff)
	}
	for i, expected := range [][]openapi.Requirement{{{{Scheme: key}, {Scheme: oauth, Scopes: []string{"read"}}}, {}}, nil, {{{Scheme: basic}}}} {
		o := api.Operations[i]
		if diff := cmp.Diff(expected, o.Security); diff != "" || o.Public != (expected == nil) {
			t.Errorf("%s: public %t\n%s", o.Method, o.Public, diff)
		}
	}
}

func TestBaseURL(t *testing.T) {
	var text string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }))
	defer server.Close()
	const remote = true
	for _, c := range []struct {
		servers, operation string
		remote             bool
		override, expected string
	}{
		{"{url: 'https://a.example/v1/'}, {url: 'https://b.example'}", "", !remote, "", "https://a.example/v1"},
		{"{url: 'https://{r}.example:{p}', variables: {r: {default: eu}, p: {default: 8443}}}", "", !remote, "", "https://eu.example:8443"},
		{"{url: 'https://a.example'}", "servers: [{url: 'https://upload.example'}]", !remote, "", "https://upload.example"},
		{"{url: 'wss://a.example'}, {url: /v1}, {url: '//b.example'}", "", !remote, "", "https://b.example"},
		{"", "", !remote, "", "the spec declares no server: pass --base-url"},
		{"{url: /v1}", "", !remote, "", `the spec's server "/v1" is relative`},
		{"{url: 'https://{tenant}.example'}", "", !remote, "", `the spec's server "https://{tenant}.example" has a variable without a default`},
		{"", "", remote, "", server.URL},
		{"{url: /v1}", "", remote, "", server.URL + "/v1"},
		{"{url: ../api}", "", remote, "", server.URL + "/app/api"},
		{"{url: ../api}", "", remote, "http://o.example", "http://o.example/app/api"},
		{"{url: /v1}", "", !remote, "http://o.example/", "http://o.example/v1"},
		{"{url: /v1}", "", !remote, "http://o.example/a%2Fb/", "http://o.example/a%2Fb"},
		{"{url: 'https://a.example/v1'}", "servers: [{url: 'https://upload.example/u'}]", !remote, "http://o.example", "http://o.example"},
	} {
		text = testSpec{root: "servers: [" + c.servers + "]", operation: c.operation}.String()
		api := loadAPI(t, text, nil)
		if c.remote {
			api = loadFile(t, server.URL+"/app/docs/spec.yaml?key=secret")
		}
		var override *url.URL
		if c.override != "" {
			override, _ = url.Parse(c.override)
		}
		base, err := api.Operations[0].BaseURL(override)
		if err == nil && base.String() != c.expected || err != nil && !strings.HasPrefix(err.Error(), c.expected) {
			t.Errorf("%+v: actual %v, %v", c, base, err)
		}
	}
}

func TestFixedArguments(t *testing.T) {
	set := func(name, value string) *openapi.Options {
		return &openapi.Options{Set: map[string]string{name: value}}
	}
	field := func(schema string) testSpec { return newOptionalBodySpec("{properties: {a: {}, p: " + schema + "}}") }
	both := testSpec{route: "PUT /{p}", parameters: "{name: p, in: path, schema: {}}", body: "{properties: {p: {}}, additionalProperties: true}"}
	filter := testSpec{parameters: "{name: org, in: query, schema: {}}, {name: p, in: query, schema: {}}"}
	keyed := newParameterSpec("query")
	keyed.root = "components: {securitySchemes: {k: {type: apiKey, in: query, name: key}}}"
	const protected = " is set by the server's configuration"
	runCallCases(t, []callCase{
		{"path", newParameterSpec("path"), set("p", "a/b"), `{}`, "/t/a%2Fb"},
		{"header in any case", newParameterSpec("header"), set("P", "a"), `{}`, "/t\nP: a"},
		{"digits as a string", field("{type: string}"), set("p", "007"), `{"a":1}`, sentJSON + `{"a":1,"p":"007"}`},
		{"integer", field("{type: integer}"), set("p", "7"), `{}`, sentJSON + `{"p":7}`},
		{"array", field("{type: array}"), set("p", "[1, 2]"), `{}`, sentJSON + `{"p":[1,2]}`},
		{"one item", field("{type: array, items: {type: integer}}"), set("p", "1"), `{}`, sentJSON + `{"p":[1]}`},
		{"by the spec's name", both, set("p", "x"), `{}`, "/x\nContent-Type: application/json\n" + `{"p":"x"}`},
		{"by the argument's name", both, set("path_p", "x"), `{"p":1}`, "/x\nContent-Type: application/json\n" + `{"p":1}`},
		{"overridden", newParameterSpec("query"), set("p", "x"), `{"p":"y"}`, `rejected: argument "p"` + protected},
		{"specified as an extra property", both, set("p", "x"), `{"P":"y"}`, `rejected: argument "P"` + protected},
		{"specified in an exploded object", filter, set("org", "x"), `{"p":{"org":"y"}}`, `rejected: argument "p" has the property "org", which` + protected},
		{"credential in an exploded object", keyed, nil, `{"p":{"key":["y"]}}`, `rejected: argument "p" has the property "key"`},
		{"credential as an extra", keyed, nil, `{"key":"y"}`, `rejected: argument "key"` + protected},
	})
	o := filter.loadOperation(t, set("org", "x"))
	if plain, _ := o.PlainSchema(); strings.Contains(string(plain)+string(o.InputSchema())+string(o.FullShape(1000)), "org") {
		t.Errorf("a fixed argument is advertised: %s", plain)
	}
	for name, expected := range map[string]string{
		"q": "--set q: no operation has an argument of that name",
		"p": "--set p: the value does not match the argument's type",
	} {
		if _, err := openapi.New(parseDocument(t, field("{type: integer}").String()), set(name, "1.5")); err == nil || err.Error() != expected {
			t.Errorf("actual %v, expected %s", err, expected)
		}
	}
}

func TestDiagnostics(t *testing.T) {
	var actual []string
	for _, d := range loadAPI(t, header+`paths:
  /a:
    get: {x-mcp: {hidden: true}}
    put:
      x-mcp: {name: a b}
      parameters:
        - {name: 'X: Y', in: header, schema: {}}`, nil).Diagnostics() {
		actual = append(actual, d.Pointer+" "+normalize.Diagnostic{Kind: d.Kind, File: "f", Line: d.Line, Message: d.Message}.String())
	}
	expected := []string{
		"/paths/~1a/get f:5: ignored: GET /a: hidden by x-mcp",
		`/paths/~1a/put f:7: repaired: PUT /a: x-mcp name "a b" is already in use or is not a valid tool name; the tool is a_b`,
		`/paths/~1a/put f:9: omitted: PUT /a: parameter "X: Y": HTTP does not allow this name for a header`,
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestDescription(t *testing.T) {
	for operation, expected := range map[string]string{
		"":                                      "GET /t",
		"summary: List, description: All of it": "List\n\nAll of it\n\nGET /t",
		"summary: List, description: List it.":  "List it.\n\nGET /t",
		"summary: List, deprecated: true":       "List\n\nGET /t (deprecated)",
		"summary: A, description: B, x-mcp: {description: C}": "C\n\nGET /t",
		"description: " + strings.Repeat("é", 3000):           strings.Repeat("é", 994) + "…\n\nGET /t",
	} {
		if actual := (testSpec{operation: operation}).loadOperation(t, nil).Description(); actual != expected {
			t.Errorf("%.60s: actual %q", operation, actual)
		}
	}
	api := loadAPI(t, "openapi: 3.1.0\ninfo: {title: Shop, summary: Sells tea., description: '**Be** kind.', version: 2}\npaths: {}", nil)
	if api.Instructions != "Shop\n\nSells tea.\n\nBe kind." || api.Version != "2" {
		t.Errorf("actual %+v", api)
	}
}
