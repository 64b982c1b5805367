package coerce_test

import (
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

const (
	closedSchema = `{"type":"object","additionalProperties":false,"properties":{"limit":{"type":"integer"},"q":{"type":"string"}}}`
	namedSchema  = `{"type":"object","additionalProperties":false,"required":["name"],"properties":{"name":{"type":"string"},"n":{"type":"integer"}}}`
)

func TestTopLevelArguments(t *testing.T) {
	s := mustCompile(t, closedSchema, nil)
	for _, input := range []string{``, " \n", `null`, `""`, `" "`, `"null"`, `"{}"`, quoteJSON(`""`)} {
		if result, err := s.RepairArguments([]byte(input)); err != nil || string(result.JSON) != `{}` {
			t.Errorf("%q: returned %s, %v", input, result.JSON, err)
		}
	}
	for _, input := range []string{`{"limit":`, `{"limit":5}}`, `limit=5`, `"limit=5"`, `"{\"limit\":"`, `"\""`, `[]`, `"[]"`, `["null"]`, `5`, `true`} {
		result, err := s.RepairArguments([]byte(input))
		if _ = checkError(t, err); result.JSON != nil {
			t.Errorf("%s: returned %s together with an error", input, result.JSON)
		}
	}
	assertArguments(t, closedSchema, nil, repairCase{quoteJSON(`{"limit":"5"}`), `{"limit":5}`}, repairCase{quoteJSON(quoteJSON(`{"limit":5}`)), `{"limit":5}`}, repairCase{`"{'q': 'a'}"`, `{"q":"a"}`})
	assertArguments(t, namedSchema, nil, repairCase{``, rejected}, repairCase{`null`, rejected})
	assertArguments(t, `{}`, nil, repairCase{`"{\"a\":1}"`, `{"a":1}`}, repairCase{`[]`, rejected})
}

func TestWrappers(t *testing.T) {
	for _, wrapper := range []string{"kwargs", "arguments", "params", "properties", "body"} {
		in := func(content string) string { return `{"` + wrapper + `":` + content + `}` }
		assertArguments(t, closedSchema, nil,
			repairCase{in(`{"limit":"5"}`), `{"limit":5}`}, repairCase{in(quoteJSON(`{"limit":5}`)), `{"limit":5}`}, repairCase{quoteJSON(in(`{"limit":5}`)), `{"limit":5}`},
			repairCase{in(`{}`), `{}`}, repairCase{in(`""`), `{}`}, repairCase{in(`{"kwargs":{"limit":5}}`), `{"limit":5}`},
			repairCase{in(`{"limit":"x"}`), rejected}, repairCase{in(`{"limt":5}`), rejected}, repairCase{in(`"{\"limit\":"`), rejected}, repairCase{in(`[5]`), rejected})
	}
	assertArguments(t, closedSchema, nil,
		repairCase{`{"q":"a","body":{"limit":5}}`, `{"q":"a","limit":5}`},
		repairCase{`{"limit":5,"body":{"limit":5}}`, `{"limit":5}`},
		repairCase{`{"limit":4,"body":{"limit":5}}`, rejected},
		repairCase{`{"input":{"limit":5}}`, rejected})
	assertArguments(t, `{"properties":{"n":{"type":"integer"}}}`, nil, repairCase{`{"kwargs":{"n":"1"}}`, unchanged}, repairCase{`{"n":"1","params":{"a":1}}`, `{"n":1,"params":{"a":1}}`})
	assertArguments(t, `{"required":["n"]}`, nil, repairCase{`{"kwargs":{"n":1}}`, `{"n":1}`})
	assertArguments(t, `{"required":["n"],"properties":{"params":{}}}`, nil, repairCase{`{"params":{"n":1}}`, rejected})
}

func TestCallEnvelope(t *testing.T) {
	assertArguments(t, closedSchema, nil,
		repairCase{`{"name":"find","arguments":{"limit":5}}`, `{"limit":5}`},
		repairCase{`{"name":"find","arguments":"{\"limit\":5}"}`, `{"limit":5}`},
		repairCase{`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find","arguments":{"limit":5}}}`, `{"limit":5}`})
	assertArguments(t, namedSchema, nil,
		repairCase{`{"name":"add","arguments":{"name":"a"}}`, `{"name":"a"}`},
		repairCase{`{"name":"add","arguments":{"n":1}}`, rejected}, // must not create a record named "add"
		repairCase{`{"name":"a","kwargs":{"n":1}}`, `{"name":"a","n":1}`})
	optional := strings.Replace(namedSchema, `"required":["name"],`, "", 1)
	assertArguments(t, optional, nil, repairCase{`{"name":"find","arguments":{"n":1}}`, rejected})
	assertArguments(t, optional, &coerce.Options{ToolName: "find"},
		repairCase{`{"name":"find","arguments":{"n":1}}`, `{"n":1}`}, repairCase{`{"name":"bob","arguments":{"n":1}}`, rejected})
	assertArguments(t, closedSchema, &coerce.Options{ToolName: "find"},
		repairCase{`{"name":"mcp__shop__find","arguments":{"limit":5}}`, `{"limit":5}`},
		repairCase{`{"name":"delete","arguments":{"limit":5}}`, rejected}, repairCase{`{"name":"unfind","arguments":{"limit":5}}`, rejected})
}

func TestClientMetadataIsDropped(t *testing.T) {
	const all = `{"toolCallId":"1","q":"a","sessionId":"2","chatInput":"hi","wait_for_previous":true,"action":"sendMessage"}`
	assertArguments(t, closedSchema, nil, repairCase{all, `{"q":"a"}`}, repairCase{`{"action":"delete"}`, rejected}, repairCase{`{"sessionId":"2","other":1}`, rejected},
		repairCase{`{"toolCallId":"1","kwargs":{"q":"a","sessionId":"2"}}`, `{"q":"a"}`})
	assertArguments(t, `{"properties":{"n":{"type":"integer"}}}`, nil, repairCase{all, unchanged}, repairCase{`{"n":"1","sessionId":"2"}`, `{"n":1,"sessionId":"2"}`})
	assertArguments(t, `{"additionalProperties":{"type":"string"}}`, nil, repairCase{`{"sessionId":"2","wait_for_previous":true}`, `{"sessionId":"2"}`})
	assertArguments(t, `{"additionalProperties":false,"properties":{"sessionId":{"type":"integer"},"action":{}}}`, nil,
		repairCase{`{"sessionId":"2","action":"a","toolCallId":"1"}`, `{"sessionId":2,"action":"a"}`}, repairCase{`{"sessionId":"x"}`, rejected})
	assertArguments(t, `{"anyOf":[`+closedSchema+`,`+namedSchema+`]}`, nil, repairCase{`{"name":"a","toolCallId":"1"}`, `{"name":"a"}`})
	assertArguments(t, `{"properties":{"q":{}},"unevaluatedProperties":false}`, nil, repairCase{all, `{"q":"a"}`})
	assertArguments(t, `{"properties":{"inner":`+closedSchema+`}}`, nil, repairCase{`{"inner":{"toolCallId":"1"}}`, rejected})
}

func TestLimits(t *testing.T) {
	digits := func(n int) string { return strings.Repeat("7", n) }
	assertValues(t, `{}`,
		repairCase{nestValue(`[`, ``, `]`, 128), unchanged}, repairCase{nestValue(`[`, ``, `]`, 129), rejected}, repairCase{nestValue(`{"a":`, `1`, `}`, 129), rejected},
		repairCase{strings.Repeat(`[`, 1e6), rejected}, repairCase{`[` + strings.Repeat(`1,`, 5e6) + `1]`, rejected},
		repairCase{digits(1000), unchanged}, repairCase{digits(1001), rejected}, repairCase{quoteJSON(digits(5000)), unchanged},
		repairCase{`1e999`, unchanged}, repairCase{`1e1000`, rejected}, repairCase{`1e-1001`, rejected}, repairCase{`1e99999999999999999999999`, rejected},
		repairCase{`{"a":1,"a":1}`, rejected}, repairCase{`{"a":1,"\u0061":2}`, rejected}, repairCase{"\"\xff\"", rejected}, repairCase{`"\ud83d"`, rejected}, repairCase{``, rejected},
	)
	assertValues(t, integerSchema, repairCase{quoteJSON(digits(1000)), digits(1000)}, repairCase{quoteJSON(digits(1001)), rejected}, repairCase{`"1e1000"`, rejected}, repairCase{`"-1e999"`, rejected})
	assertValues(t, `{"type":"number"}`, repairCase{`"1e999999999"`, rejected})
	assertValues(t, `{"type":"array"}`, repairCase{quoteJSON(nestValue(`[`, ``, `]`, 128)), nestValue(`[`, ``, `]`, 128)},
		repairCase{quoteJSON(nestValue(`[`, ``, `]`, 129)), rejected}, repairCase{quoteJSON(nestValue(`(`, ``, `,)`, 1e5)), rejected}, repairCase{nestValue(`{"a":`, `1`, `}`, 128), rejected})
	assertValues(t, buildArraySchema(`{"type":"array"}`), repairCase{`[` + quoteJSON(nestValue(`[`, ``, `]`, 128)) + `]`, rejected})
	assertValues(t, buildArraySchema(integerSchema), repairCase{`[` + strings.Repeat(`1e999,`, 18_000) + `1]`, rejected})
}
