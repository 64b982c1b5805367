package profile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
)

const orderSchema = `{"type":"object","additionalProperties":false,"required":["name"],"properties":{
	"name":{"type":"string","minLength":2},
	"count":{"type":"integer","minimum":1,"default":10,"description":"Row limit."},
	"price":{"type":"number","multipleOf":0.01},
	"due":{"type":"string","format":"date-time"},
	"level":{"type":"integer","enum":[1,2]},
	"paid":{"type":"boolean"},
	"ids":{"type":"array","items":{"type":"integer"}},
	"pattern":{"type":"object","properties":{"minimum":{"type":"integer"}}},
	"key":{"oneOf":[{"type":"integer"},{"type":"string","pattern":"^a$"}]},
	"owner":{"$ref":"#/$defs/Owner"}},
	"$defs":{"Owner":{"type":"object","properties":{"age":{"type":"integer"}}}}}`

func compileSchema(t *testing.T, schema []byte) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("schema.json", decodeJSON(t, string(schema))); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("schema.json")
	if err != nil {
		t.Fatalf("%v in %s", err, schema)
	}
	return compiled
}

func decodeJSON(t *testing.T, text string) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func assertProperty(t *testing.T, schema []byte, name, expected string) {
	t.Helper()
	if actual := string(rawjson.LookupPath(schema, "properties", name)); actual != expected {
		t.Errorf("%s is %s, expected %s", name, actual, expected)
	}
}

func TestRelaxedSchemaAcceptsRepairableArguments(t *testing.T) {
	original, relaxed := compileSchema(t, []byte(orderSchema)), compileSchema(t, relaxSchema([]byte(orderSchema)))
	for _, properties := range []string{
		`"count":"5"`, `"count":null`, `"due":"March 5, 2027"`, `"due":20270305`, `"level":"2"`, `"paid":"true"`, `"paid":1`,
		`"ids":"[1]"`, `"ids":["1"]`, `"ids":1`, `"pattern":"{}"`, `"pattern":{"minimum":"1"}`, `"key":"7"`, `"owner":{"age":"3"}`,
		`"owner":"{}"`, `"Count":5`,
	} {
		arguments := decodeJSON(t, `{"name":"ab",`+properties+`}`)
		if original.Validate(arguments) == nil {
			t.Errorf("the original schema accepts %s, so the case tests nothing", properties)
		}
		if err := relaxed.Validate(arguments); err != nil {
			t.Errorf("%s: %v", properties, err)
		}
	}
	for _, arguments := range []string{`{}`, `{"name":"ab","count":{}}`, `{"name":"ab","level":3}`} {
		if relaxed.Validate(decodeJSON(t, arguments)) == nil {
			t.Errorf("the relaxed schema accepts %s", arguments)
		}
	}
}

func TestRelaxedSchemaShowsTypeAndConstraints(t *testing.T) {
	relaxed := relaxSchema([]byte(orderSchema))
	assertProperty(t, relaxed, "count",
		`{"default":10,"description":"Row limit. (type: integer; minimum: 1)","anyOf":[{"type":"integer"},{"type":"string"},{"type":"null"}]}`)
	assertProperty(t, relaxed, "price",
		`{"description":"(type: number; multipleOf: 0.01)","anyOf":[{"type":"number"},{"type":"string"},{"type":"null"}]}`)
}

func TestSchemaThatDependsOnPositionsIsNotRelaxed(t *testing.T) {
	for _, property := range []string{`{"$ref":"#/properties/a"}`, `{"$ref": "#/$defs/A/properties/b"}`, `{"type":"string","x-mcp-header":"B"}`} {
		schema := `{"type":"object","properties":{"a":{"type":"integer"},"b":` + property + `}}`
		if actual := string(relaxSchema([]byte(schema))); actual != schema {
			t.Errorf("%s became %s", schema, actual)
		}
	}
}

func TestDroppedConstraintsMoveIntoTheDescription(t *testing.T) {
	fitted := SelectProfile("codex", "").AdaptSchema([]byte(orderSchema))
	assertProperty(t, fitted, "count", `{"type":"integer","description":"Row limit. (minimum: 1; default: 10)"}`)
	assertProperty(t, fitted, "pattern", `{"type":"object","properties":{"minimum":{"type":"integer"}}}`)
	assertProperty(t, fitSchema([]byte(`{"properties":{"a":{"type":"object"}}}`), 100), "a", `{"type":"object","properties":{}}`)
}

func TestFittedSchemaKeepsEveryArgumentAndItsConstraints(t *testing.T) {
	const maxBytes = 5_000
	text := strings.Repeat("é word ", 40)
	for _, argumentCount := range []int{1, 8, 15, 30} {
		var properties []string
		for i := range argumentCount {
			properties = append(properties, fmt.Sprintf(
				`"p%d":{"type":"object","minProperties":1,"description":%q,"properties":{"a":{"type":"string","description":%[2]q}}}`, i, text))
		}
		fitted := fitSchema([]byte(`{"type":"object","properties":{`+strings.Join(properties, ",")+`}}`), maxBytes)
		compileSchema(t, fitted)
		if actual := strings.Count(string(fitted), "(minProperties: 1)"); len(fitted) > maxBytes || actual != argumentCount {
			t.Errorf("%d arguments take %d bytes, and %d show their constraint", argumentCount, len(fitted), actual)
		}
	}
}

func TestSchemaCacheSeparatesFormsAndTools(t *testing.T) {
	var cache SchemaCache
	for _, p := range profiles {
		for name, schema := range map[string][]byte{"order": []byte(orderSchema), "ping": []byte(`{"type":"object"}`)} {
			first, second := cache.AdaptSchema(p, name, schema), cache.AdaptSchema(p, name, schema)
			if string(first) != string(p.AdaptSchema(schema)) || &first[0] != &second[0] {
				t.Errorf("%s, %s: the schema is wrong or was adapted twice: %s", p.Name, name, first)
			}
		}
	}
}
