package openapi_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestPath(t *testing.T) {
	const (
		empty = `rejected: argument "p" is part of the path and cannot be empty`
		dots  = `rejected: argument "p" is part of the path and cannot have "." or ".."`
	)
	one, many := newParameterSpec("path"), newParameterSpec("path", "x-multi-segment: true")
	runCallCases(t, []callCase{
		{"one segment", one, nil, `{"p":"x/y?z#;%2F"}`, "/t/x%2Fy%3Fz%23%3B%252F"},
		{"dots in a name", one, nil, `{"p":"..a.b..."}`, "/t/..a.b..."},
		{"missing", one, nil, `{}`, `rejected: argument "p" is required`},
		{"null", one, nil, `{"p":null}`, `rejected: argument "p" is required`},
		{"empty on a write", one.withRoute("DELETE /t/{p}"), nil, `{"p":""}`, empty},
		{"empty before another segment", one.withRoute("GET /t/{p}/z"), nil, `{"p":""}`, empty},
		{"empty at the end of a read", one, nil, `{"p":""}`, "/t/"},
		{"empty before a trailing slash", one.withRoute("GET /t/{p}/"), nil, `{"p":""}`, "/t/"},
		{"a slash as one segment", one, nil, `{"p":"/"}`, "/t/%2F"},
		{"empty array", one, nil, `{"p":[]}`, empty},
		{"array of an empty string", one, nil, `{"p":[""]}`, empty},
		{"dot", one, nil, `{"p":"."}`, dots},
		{"dots in an array", one, nil, `{"p":[".."]}`, dots},
		{"dots inside", one, nil, `{"p":"a/../b"}`, dots},
		{"dots with a backslash", one, nil, `{"p":"..\\b"}`, dots},
		{"dots with a matrix parameter", many, nil, `{"p":"..;/b"}`, dots},
		{"dots with a label", newParameterSpec("path", "style: label"), nil, `{"p":"."}`, dots},
		{"escaped dots", newParameterSpec("path", "allowReserved: true"), nil, `{"p":"%2e%2E/b"}`, dots},
		{"multi-segment", many, nil, `{"p":"a/b:c?"}`, "/t/a/b%3Ac%3F"},
		{"leading slash", many, nil, `{"p":"/a/b"}`, "/t/a/b"},
		{"only a slash on a write", many.withRoute("DELETE /t/{p}"), nil, `{"p":"/"}`, empty},
		{"only a slash on a read", many, nil, `{"p":"/"}`, "/t/"},
		{"reserved", newParameterSpec("path", "allowReserved: true"), nil, `{"p":"a/b:c?#"}`, "/t/a/b:c%3F%23"},
		{"skip encoding", newParameterSpec("path", "x-ms-skip-url-encoding: true"), nil, `{"p":"a/b%20c"}`, "/t/a/b%20c"},
		{"plus", one.withRoute("GET /v1/{+p}:run"), nil, `{"p":"a/b"}`, "/v1/a/b:run"},
		{"greedy", one.withRoute("GET /{p+}"), nil, `{"p":"a/b"}`, "/a/b"},
		{"pattern", one.withRoute("GET /{p:[a-z]+}"), nil, `{"p":"a/b"}`, "/a%2Fb"},
		{"pattern with braces", one.withRoute("GET /{p:[0-9]{3}}/z"), nil, `{"p":123}`, "/123/z"},
		{"pattern of anything", one.withRoute("GET /{p:.+}"), nil, `{"p":"a/b"}`, "/a/b"},
		{"pattern of segments", one.withRoute("GET /{p=a/*}"), nil, `{"p":"a/b"}`, "/a/b"},
		{"keep slashes", one, &openapi.Options{KeepSlashes: []string{"p"}}, `{"p":"a/b c"}`, "/t/a/b%20c"},
		{"used twice", one.withRoute("GET /{p}/é/{p}.json"), nil, `{"p":1}`, "/1/%C3%A9/1.json"},
	})
}

// net/url must decode any string unchanged from its location.
func TestStringArgumentsRoundTrip(t *testing.T) {
	o := testSpec{route: "GET /a/{p}/z", parameters: "{name: p, in: path, schema: {}}, {name: q, in: query, schema: {}}"}.loadOperation(t, nil)
	piece := rapid.OneOf(rapid.SampledFrom([]string{"/", ".", "..", "%", "%2F", "?", "#", "&", "=", "+", " ", ";", `\`}), rapid.String())
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(rt, "pieces"), "")
		quoted, _ := jsontext.AppendQuote(nil, text)
		request, err := o.Request(iterateArguments(t, `{"p":`+string(quoted)+`,"q":`+string(quoted)+`}`), nil)
		if err != nil {
			if text != "" && !strings.Contains(text, ".") {
				rt.Fatal(err)
			}
			return
		}
		u, err := url.Parse("http://localhost" + request.Path + "?" + request.Query)
		if err != nil {
			rt.Fatal(err)
		}
		if u.Path != "/a/"+text+"/z" || strings.Count(u.EscapedPath(), "/") != 3 || slices.Contains(strings.Split(u.Path, "/"), "..") {
			rt.Errorf("path %q", request.Path)
		}
		if query := u.Query(); len(query) != 1 || query.Get("q") != text {
			rt.Errorf("query %q", request.Query)
		}
	})
}
