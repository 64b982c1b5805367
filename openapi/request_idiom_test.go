package openapi_test

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestWildcardMediaType(t *testing.T) {
	const wildcard = "'*/*': {schema: {type: string}}"
	runCallCases(t, []callCase{
		{"alone", testSpec{content: wildcard}, nil, `{"body":"a\nb"}`, "/t\nContent-Type: text/plain\na\nb"},
		{"beside a specific type", testSpec{content: wildcard + ", text/markdown: {}"}, nil, `{"body":"# a"}`, "/t\nContent-Type: text/markdown\n# a"},
	})
}

func TestVersionHeaderDefault(t *testing.T) {
	spec := testSpec{parameters: "{name: Api-Version, in: header, required: true, schema: {type: string, default: v2}}, " +
		"{name: X-Mode, in: header, schema: {type: string, default: fast}}"}
	runCallCases(t, []callCase{
		{"omitted", spec, nil, `{}`, "/t\nApi-Version: v2"},
		{"given", spec, nil, `{"Api-Version":"v1"}`, "/t\nApi-Version: v1"},
		{"fixed", spec, &openapi.Options{Set: map[string]string{"Api-Version": "v3"}}, `{}`, "/t\nApi-Version: v3"},
	})
	if spec.loadOperation(t, nil).Arguments()[0].Required {
		t.Error("Api-Version is required although its default is sent")
	}
}

func TestPathSchemaSpansSegments(t *testing.T) {
	newSpec := func(keyword string) testSpec {
		return testSpec{route: "GET /v/{f}", parameters: "{name: f, in: path, required: true, schema: {type: string, " + keyword + "}}"}
	}
	runCallCases(t, []callCase{
		{"format", newSpec("format: path"), nil, `{"f":"a/b c"}`, "/v/a/b%20c"},
		{"dot segment", newSpec("format: path"), nil, `{"f":"a/../b"}`, `rejected: argument "f"`},
		{"required slash", newSpec("pattern: '^(a|b)/[^/:]+$'"), nil, `{"f":"a/b"}`, "/v/a/b"},
		{"optional slash", newSpec("pattern: '^a(/b)?$'"), nil, `{"f":"a/b"}`, "/v/a%2Fb"},
		{"ARN", newSpec("pattern: '^arn:.+/.+$|^alias/.+$'"), nil, `{"f":"arn:a/b"}`, "/v/arn%3Aa%2Fb"},
	})
	api := loadAPI(t, header+`paths:
  /v/{f}: {delete: {parameters: [{name: f, in: path, required: true, schema: {type: string, format: path}}]}}
  /v/{f}/history: {delete: {parameters: [{name: f, in: path, required: true, schema: {type: string}}]}}`, nil)
	if actual := formatRequest(t, api.Operations[0], `{"f":"a/history"}`, nil); !strings.Contains(actual, "another operation") {
		t.Errorf("actual %s, expected a route conflict", actual)
	}
}

func TestMultipartIdioms(t *testing.T) {
	const (
		upload   = "multipart/form-data: {schema: {properties: {file: {type: string, format: binary}, title: {type: string}}}}"
		untyped  = "multipart/form-data: {schema: {properties: {file: {}}}}"
		filePart = "filename=\"file\"\r\nContent-Type: application/octet-stream\r\n\r\nhi\r\n"
	)
	besideJSON := func(properties string) string {
		return upload + ", application/json: {schema: {properties: {" + properties + "}}}"
	}
	for _, c := range []struct{ name, content, arguments, expected string }{
		{"file only in multipart", besideJSON("title: {type: string}"), `{"file":"hi"}`, filePart},
		{"file in both", besideJSON("file: {type: string, format: binary}"), `{"file":"hi"}`, filePart},
		{"no file", besideJSON("title: {type: string}"), `{"title":"a"}`, `{"title":"a"}`},
		{"text in JSON", besideJSON("file: {type: string}"), `{"file":"hi"}`, `{"file":"hi"}`},
		{"data URL for text in JSON", besideJSON("file: {type: string}"), `{"file":"data:,hi"}`, filePart},
		{"explicit JSON", besideJSON("file: {type: string}"), `{"file":"data:,hi","_content_type":"application/json"}`, `{"file":"data:,hi"}`},
		{"untyped data URL", untyped, `{"file":"data:,hi"}`, filePart},
		{"untyped text", untyped, `{"file":"a.pdf"}`, "name=\"file\"\r\n\r\na.pdf\r\n"},
		{
			"JSON array", "multipart/form-data: {schema: {properties: {ids: {type: array}}}, encoding: {ids: {contentType: application/json}}}",
			`{"ids":[1,null]}`, "Content-Type: application/json\r\n\r\n[1,null]\r\n",
		},
	} {
		if actual := formatRequest(t, testSpec{content: c.content}.loadOperation(t, nil), c.arguments, nil); !strings.Contains(actual, c.expected) {
			t.Errorf("%s: actual %q, expected it to contain %q", c.name, actual, c.expected)
		}
	}
}
