package openapi_test

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// FuzzRequest gives unchecked bytes to every kind of argument.
func FuzzRequest(f *testing.F) {
	const file = "{properties: {p: {type: string, format: binary}}}"
	var operations []*openapi.Operation
	for _, s := range []testSpec{
		newParameterSpec("path"), newParameterSpec("path", "style: matrix"), newParameterSpec("path", "allowReserved: true"), newParameterSpec("query"), newParameterSpec("query", "style: deepObject"),
		newParameterSpec("header"), newParameterSpec("cookie"), newParameterSpec("cookie", "style: cookie"), newBodySpec("multipart/form-data", file),
		newBodySpec("application/x-www-form-urlencoded", record), newBodySpec("multipart/form-data", record), {body: record},
	} {
		operations = append(operations, s.loadOperation(f, nil))
	}
	for _, seed := range []string{`"a/../b"`, `{"a":[1,{"\r\n":null}]}`, `"data:a/b;name=c;base64,QQ=="`, `"file://%"`, `[`, `"`, ` `, ``} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		for _, o := range operations {
			if request, err := o.Request(maps.All(map[string][]byte{"p": raw}), nil); err == nil {
				checkSendable(t, request)
			}
		}
	})
}

func checkSendable(t *testing.T, request *openapi.Request) {
	t.Helper()
	sent, err := http.NewRequestWithContext(t.Context(), request.Method, "http://localhost"+request.Path+"?"+request.Query, nil)
	if err != nil {
		t.Fatal(err)
	}
	u := sent.URL
	if _, err := url.QueryUnescape(u.RawQuery); err != nil || u.Host != "localhost" || u.Fragment != "" || u.EscapedPath() != request.Path {
		t.Errorf("%q?%q is read as %#v", request.Path, request.Query, u)
	}
	for name, values := range request.Header {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
			t.Errorf("header %q: %q", name, values)
		}
	}
}

// FuzzTools checks the tools of any loadable document against the client rules.
func FuzzTools(f *testing.F) {
	f.Add(buildCyclicSpec(2))
	f.Add(newParameterSpec("path", "style: label").withRoute("PUT /{+p}/{q=a/*}?x={y}#z").String())
	f.Add(testSpec{body: "{$ref: A}", schemas: "A: {properties: {'a b': {oneOf: [{$ref: A}, {type: [array, string], prefixItems: [{const: 1}]}]}}}"}.String())
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := normalize.Parse(t.Context(), []byte(text), nil)
		if err != nil {
			return
		}
		api, err := openapi.New(doc, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, o := range api.Operations {
			if violations := listClientViolations(o); violations != nil {
				t.Error(violations)
			}
			if !jsontext.Value(o.InputSchema()).IsValid() || !jsontext.Value(o.FullShape(500)).IsValid() {
				t.Errorf("not JSON: %s", o.InputSchema())
			}
			arguments := map[string][]byte{}
			for _, argument := range o.Arguments() {
				arguments[argument.Name] = []byte("1")
			}
			if request, err := o.Request(maps.All(arguments), nil); err == nil {
				checkSendable(t, request)
			}
		}
	})
}
