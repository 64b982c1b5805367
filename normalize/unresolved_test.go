package normalize_test

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

func TestOperationListsUnresolvedRefs(t *testing.T) {
	const components = `components: {schemas: {S: {type: string}}, requestBodies: {Broken: {$ref: '#/gone'}},
		parameters: {Q: {name: q, in: query}, Unused: {name: id, in: path}, Broken: {$ref: '#/gone'}}}`
	for _, test := range []struct{ name, pathItem, expected string }{
		{"operation parameter", `delete: {parameters: [{$ref: '#/gone'}]}`, `['#/gone']`},
		{"path item parameter", `parameters: [{$ref: '#/gone'}], delete: {}`, `['#/gone']`},
		{"parameter list", `delete: {parameters: {$ref: '#/gone'}}`, `['#/gone']`},
		{"chain", `delete: {parameters: [{$ref: '#/components/parameters/Broken'}]}`, `['#/components/parameters/Broken']`},
		{"target is a schema", `delete: {parameters: [{$ref: '#/components/schemas/S'}]}`, `['#/components/schemas/S']`},
		{"request body", `delete: {requestBody: {$ref: '#/components/requestBodies/Broken'}}`, `['#/components/requestBodies/Broken']`},
		{"resolved", `delete: {parameters: [{$ref: '#/components/parameters/Q'}, {$ref: '#/components/parameters/Unused'}]}`, `null`},
		{"response", `delete: {responses: {200: {$ref: '#/gone'}}}`, `null`},
	} {
		t.Run(test.name, func(t *testing.T) {
			doc := parseSpec(t, buildSpec("3.1.0", "paths: {/a: {"+test.pathItem+"}}, "+components))
			assertJSON(t, getByPointer(doc.Root(), "/paths/~1a/delete/"+normalize.UnresolvedRefsKey), test.expected)
			assertIdempotent(t, doc)
		})
	}
}

func TestMCPExtensionBesideParameterRefApplies(t *testing.T) {
	doc := parseSpec(t, buildSpec("3.0.3", `paths: {/a: {get: {parameters: [{$ref: '#/components/parameters/Q', x-mcp: false}]}}},
		components: {parameters: {Q: {name: q, in: query, schema: {}}}}`))
	assertJSON(t, getByPointer(doc.Root(), "/paths/~1a/get/parameters"), `[{'name':'q','in':'query','schema':{},'x-mcp':false}]`)
}
