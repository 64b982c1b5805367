package openapi_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestPlainSchema(t *testing.T) {
	const schemas = `Name: {type: string, description: Inner, maxLength: 9},
	  Pet: {properties: {kind: {type: string}}, oneOf: [{$ref: Dog}, {$ref: Cat}]},
	  Dog: {allOf: [{$ref: Pet}, {properties: {bark: {type: boolean}}}]},
	  Cat: {allOf: [{$ref: Pet}]}, Self: {allOf: [{$ref: Self}], type: integer}`
	for schema, expected := range map[string]string{
		"{$ref: Name, description: Outer}":                                      `{"type":"string","maxLength":9,"description":"Outer"}`,
		"{allOf: [{$ref: Name}, {maxLength: 5}, {maxLength: 7}]}":               `{"type":"string","maxLength":5,"description":"Inner"}`,
		"{anyOf: [{$ref: Name}, {type: 'null'}], default: null}":                `{"type":"string","maxLength":9,"description":"Inner. May be null."}`,
		"{type: [integer, number], default: 1}":                                 `{"type":"number","default":1}`,
		"{allOf: [{type: number}, {type: integer}], default: many}":             `{"type":"integer"}`,
		"{type: [string, array], minLength: 1, items: {type: integer}}":         `{"anyOf":[{"type":"array","items":{"type":"integer"}},{"type":"string","minLength":1}]}`,
		"{const: 9007199254740993}":                                             `{"type":"integer","description":"One of [9007199254740993]."}`,
		"{enum: [a, b, a, null]}":                                               `{"type":"string","enum":["a","b"],"description":"May be null."}`,
		"{enum: [a, 1]}":                                                        `{"enum":["a",1]}`,
		"{allOf: [{enum: [a, b]}, {enum: [c, b]}]}":                             `{"type":"string","enum":["b"]}`,
		"{oneOf: [{const: a}, {enum: [b, c]}]}":                                 `{"type":"string","enum":["a","b","c"]}`,
		"{oneOf: [{const: 1, description: Low}, {const: 2}]}":                   `{"anyOf":[{"type":"integer","enum":[1],"description":"Low"},{"type":"integer","enum":[2]}]}`,
		"{anyOf: [{anyOf: [{type: integer}, {type: string}]}, {type: string}]}": `{"anyOf":[{"type":"string"},{"type":"integer"}]}`,
		"{type: array}": `{"type":"array","items":{}}`,
		"{prefixItems: [{type: number}, {type: number}]}":                `{"type":"array","items":{"type":"number"}}`,
		"{additionalProperties: {type: integer}}":                        `{"type":"object","additionalProperties":{"type":"integer"}}`,
		"{type: string, title: Item Id, x-y: 1}":                         `{"type":"string"}`,
		"{type: string, title: Who wrote it, examples: [Ada, Bo]}":       `{"type":"string","examples":["Ada"],"description":"Who wrote it"}`,
		"{required: [id, n], properties: {id: {readOnly: true}, n: {}}}": `{"type":"object","properties":{"n":{}},"required":["n"]}`,
		"{$ref: Dog}":  `{"type":"object","properties":{"kind":{"type":"string"},"bark":{"type":"boolean"}}}`,
		"{$ref: Self}": `{"type":"integer"}`,
		"true":         `{}`,
	} {
		o := testSpec{body: "{properties: {x: " + schema + "}}", schemas: strings.ReplaceAll(schemas, "\t", "")}.loadOperation(t, nil)
		actual, isTruncated := o.PlainSchema()
		if expected = `{"type":"object","properties":{"x":` + expected + `}}`; string(actual) != expected || isTruncated {
			t.Errorf("%s: truncated %t\n actual %s\nexpected %s", schema, isTruncated, actual, expected)
		}
		if violations := listClientViolations(o); violations != nil {
			t.Errorf("%s: %q", schema, violations)
		}
	}
}

func TestPlainRoot(t *testing.T) {
	options := &openapi.Options{Local: []openapi.LocalArgument{{Name: "_jq", Schema: []byte(`{"type":"string"}`)}}}
	for _, c := range []struct {
		spec     testSpec
		expected string
	}{
		{testSpec{}, `"properties":{"_jq":{"type":"string"}}`},
		{testSpec{route: "DELETE /t"}, `"properties":{}`},
		{testSpec{route: "PUT /t", parameters: "{name: $n, in: query, description: '*How* many', schema: {type: [integer, 'null']}}"}, `"properties":{"n":{"type":"integer","description":"How many. Sent as $n."}}`},
		{newOptionalBodySpec("{required: [a], properties: {a: {}}, additionalProperties: true}"), `"properties":{"a":{}},"required":["a"],"additionalProperties":true`},
		{testSpec{body: "{properties: {a: {}, b: {}}, anyOf: [{required: [a]}, {required: [b]}]}"}, `"description":"Give a, or b.","properties":{"a":{},"b":{}}`},
		{testSpec{body: "{properties: {a: true, b: false}}"}, `"properties":{"a":{}}`},
		{
			testSpec{route: "PUT /t", parameters: "{$ref: '#/components/parameters/P', description: Own}", root: "components: {parameters: {P: {name: p, in: query, description: Shared, schema: {}}}}"},
			`"properties":{"p":{"description":"Own"}}`,
		},
		{newBodySpec("text/xml", "{xml: {name: Pet}, properties: {a: {}}}"), `"properties":{"body":{"type":"string","description":"An XML document, as text. Root element: Pet. Fields: a."}},"required":["body"]`},
	} {
		if actual, _ := c.spec.loadOperation(t, options).PlainSchema(); string(actual) != `{"type":"object",`+c.expected+`}` {
			t.Errorf("actual %s, expected %s", actual, c.expected)
		}
	}
}

// buildProperties returns n properties of the given schema, named prefix0 and so on.
func buildProperties(prefix string, n int, schema string) string {
	var array strings.Builder
	for i := range n {
		fmt.Fprintf(&array, "%s%d: %s, ", prefix, i, schema)
	}
	return "properties: {" + array.String()
}

func TestPlainSchemaTruncation(t *testing.T) {
	wordy := "{type: string, description: 'This is the first sentence. " + strings.Repeat("More words. ", 50) + "End.'}"
	var zones []string
	for i := range 2000 {
		zones = append(zones, fmt.Sprint("zone", i))
	}
	for name, c := range map[string]struct {
		spec        testSpec
		shows, cuts []string
		oversize    bool
	}{
		"cycle": {
			spec:  testSpec{body: "{$ref: Tree}", schemas: "Tree: {properties: {kids: {type: array, items: {$ref: Tree}}}}"},
			shows: []string{`"kids":{"type":"array","items":{"type":"object"}}`},
		},
		"cycle of lists": {
			spec:  testSpec{body: "{$ref: List}", schemas: "List: {type: array, items: {$ref: List}}"},
			shows: []string{`"items":{}`},
		},
		"deepest first": {
			spec:  testSpec{body: "{" + buildProperties("top", 10, "{$ref: Mid}") + "}}", schemas: "Mid: {" + buildProperties("mid", 10, "{$ref: Low}") + "}}, Low: {" + buildProperties("low", 200, "{type: string}") + "}}"},
			shows: []string{`"top9":{"type":"object","properties":{"mid0"`}, cuts: []string{"low0"},
		},
		"required fields of a wide object": {
			spec:  testSpec{body: "{properties: {wide: {required: [f7], " + buildProperties("f", 1000, "{type: string}") + "}}}}"},
			shows: []string{`"properties":{"f7":{"type":"string"}},"required":["f7"]`}, cuts: []string{"f8"},
		},
		"descriptions": {
			spec:  testSpec{body: "{" + buildProperties("f", 40, wordy) + "}}"},
			shows: []string{`"f39":{"type":"string","description":"This is the first sentence."}`, "End."},
		},
		"enum": {
			spec:  testSpec{body: "{properties: {zone: {enum: [" + strings.Join(zones, ",") + "]}}}"},
			shows: []string{`{"type":"string","examples":["zone0","zone1","zone2"]}`}, cuts: []string{"zone1999"},
		},
		"media types": {
			spec:  testSpec{content: "image/" + strings.Join(zones[:500], ": {}, image/") + ": {}"},
			shows: []string{`"examples":["image/zone0",`}, cuts: []string{"zone499"},
		},
		"top-level arguments stay": {
			spec:  testSpec{body: "{" + buildProperties("f", 500, wordy) + "}}"},
			shows: []string{`"f499":{"type":"string"}`}, oversize: true,
		},
		"many arguments keep only their types": {
			spec:  testSpec{body: "{" + buildProperties("f", 900, "{type: integer, format: int64}") + "}}"},
			shows: []string{`"f0":{"type":"integer","format":"int64"}`, `"f899":{"type":"integer"}`}, oversize: true,
		},
		"still more strings keep only their names": {
			spec:  testSpec{body: "{" + buildProperties("f", 1500, "{type: string}") + "n: {type: integer}}}"},
			shows: []string{`"f0":{"type":"string"}`, `"f1499":{},"n":{"type":"integer"}`}, oversize: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := c.spec.loadOperation(t, nil)
			schema, isTruncated := o.PlainSchema()
			if violations := listClientViolations(o); !isTruncated || violations != nil || len(schema) > 5000 != c.oversize || len(schema) > 30_000 {
				t.Errorf("truncated %t, %d bytes, violations %q", isTruncated, len(schema), violations)
			}
			for _, text := range append(c.shows, "describe_operation") {
				if !bytes.Contains(schema, []byte(text)) {
					t.Errorf("missing %s: %.600s", text, schema)
				}
			}
			for _, text := range c.cuts {
				if bytes.Contains(schema, []byte(text)) || !bytes.Contains(o.FullShape(100_000), []byte(text)) {
					t.Errorf("%s should be in the full shape only", text)
				}
			}
		})
	}
}

// Each level refers to the next twice, so a naive expansion has 2^60 parts.
func TestSharedSchemasDoNotGrowExponentially(t *testing.T) {
	for _, level := range []string{"{properties: {a: NEXT, b: NEXT}}", "{allOf: [NEXT, NEXT]}", "{anyOf: [NEXT, NEXT]}", "{type: object, oneOf: [NEXT, {allOf: [NEXT], required: [a]}]}"} {
		schemas := []string{"S60: {properties: {end: {type: integer}}}"}
		for i := range 60 {
			schemas = append(schemas, fmt.Sprintf("S%d: %s", i, strings.ReplaceAll(level, "NEXT", fmt.Sprintf("{$ref: S%d}", i+1))))
		}
		o := testSpec{body: "{$ref: S0}", schemas: strings.Join(schemas, ", ")}.loadOperation(t, nil)
		plain, _ := o.PlainSchema()
		if violations := listClientViolations(o); violations != nil || len(plain) > 5000 || len(o.InputSchema()) > 12_000 {
			t.Errorf("%s: %d and %d bytes, violations %q", level, len(plain), len(o.InputSchema()), violations)
		}
	}
}

func TestSchemasDoNotDependOnOrderOfUse(t *testing.T) {
	render := func(o *openapi.Operation) string {
		plain, _ := o.PlainSchema()
		return string(plain) + string(o.InputSchema()) + string(o.FullShape(3000)) + formatRequest(t, o, `{"f0":{}}`, nil)
	}
	var expected []string
	for _, o := range loadAPI(t, buildCyclicSpec(20), nil).Operations {
		expected = append(expected, render(o))
	}
	var group sync.WaitGroup
	for i, o := range slices.Backward(loadAPI(t, buildCyclicSpec(20), nil).Operations) {
		for range 2 {
			group.Go(func() {
				if render(o) != expected[i] {
					t.Errorf("%s differs", o.Name)
				}
			})
		}
	}
	group.Wait()
}

func TestFullShape(t *testing.T) {
	o := testSpec{
		parameters: "{name: n, in: query, description: '<b>Count</b>', schema: {type: integer, description: Other}}",
		body:       "{required: [id], properties: {id: {readOnly: true}, tree: {$ref: Tree}}}",
		schemas:    "Tree: {type: [object, 'null'], description: A tree, properties: {at: {readOnly: true}, next: {$ref: Tree}}}",
	}.loadOperation(t, nil)
	const expected = `{"type":"object","properties":{"n":{"description":"Count","type":"integer"},"tree":{"description":"A tree","$ref":"#/$defs/Tree"}},"additionalProperties":false,` +
		`"$defs":{"Tree":{"type":["object","null"],"description":"A tree","properties":{"next":{"$ref":"#/$defs/Tree"}}}}}`
	if actual := o.FullShape(10_000); string(actual) != expected {
		t.Errorf("actual %s", actual)
	}
	large := loadAPI(t, buildCyclicSpec(300), nil).Operations[0]
	for _, budget := range []int{600, 2000, 20_000, 200_000} {
		shape := large.FullShape(budget)
		if len(shape) > budget || !jsontext.Value(shape).IsValid() || bytes.Contains(shape, []byte("Omitted due to length")) != (budget == 2000 || budget == 20_000) {
			t.Errorf("budget %d: %d bytes: %.300s", budget, len(shape), shape)
		}
	}
}

func TestOutputSchema(t *testing.T) {
	response := func(schema string) string { return "{content: {application/json: {schema: " + schema + "}}}" }
	pet := response("{required: [id], properties: {id: {type: integer, minimum: 1, readOnly: true}, pin: {writeOnly: true}, tag: {type: [string, 'null'], description: Tag}}}")
	for responses, expected := range map[string]string{
		"'200': " + pet + ", '404': {}":          `{"type":"object","properties":{"id":{"type":"integer"},"tag":{"description":"Tag"}}}`,
		"'200': " + pet + ", '204': {}":          "",
		"'200': " + response("{type: array}"):    "",
		"default: " + response("{type: object}"): `{"type":"object","properties":{}}`,
	} {
		if actual := (testSpec{operation: "responses: {" + responses + "}"}).loadOperation(t, nil).OutputSchema(); string(actual) != expected {
			t.Errorf("%s: actual %s", responses, actual)
		}
	}
}

func TestRequiredEnumSurvivesManyOptionalArguments(t *testing.T) {
	var values []string
	for i := range 60 {
		values = append(values, fmt.Sprintf("ShoppingCart%d", i))
	}
	for _, optionalCount := range []int{100, 110, 120, 300} {
		properties := []string{"cart_id: {type: string, enum: [" + strings.Join(values, ", ") + "]}"}
		for i := range optionalCount {
			properties = append(properties, fmt.Sprintf("optional_credential_%d: {type: string}", i))
		}
		actual, _ := testSpec{body: "{required: [cart_id], properties: {" + strings.Join(properties, ", ") + "}}"}.loadOperation(t, nil).PlainSchema()
		if !bytes.Contains(actual, []byte(`"ShoppingCart59"]`)) {
			t.Errorf("with %d optional arguments, cart_id has no enum: %.300s", optionalCount, actual)
		}
	}
}
