package normalize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

func TestPaths(t *testing.T) {
	const id = `{'name':'id','in':'path','required':true,'schema':{'type':'string'}}`
	tests := []struct{ name, paths, expected, diagnostic string }{
		{"undeclared template", `{"/a/{id}": {get: {}}}`, `{'/a/{id}':{'get':{'parameters':[` + id + `]}}}`, "has no parameter"},
		{"template with an operator", `{"/a/{+id}": {parameters: [` + id + `], get: {}}}`, `{'/a/{+id}':{'parameters':[` + id + `],'get':{}}}`, ""},
		{"colon template", `{"a/:id/:b": {get: {parameters: [` + id + `]}}}`, `{'/a/{id}/:b':{'get':{'parameters':[` + id + `]}}}`, "is read as"},
		{"name in another case", `{"/{id}": {get: {parameters: [{name: ID, in: path, required: true, schema: {type: string}}]}}}`, `{'/{id}':{'get':{'parameters':[` + id + `]}}}`, "is {id}"},
		{"parameter outside the path", `{/a: {get: {parameters: [` + id + `]}}}`, `{'/a':{'get':{'parameters':[]}}}`, "not in the path"},
		{"optional path parameter", `{"/{id}": {get: {parameters: [{name: id, in: Path, required: false, type: string}]}}}`, `{'/{id}':{'get':{'parameters':[` + id + `]}}}`, "always required"},
		{"repeated parameter", `{/a: {get: {parameters: [{name: a, in: query}, {name: a, in: query, required: "true", schema: {}}]}}}`, `{'/a':{'get':{'parameters':[{'name':'a','in':'query','required':true,'schema':{}}]}}}`, "twice"},
		{"broken parameters", `{/a: {get: {parameters: [{$ref: '#/gone'}, {in: query}, {name: a}, null]}}}`, `{'/a':{'get':{'parameters':[],'x-unresolved-refs':['#/gone']}}}`, "omitted: cannot use"},
		{"upper-case method", `{/a: {GET: {tags: one, operationId: 7}}}`, `{'/a':{'get':{'tags':['one'],'operationId':'7'}}}`, "method"},
		{"broken operation", `{/a: {get: nonsense, put: {}}}`, `{'/a':{'put':{}}}`, "omitted"},
		{"dangling response", `{/a: {get: {responses: {200: {$ref: '#/gone'}}}}}`, `{'/a':{'get':{'responses':{'200':{'description':''}}}}}`, "cannot use"},
		{"dangling body", `{/a: {put: {requestBody: {$ref: '#/gone'}}}}`, `{'/a':{'put':{'requestBody':{'content':{'application/json':{'schema':{}}}},'x-unresolved-refs':['#/gone']}}}`, "cannot use"},
		{"media type that is a schema", `{/a: {put: {requestBody: {content: {text/plain: {type: string}}}}}}`, `{'/a':{'put':{'requestBody':{'content':{'text/plain':{'schema':{'type':'string'}}}}}}}`, "without the key"},
		{"body parameter", `{/a: {put: {parameters: [{name: b, in: body, schema: {}}]}}}`, `{'/a':{'put':{'parameters':[],'requestBody':{'content':{'application/json':{'schema':{}}}}}}}`, "Swagger 2.0"},
		{"path item by reference", `{/a: {get: {}}, /b: {$ref: '#/paths/~1a', summary: s}}`, `{'/a':{'get':{}},'/b':{'summary':'s','get':{}}}`, ""},
		{"security shorthands", `{/a: {get: {security: [key, {oauth: null}]}, put: {security: []}}}`, `{'/a':{'get':{'security':[{'key':[]},{'oauth':[]}]},'put':{'security':[]}}}`, "bare name"},
		{"server as a string", `{/a: {servers: /v1}}`, `{'/a':{'servers':[{'url':'/v1'}]}}`, "array of one"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			doc := parseSpec(t, buildSpec("3.0.3", "paths: "+test.paths))
			assertJSON(t, doc.Root().Get("paths"), test.expected)
			assertDiagnostic(t, doc.Diagnostics(), test.diagnostic)
			assertIdempotent(t, doc)
		})
	}
}

func TestFieldsOf31AreStripped(t *testing.T) {
	doc := parseSpec(t, `
openapi: 3.1.1
jsonSchemaDialect: https://example.invalid/dialect
info: {title: T, summary: Short, version: 1.0, license: {name: MIT, identifier: MIT}}
webhooks: {w: {post: {}}}
paths: {/a: {$ref: '#/components/pathItems/A'}}
components: {pathItems: {A: {get: {}}}}`)
	assertJSON(t, doc.Root(), `{'openapi':'3.1.1','info':{'title':'T','version':'1.0','license':{'name':'MIT'}},'paths':{'/a':{'get':{}}},'components':{}}`)
	if doc.Summary != "Short" {
		t.Errorf("Summary = %q", doc.Summary)
	}
}

func TestRecursiveCallback(t *testing.T) {
	doc := parseSpec(t, buildSpec("3.1.0", `paths: {/a: {post: {callbacks: {c: {"{$url}": {$ref: '#/paths/~1a'}}}}}}`))
	assertDiagnostic(t, doc.Diagnostics(), "may recurse")
	assertIdempotent(t, doc)
}

func TestSwagger(t *testing.T) {
	const post = "/paths/~1a/post"
	list := func(in, format string) string {
		return `paths: {/a: {post: {parameters: [{name: a, in: ` + in + `, type: array, items: {type: string}` + format + `}]}}}`
	}
	const strings = `{'type':'array','items':{'type':'string'}}`
	tests := []struct{ name, rest, pointer, expected string }{
		{"servers", `host: h.invalid, basePath: /v1, schemes: [http, https]`, "/servers", `[{'url':'https://h.invalid/v1'},{'url':'http://h.invalid/v1'}]`},
		{"host with more", `host: "http://h.invalid/api/", basePath: /v1`, "/servers", `[{'url':'http://h.invalid/api/v1'}]`},
		{"no host", `basePath: /v1`, "/servers", `[{'url':'/v1'}]`},
		{"Azure's paths", `paths: {/a: {get: {}}}, x-ms-paths: {"/a?op=list": {get: {}}}`, "/paths", `{'/a':{'get':{}},'/a#op=list':{'get':{}}}`},
		{"csv by default", list("query", ""), post + "/parameters", `[{'name':'a','in':'query','style':'form','explode':false,'schema':` + strings + `}]`},
		{"multi", list("query", ", collectionFormat: multi"), post + "/parameters", `[{'name':'a','in':'query','style':'form','explode':true,'schema':` + strings + `}]`},
		{"pipes in a header", list("header", ", collectionFormat: pipes"), post + "/parameters", `[{'name':'a','in':'header','x-collectionFormat':'pipes','schema':` + strings + `}]`},
		{"form", list("formData", ", collectionFormat: ssv"), post + "/requestBody/content",
			`{'application/x-www-form-urlencoded':{'schema':{'type':'object','properties':{'a':` + strings + `}},'encoding':{'a':{'style':'spaceDelimited','explode':false}}}}`},
		{"file", `consumes: [application/json], paths: {/a: {post: {parameters: [{name: f, in: formData, type: file, required: true}]}}}`, post + "/requestBody",
			`{'required':true,'content':{'multipart/form-data':{'schema':{'type':'object','properties':{'f':{'type':'string','format':'binary'}},'required':['f']}}}}`},
		{"shared body", `definitions: {A: {}}, parameters: {B: {name: b, in: body, required: true, schema: {$ref: '#/definitions/A'}}},
		  paths: {/a: {parameters: [{$ref: '#/parameters/B'}], post: {consumes: [text/xml]}}}`, post,
			`{'requestBody':{'required':true,'content':{'text/xml':{'schema':{'$ref':'#/components/schemas/A'}}}}}`},
		{"response", `paths: {/a: {post: {produces: [text/csv], responses: {200: {description: d, schema: {}, headers: {N: {type: integer}}}}}}}`, post,
			`{'responses':{'200':{'description':'d','headers':{'N':{'schema':{'type':'integer'}}},'content':{'text/csv':{'schema':{}}}}}}`},
		{"security", `securityDefinitions: {b: {type: basic}, o: {type: oauth2, flow: application, tokenUrl: /t, scopes: {r: read}}}`, "/components/securitySchemes",
			`{'b':{'scheme':'basic','type':'http'},'o':{'flows':{'clientCredentials':{'scopes':{'r':'read'},'tokenUrl':'/t'}},'type':'oauth2'}}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			doc := parseSpec(t, buildSpec("2.0", test.rest))
			assertJSON(t, getByPointer(doc.Root(), test.pointer), test.expected)
			assertDiagnostic(t, doc.Diagnostics(), "")
			assertIdempotent(t, doc)
			if err := validateWithKinOpenAPI(t, assertIdempotent30(t, doc)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFormMediaTypeInAnyCase(t *testing.T) {
	doc := parseSpec(t, buildSpec("2.0", "consumes: [Multipart/Form-Data], paths: {/a: {post: {parameters: [{name: a, in: formData}]}}}"))
	assertJSON(t, getByPointer(doc.Root(), "/paths/~1a/post/requestBody/content"), `{'Multipart/Form-Data':{'schema':{'type':'object','properties':{'a':{}}}}}`)
}

func TestDescriptionBesideParameterReference(t *testing.T) {
	doc := parseSpec(t, buildSpec("3.1.0", `paths: {/a: {parameters: [{$ref: "#/components/parameters/P", description: own}]}},
		components: {parameters: {P: {name: p, in: query, description: shared, schema: {}}}}`))
	assertJSON(t, getByPointer(doc.Root(), "/paths/~1a/parameters"), `[{'name':'p','in':'query','description':'own','schema':{}}]`)
	assertIdempotent(t, doc)
}

func TestOnlyEqualParametersShareChildNodes(t *testing.T) {
	var parameters []string
	for i, enum := range []string{`[1]`, `[1]`, `[12]`, `[1,[]]`, `[1,{}]`} {
		parameters = append(parameters, fmt.Sprintf(`"/%d":{"parameters":[{"name":"a","in":"query","schema":{"enum":%s}}]}`, i, enum))
	}
	text := `{"openapi":"3.1.0","paths":{` + strings.Join(parameters, ",") + `}}`
	schemas := map[*normalize.Node]bool{}
	for _, item := range parseSpec(t, text).Root().Get("paths").Members() {
		for parameter := range item.Get("parameters").Items() {
			schemas[parameter.Get("schema")] = true
		}
	}
	if len(schemas) != 4 {
		t.Errorf("actual %d schemas, expected 4", len(schemas))
	}
}
