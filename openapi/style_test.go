package openapi_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// TestStyleTable checks the table of style examples in the OpenAPI specification.
func TestStyleTable(t *testing.T) {
	data, err := os.ReadFile(getExternalFilePath(t, "TESTDATA_DIR", "oai/style-examples.json"))
	if err != nil {
		t.Fatal(err)
	}
	var table struct {
		Values   map[string]jsontext.Value
		Versions map[string][]struct {
			Style, Value, Wire string
			Explode            bool
		}
	}
	if err := json.Unmarshal(data, &table, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	for _, version := range []string{"3.1.2", "3.2.0"} {
		if len(table.Versions[version]) == 0 {
			t.Fatalf("no rows for %s", version)
		}
		for _, row := range table.Versions[version] {
			if row.Value == "undefined" {
				continue
			}
			in, route, before := "query", "GET /t", "/t?"
			switch row.Style {
			case "simple", "label", "matrix":
				in, route, before = "path", "GET /t/{color}", "/t/"
			case "cookie":
				in, before = "cookie", "/t\nCookie: "
			}
			parameter := fmt.Sprintf("{name: color, in: %s, style: %s, explode: %t, schema: {}}", in, row.Style, row.Explode)
			o := testSpec{version: version, route: route, parameters: parameter}.loadOperation(t, nil)
			if actual := formatRequest(t, o, `{"color":`+string(table.Values[row.Value])+`}`, nil); actual != before+row.Wire {
				t.Errorf("%s %+v: actual %q", version, row, actual)
			}
		}
	}
}

// newParameterSpec describes a GET with the one parameter p.
func newParameterSpec(location string, more ...string) testSpec {
	s := testSpec{version: "3.2.0", parameters: "{name: p, in: " + location + ", schema: {}, " + strings.Join(more, ", ") + "}"}
	if location == "path" {
		s.route = "GET /t/{p}"
	}
	return s
}

func (s testSpec) withRoute(route string) testSpec {
	s.route = route
	return s
}

func TestQuery(t *testing.T) {
	jsonContent := testSpec{parameters: "{name: p, in: query, content: {application/json: {schema: {}}}}"}
	wholeQuery := func(mediaType string) testSpec {
		return testSpec{version: "3.2.0", parameters: "{name: p, in: querystring, content: {" + mediaType + ": {schema: {}}}}"}
	}
	runCallCases(t, []callCase{
		{"string stays a string", newParameterSpec("query"), nil, `{"p":"x&y=\u00fc #+"}`, "/t?p=x%26y%3D%C3%BC%20%23%2B"},
		{"digits are kept", newParameterSpec("query"), nil, `{"p":12345678901234567890.10}`, "/t?p=12345678901234567890.10"},
		{"empty string is sent", newParameterSpec("query"), nil, `{"p":""}`, "/t?p="},
		{"null is not", newParameterSpec("query"), nil, `{"p":null}`, "/t"},
		{"nor an empty array", newParameterSpec("query"), nil, `{"p":[]}`, "/t"},
		{"null items", newParameterSpec("query"), nil, `{"p":[1,null,false]}`, "/t?p=1&p=false"},
		{"objects in an array", newParameterSpec("query"), nil, `{"p":[{"a": 1}]}`, "/t?p=%7B%22a%22%3A1%7D"},
		{"nested exploded object", newParameterSpec("query"), nil, `{"p":{"a":[1,2],"b":{"c":3}}}`, "/t?a=1&a=2&b%5Bc%5D=3"},
		{"comma in an item", newParameterSpec("query", "explode: false"), nil, `{"p":["a,b","c"]}`, "/t?p=a%2Cb,c"},
		{"pipe in an item", newParameterSpec("query", "style: pipeDelimited"), nil, `{"p":["a|b"]}`, `rejected: argument "p" has an item that contains '|'`},
		{"exploded pipes", newParameterSpec("query", "style: pipeDelimited", "explode: true"), nil, `{"p":["a|b","c"]}`, "/t?p=a%7Cb&p=c"},
		{"tabs", newParameterSpec("query", "x-collectionFormat: tsv"), nil, `{"p":["a","b"]}`, "/t?p=a%09b"},
		{"deep", newParameterSpec("query", "style: deepObject"), nil, `{"p":{"a":{"b":[1,{"c":2}]},"d":3}}`, "/t?p%5Ba%5D%5Bb%5D%5B0%5D=1&p%5Ba%5D%5Bb%5D%5B1%5D%5Bc%5D=2&p%5Bd%5D=3"},
		{"deep scalar", newParameterSpec("query", "style: deepObject"), nil, `{"p":5}`, "/t?p=5"},
		{"reserved", newParameterSpec("query", "allowReserved: true"), nil, `{"p":"a/b:c%2F&d=e#+5%"}`, "/t?p=a/b:c%2F%26d%3De%23%2B5%25"},
		{"JSON object", jsonContent, nil, `{"p":{"a": null}}`, "/t?p=%7B%22a%22%3Anull%7D"},
		{"JSON string", jsonContent, nil, `{"p":"a"}`, "/t?p=%22a%22"},
		{"JSON empty array on a write", jsonContent.withRoute("DELETE /t"), nil, `{"p":[]}`, "/t?p=%5B%5D"},
		{"whole query as a form", wholeQuery("application/x-www-form-urlencoded"), nil, `{"p":{"a":"x y","b":[1,2]}}`, "/t?a=x%20y&b=1&b=2"},
		{"whole query as JSON", wholeQuery("application/json"), nil, `{"p":{"a":1}}`, "/t?%7B%22a%22%3A1%7D"},
		{"order of the spec", testSpec{parameters: "{name: b, in: query, schema: {}}, {name: a, in: query, schema: {}}"}, nil, `{"a":1,"b":2}`, "/t?b=2&a=1"},
		{"fixed pair", newParameterSpec("query").withRoute("GET /t?kind=a b#second"), nil, `{"p":1}`, "/t?kind=a%20b&p=1"},
		{"fixed pair replaced", newParameterSpec("query").withRoute("GET /t?p=0"), nil, `{"p":1}`, "/t?p=1"},
		{"illustrated pair", newParameterSpec("query").withRoute("GET /t?p={p}"), nil, `{}`, "/t"},
		{"query template", newParameterSpec("query").withRoute("GET /t{?p}"), nil, `{"p":1}`, "/t?p=1"},
		{"path parameter in a fixed pair", newParameterSpec("path").withRoute("GET /t?q={p}"), nil, `{"p":"a&b"}`, "/t?q=a%26b"},
		{"undeclared", newParameterSpec("query"), nil, `{"other":1}`, "/t?other=1"},
		{"repeated", newParameterSpec("query"), nil, `{"p":1,"p":2}`, `rejected: argument "p" is specified more than once`},
	})
}

func TestEmptyFilterOnAWrite(t *testing.T) {
	const rejected = `rejected: argument "p" is or contains a null or empty value`
	remove := newParameterSpec("query").withRoute("DELETE /t")
	runCallCases(t, []callCase{
		{"array", remove, nil, `{"p":[]}`, rejected},
		{"array of nulls", remove, nil, `{"p":[null]}`, rejected},
		{"object", remove, nil, `{"p":{}}`, rejected},
		{"nested array", newParameterSpec("query", "style: deepObject").withRoute("POST /t"), nil, `{"p":{"a":1,"ids":[]}}`, rejected},
		{"unexploded array", newParameterSpec("query", "explode: false").withRoute("PATCH /t"), nil, `{"p":[]}`, rejected},
		{"null", remove, nil, `{"p":null}`, rejected},
		{"null item", remove, nil, `{"p":[1,null]}`, rejected},
		{"undeclared null", remove, nil, `{"other":null}`, `rejected: argument "other" is or contains`},
		{"null header", newParameterSpec("header").withRoute("DELETE /t"), nil, `{"p":null}`, rejected},
		{"empty cookie", newParameterSpec("cookie").withRoute("DELETE /t"), nil, `{"p":[]}`, rejected},
		{"null in the query of an action", newParameterSpec("query").withRoute("POST /t"), nil, `{"p":null}`, "/t"},
		{"required object", newParameterSpec("query", "required: true").withRoute("POST /t"), nil, `{"p":{}}`, "/t"},
		{"omitted", remove, nil, `{}`, "/t"},
	})
}

func TestHeadersAndCookies(t *testing.T) {
	const control = `rejected: argument "p" is sent in a header`
	runCallCases(t, []callCase{
		{"not escaped", newParameterSpec("header"), nil, `{"p":"a b/c%"}`, "/t\nP: a b/c%"},
		{"array", newParameterSpec("header"), nil, `{"p":[1,2]}`, "/t\nP: 1,2"},
		{"object", newParameterSpec("header", "explode: true"), nil, `{"p":{"a":1,"b":2}}`, "/t\nP: a=1,b=2"},
		{"pipes", newParameterSpec("header", "x-collectionFormat: pipes"), nil, `{"p":[1,2]}`, "/t\nP: 1|2"},
		{"null", newParameterSpec("header"), nil, `{"p":null}`, "/t"},
		{"line break", newParameterSpec("header"), nil, `{"p":"a\nB: c"}`, control},
		{"line break in an item", newParameterSpec("header"), nil, `{"p":["a","\r"]}`, control},
		{"line break in a key", newParameterSpec("header"), nil, `{"p":{"\n":1}}`, control},
		{"NUL", newParameterSpec("header"), nil, `{"p":"\u0000"}`, control},
		{"cookie", newParameterSpec("cookie"), nil, `{"p":"a; b=c\n"}`, "/t\nCookie: p=a%3B%20b=c%0A"},
		{"cookie array", newParameterSpec("cookie"), nil, `{"p":[1,2]}`, "/t\nCookie: p=1; p=2"},
		{"cookie style", newParameterSpec("cookie", "style: cookie"), nil, `{"p":"50%"}`, "/t\nCookie: p=50%"},
		{"cookie style with a semicolon", newParameterSpec("cookie", "style: cookie"), nil, `{"p":"a; admin=1"}`, `rejected: argument "p" is sent as a cookie`},
		{"cookie style with a line break", newParameterSpec("cookie", "style: cookie"), nil, `{"p":"a\n"}`, control},
		{"cookies share a header", testSpec{parameters: "{name: a, in: cookie, schema: {}}, {name: cookie, in: header, schema: {}}"}, nil, `{"a":1,"cookie":"b=2"}`, "/t\nCookie: a=1; b=2"},
		{"accept prefers JSON", testSpec{operation: "responses: {'200': {content: {text/xml: {}, application/hal+json: {}}}}"}, nil, `{}`, "/t\nAccept: application/hal+json"},
		{"accept ignores errors", testSpec{operation: "responses: {'200': {content: {image/png: {}, image/gif: {}}}, '422': {content: {application/json: {}}}}"}, nil, `{}`, "/t\nAccept: image/png, image/gif"},
	})
}

func TestSwaggerArrays(t *testing.T) {
	const grid = "type: array, items: {type: array"
	for _, c := range []struct{ parameter, arguments, expected string }{
		{"in: query, collectionFormat: pipes, " + grid + "}", `[[1,2],[3]]`, "/t?p=1%2C2%7C3"},
		{"in: query, collectionFormat: multi, " + grid + ", collectionFormat: pipes}", `[[1,2],[3]]`, "/t?p=1%7C2&p=3"},
		{"in: header, " + grid + ", collectionFormat: ssv}", `[[1,2],[3]]`, "/t\nP: 1 2,3"},
		{"in: formData, " + grid + ", collectionFormat: pipes}", `[[1,2],[3]]`, "/t\nContent-Type: application/x-www-form-urlencoded\np=1%7C2,3"},
		{"in: query, collectionFormat: pipes, " + grid + "}", `[["a,b"]]`, `rejected: argument "p" has an item that contains ',', which separates the items`},
		{"in: header, collectionFormat: pipes, type: array", `["a|b"]`, `rejected: argument "p" has an item that contains '|', which separates the items`},
	} {
		o := loadAPI(t, "{swagger: '2.0', paths: {/t: {post: {parameters: [{name: p, "+c.parameter+"}]}}}}", nil).Operations[0]
		if actual := formatRequest(t, o, `{"p":`+c.arguments+`}`, nil); actual != c.expected {
			t.Errorf("%s: actual %q, expected %q", c.parameter, actual, c.expected)
		}
	}
}
