package gateway_test

import (
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const filtersSpec = `
openapi: 3.1.0
info: {title: T, version: "1"}
paths:
  /t:
    parameters: &parameters
      - {name: n, in: query, schema: {type: integer}}
      - {name: a.b, in: query, schema: {type: integer}}
      - {name: text, in: query, schema: {type: string}}
      - {name: ids, in: query, schema: {type: [array, "null"], items: {type: integer}}}
      - {name: day, in: query, schema: {anyOf: [{type: string, format: date}, {type: "null"}]}}
      - {name: f, in: query, style: deepObject, schema: {$ref: "#/components/schemas/Filter"}}
      - {name: j, in: query, content: {application/json: {schema: {$ref: "#/components/schemas/Filter"}}}}
      - {name: X-Shop, in: header, schema: {type: [array, "null"], items: {type: string}}}
    get: {operationId: read}
    post: {operationId: create, requestBody: &body {$ref: "#/components/requestBodies/Note"}, responses: {"201": {description: ok}}}
    patch: {operationId: update, requestBody: *body}
    delete: {operationId: remove, requestBody: *body}
  /send:
    post: {operationId: send, parameters: *parameters, requestBody: *body}
components:
  requestBodies:
    Note:
      content:
        application/json:
          schema:
            properties:
              note: {$ref: "#/components/schemas/Filter"}
              files: {type: object, additionalProperties: {type: object}}
  schemas:
    Filter: {properties: {age: {type: integer}, id: {type: [integer, "null"]}}}
`

func TestRepairNeverWidensAWrite(t *testing.T) {
	nullParameters := []string{
		`{"n":null}`, `{"a.b":"null"}`, `{"day":"None"}`, `{"day":null}`, `{"ids":null}`, `{"X-Shop":null}`,
		`{"f":{"age":1,"id":null}}`, `{"f":"{'age': None, 'id': 1}"}`, `{"j":{"age":null}}`, `{"kwargs":{"n":null}}`,
	}
	emptyParameters := []string{
		`{"n":""}`, `{"a.b":""}`, `{"ids":""}`, `{"ids":[]}`, `{"ids":{}}`, `{"day":""}`, `{"X-Shop":[]}`,
		`{"f":{}}`, `{"f":{"age":"","id":1}}`, `{"j":{"age":""}}`, `{"kwargs":{"n":""}}`,
	}
	nullFields := []string{`{"note":{"age":null}}`, `{"note":"{\"id\":\"None\"}"}`}
	emptyFields := []string{`{"note":""}`, `{"note":{"age":[]}}`}
	for _, opts := range []*gateway.Options{nil, {Lenient: true}} {
		g, backend := openShopGateway(t, gateway.API{SpecData: []byte(filtersSpec)}, opts)
		for _, c := range []struct {
			inputs             []string
			accepted, rejected string
		}{
			{nullParameters, "read create send", "update remove"},
			{emptyParameters, "read", "create send update remove"},
			{[]string{`{"text":""}`, `{"text":" "}`, `{"kwargs":{"text":""}}`}, "read create send update", "remove"},
			{nullFields, "create update send", "remove"},
			{emptyFields, "create update", "send remove"},
		} {
			for _, arguments := range c.inputs {
				for tool := range strings.FieldsSeq(c.accepted) {
					if result := mustCall(t.Context(), t, g, tool, arguments); backend.takeRequests() == "" {
						t.Errorf("%s %s was rejected: %s", tool, arguments, result.Text())
					}
				}
				for tool := range strings.FieldsSeq(c.rejected) {
					result := mustCall(t.Context(), t, g, tool, arguments)
					if sent := backend.takeRequests(); sent != "" || !result.Refused || !strings.Contains(result.Text(), "omit the argument") {
						t.Errorf("%s %s sent %q: %s", tool, arguments, sent, result.Text())
					}
				}
			}
		}
	}
}

func TestValidValuesOfAWriteAreSent(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{SpecData: []byte(filtersSpec)}, nil)
	for _, c := range []struct{ tool, arguments, expected string }{
		{"update", `{"text":""}`, "PATCH /t?text="},
		{"remove", `{"j":{"id":null}}`, "DELETE /t?j=%7B%22id%22%3Anull%7D"},
		{"remove", `{"note":{"id":null}}`, `DELETE /t {"note":{"id":null}}`},
		{"update", `{"files":{"a":null},"note":null}`, `PATCH /t {"files":{"a":null},"note":null}`},
		{"create", `{"files":{"a":null}}`, `POST /t {"files":{}}`},
	} {
		result := mustCall(t.Context(), t, g, c.tool, c.arguments)
		if sent := backend.takeRequests(); sent != c.expected {
			t.Errorf("%s %s: sent %q, expected %q: %s", c.tool, c.arguments, sent, c.expected, result.Text())
		}
	}
}

func TestSearchModeNeverWidensAWrite(t *testing.T) {
	g, backend := openShopGateway(t, gateway.API{SpecData: []byte(filtersSpec)}, &gateway.Options{Tools: gateway.ToolsSearch})
	for _, arguments := range []string{`{"day":"None"}`, `"{\"n\":null}"`, `"None"`, `""`, `[]`} {
		result := mustCall(t.Context(), t, g, "call_write_operation", `{"name":"remove","arguments":`+arguments+`}`)
		if sent := backend.takeRequests(); sent != "" || !result.Refused {
			t.Errorf("%s: sent %q", arguments, sent)
		}
		result = mustCall(t.Context(), t, g, "call_read_operation", `{"name":"read","arguments":`+arguments+`}`)
		if sent := backend.takeRequests(); sent != "GET /t" {
			t.Errorf("%s: sent %q: %s", arguments, sent, result.Text())
		}
	}
}

func TestCoercionNeverWidensAWrite(t *testing.T) {
	for _, opts := range []*gateway.CoercionOptions{nil, {Lenient: true}} {
		s := server.NewMCPServer("shop", "1")
		gateway.AddCoercion(s, opts)
		const accepted, rejected = "order 1, rush \\u003cnil", "omit the argument"
		notDestructive := mcp.WithDestructiveHintAnnotation(false)
		for _, c := range []struct {
			tool              mcp.Tool
			forNull, forEmpty string
		}{
			{newOrderTool("ship", mcp.WithReadOnlyHintAnnotation(true)), accepted, accepted},
			{newOrderTool("ship", notDestructive), accepted, rejected},
			{newOrderTool("ship", mcp.WithDestructiveHintAnnotation(true)), rejected, rejected},
			{newOrderTool("create_order", notDestructive), accepted, accepted},
			{newOrderTool("cancel_orders", notDestructive), rejected, rejected},
		} {
			s.AddTool(c.tool, formatOrder)
			assertResponseContains(t, handleCall(t.Context(), s, c.tool.Name, `{"id":1,"rush":null}`, ""), c.forNull)
			assertResponseContains(t, handleCall(t.Context(), s, c.tool.Name, `{"id":1,"rush":""}`, ""), c.forEmpty)
		}
	}
}
