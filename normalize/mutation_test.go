package normalize_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

const completeOpenAPISpec = `
servers: [{url: "/{v}", variables: {v: {default: a, enum: [a]}}}]
security: [{key: []}]
tags: [{name: t, externalDocs: {url: u}}]
paths:
  /a/{id}:
    parameters: [{$ref: "#/components/parameters/P"}]
    post:
      parameters: [{name: q, in: query, style: form, schema: {type: array, items: {$ref: "#/components/schemas/A/properties/b"}}}]
      requestBody: {content: {a/b: {schema: {$ref: "#/components/schemas/A"}, encoding: {b: {headers: {H: {schema: {}}}}}}}}
      responses: {"200": {$ref: "#/components/responses/R"}}
      callbacks: {c: {"{$url}": {post: {}}}}
components:
  parameters: {P: {name: id, in: path, required: true, schema: {type: integer}, examples: {e: {value: 1}}}}
  responses: {R: {description: d, links: {l: {operationId: o}}}}
  securitySchemes: {key: {type: oauth2, flows: {password: {tokenUrl: u, scopes: {}}}}}
  schemas: {A: {required: [b], properties: {b: {type: string, enum: [x]}}, discriminator: {propertyName: b, mapping: {x: A}}}}`

const completeSwaggerSpec = `
host: h.invalid
schemes: [https]
paths:
  /a/{id}:
    parameters: [{name: id, in: path, type: array, items: {type: string}}]
    put: {parameters: [{$ref: "#/parameters/B"}], produces: [a/b], responses: {"200": {description: d, schema: {}, examples: {a/b: 1}}}}
    post: {consumes: [a/b], schemes: [http], parameters: [{name: f, in: formData, type: array, required: true, items: {type: file}}]}
parameters: {B: {name: b, in: body, schema: {$ref: "#/definitions/A"}}}
securityDefinitions: {o: {type: oauth2, flow: implicit, scopes: {a: b}}}
definitions: {A: {discriminator: b}}`

// listSetters returns a setter for each property and item in a decoded document.
func listSetters(v any) (found []func(any)) {
	properties, _ := v.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		found = append(append(found, func(with any) { properties[name] = with }), listSetters(properties[name])...)
	}
	items, _ := v.([]any)
	for i := range items {
		found = append(append(found, func(with any) { items[i] = with }), listSetters(items[i])...)
	}
	return found
}

// assertRefsResolve checks the references that tools are built from: parameters, request bodies and their schemas.
func assertRefsResolve(t *rapid.T, doc *normalize.Document, n *normalize.Node) {
	if n.Get("$ref").Kind() == normalize.String && doc.Resolve(n) == nil {
		t.Fatalf("%s has no target", n.AppendJSON(nil))
	}
	for name, property := range n.Members() {
		if slices.Contains([]string{"paths", "/a/{id}", "post", "put", "parameters", "requestBody", "content", "a/b", "schema", "items"}, name) {
			assertRefsResolve(t, doc, property)
		}
	}
	for item := range n.Items() {
		assertRefsResolve(t, doc, item)
	}
}

func TestMutatedSpecLoads(t *testing.T) {
	invalidValues := []string{
		`null`, `1`, `""`, `"text"`, `true`, `[]`, `{}`, `[null]`, `[{}]`, `{"$ref":1}`, `{"$ref":"#"}`, `{"$ref":"#/gone"}`,
		`{"$ref":"#/paths"}`, `{"$ref":"#/paths/~1a~1{id}"}`, `{"$ref":"#/components/schemas/A"}`, `{"$ref":"#/components/parameters/P"}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		var spec map[string]any
		version := rapid.SampledFrom([]string{"2.0", "3.0.3", "3.1.0"}).Draw(t, "version")
		text, key := completeOpenAPISpec, "openapi"
		if version == "2.0" {
			text, key = completeSwaggerSpec, "swagger"
		}
		if err := yaml.Load([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		candidates := listSetters(spec)
		for range rapid.IntRange(1, 2).Draw(t, "mutationCount") {
			rapid.SampledFrom(candidates).Draw(t, "position")(json.RawMessage(rapid.SampledFrom(invalidValues).Draw(t, "invalidValue")))
		}
		spec[key] = version
		mutated, _ := json.Marshal(spec)
		t.Log(string(mutated))
		doc := parseSpec(t, string(mutated))
		if !strings.Contains(string(mutated), "#/paths") { // a path item inlined at another position is not normalized
			assertRefsResolve(t, doc, doc.Root())
		}
		doc.To30(t.Context())
		for _, diagnostic := range append(doc.Diagnostics(), doc.Validate(t.Context())...) {
			if strings.HasPrefix(diagnostic.Message, "kin-openapi failed") {
				t.Fatal(diagnostic)
			}
		}
	})
}
