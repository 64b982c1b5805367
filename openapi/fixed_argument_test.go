package openapi_test

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const tenantSchemas = "A: {properties: {tenant: {type: string}, a: {}}, required: [tenant, a]}, B: {properties: {tenant: {type: string}, b: {}}, required: [b]}"

func newFixedTenantOptions() *openapi.Options {
	return &openapi.Options{Set: map[string]string{"tenant": "acme"}}
}

func TestFixedPropertiesAreEnforcedInBodies(t *testing.T) {
	const tenantParameter = "{name: tenant, in: query, schema: {}}"
	union := testSpec{body: "{oneOf: [{$ref: A}, {$ref: B}]}", schemas: tenantSchemas}
	array := testSpec{body: "{type: array, items: {$ref: A}}", schemas: tenantSchemas}
	form := testSpec{content: "application/x-www-form-urlencoded: {schema: " + union.body + "}", schemas: tenantSchemas}
	freeForm := testSpec{parameters: tenantParameter, body: "{type: object}"}
	open := testSpec{parameters: tenantParameter, body: "{properties: {a: {}}, additionalProperties: true}"}
	readOnly := testSpec{body: "{properties: {a: {}, tenant: {readOnly: true}}}", parameters: "{name: Tenant, in: header, schema: {}}"}
	patch := testSpec{route: "PATCH /t", parameters: tenantParameter, content: "application/json-patch+json: {schema: {type: array}}"}
	const rejected = `rejected: argument "body" has the `
	runCallCases(t, []callCase{
		{"union", union, newFixedTenantOptions(), `{"body":{"a": null}}`, sentJSON + `{"a":null,"tenant":"acme"}`},
		{"empty object", union, newFixedTenantOptions(), `{"body":{ }}`, sentJSON + `{"tenant":"acme"}`},
		{"specified", union, newFixedTenantOptions(), `{"body":{"tenant":"other","a":1}}`, rejected + `property "tenant"`},
		{"specified as escaped null", union, newFixedTenantOptions(), `{"body":{"\u0054enant":null}}`, rejected + `property "Tenant"`},
		{"nested property", union, newFixedTenantOptions(), `{"body":{"a":{"tenant":"x"}}}`, sentJSON + `{"a":{"tenant":"x"},"tenant":"acme"}`},
		{"array", array, newFixedTenantOptions(), `{"body":[{"a":1}, null, {"a":2}]}`, sentJSON + `[{"a":1,"tenant":"acme"},null,{"a":2,"tenant":"acme"}]`},
		{"specified in an item", array, newFixedTenantOptions(), `{"body":[{"a":1},{"tenant":"other"}]}`, rejected + `property "tenant"`},
		{"form", form, newFixedTenantOptions(), `{"body":{"b":1}}`, "/t\nContent-Type: application/x-www-form-urlencoded\nb=1&tenant=acme"},
		{"form as text", form, newFixedTenantOptions(), `{"body":"tenant=other"}`, `rejected: argument "body" must be an object`},
		{"free-form object", freeForm, newFixedTenantOptions(), `{"body":{"tenant":"other"}}`, rejected + `property "tenant"`},
		{"extra property", open, newFixedTenantOptions(), `{"Tenant":"other"}`, `rejected: argument "Tenant" is set by`},
		{"readOnly property", readOnly, newFixedTenantOptions(), `{"a":1,"tenant":"other"}`, "/t\nContent-Type: application/json\nTenant: acme\n" + `{"a":1}`},
		{"JSON Patch", patch, newFixedTenantOptions(), `{"body":[{"op":"remove","path":"/tenant"}]}`, rejected + `path "/tenant"`},
	})
	for _, s := range []testSpec{union, array} {
		o := s.loadOperation(t, newFixedTenantOptions())
		plain, _ := o.PlainSchema()
		if isVisible := string(plain) + string(o.FullShape(4000)); strings.Contains(isVisible, "tenant") {
			t.Errorf("the fixed property is advertised: %s", isVisible)
		}
		assertContains(t, string(o.InputSchema()), `"required":["a"]`)
	}
}

func TestUnenforceableFixedArgumentFailsUnlessFilteredOut(t *testing.T) {
	for _, s := range []testSpec{
		{content: "application/xml: {schema: {$ref: A}}"},
		{body: "{oneOf: [{$ref: A}, {properties: {c: {}}, additionalProperties: false}]}"},
		{parameters: "{name: filter, in: query, schema: {$ref: A}}"},
	} {
		s.schemas = tenantSchemas
		text := strings.Replace(s.String(), "paths: {", "paths: {/u: {get: {parameters: [{name: tenant, in: query, schema: {}}]}}, ", 1)
		options := newFixedTenantOptions()
		if _, err := openapi.New(parseDocument(t, text), options); err == nil || !strings.Contains(err.Error(), "--set tenant: cannot be enforced in t") {
			t.Errorf("%+v: unexpected error value %v", s, err)
		}
		options.IsFilteredOut = func(o *openapi.Operation) bool { return o.Name == "t" }
		loadAPI(t, text, options)
	}
}

func TestHiddenRequiredParameterMustBeFixed(t *testing.T) {
	s := testSpec{parameters: "{name: tenant, in: query, required: true, schema: {}, x-mcp: {hidden: true}}"}
	if _, err := openapi.New(parseDocument(t, s.String()), nil); err == nil || !strings.Contains(err.Error(), "--set tenant=VALUE") {
		t.Errorf("unexpected error value %v", err)
	}
	runCallCases(t, []callCase{{"fixed", s, newFixedTenantOptions(), `{}`, "/t?tenant=acme"}})
}
