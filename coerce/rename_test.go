package coerce_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func TestMisnamedPropertiesAreRenamed(t *testing.T) {
	assertArguments(t, `{"additionalProperties":false,"properties":{"pageSize":`+integerSchema+`,"_from":{},"id":{},"ID":{},"inner":{"$ref":"#"}}}`, nil,
		repairCase{`{"page_size":"5","from":1}`, `{"pageSize":5,"_from":1}`},
		repairCase{`{"\"pageSize\"":5,"'ID'":1}`, `{"pageSize":5,"ID":1}`},
		repairCase{`{"inner":{"PAGE-SIZE":5}}`, `{"inner":{"pageSize":5}}`},
		repairCase{`{"Id":1}`, rejected},
		repairCase{`{"page_size":1,"pageSize":2}`, rejected},
		repairCase{`{"page_size":1,"page-size":2}`, rejected},
		repairCase{`{"page":1}`, rejected})
	assertArguments(t, `{"required":["userId"],"properties":{"userId":{},"pageSize":{}}}`, nil,
		repairCase{`{"user_id":1,"page_size":2}`, `{"userId":1,"page_size":2}`},
		repairCase{`{"userId":1,"user_id":2}`, unchanged})
	assertArguments(t, `{"properties":{"count":{}},"additionalProperties":`+integerSchema+`}`, nil, repairCase{`{"Count":"5"}`, `{"Count":5}`})
}

func TestFlattenedKeysAreNested(t *testing.T) {
	assertArguments(t, `{"additionalProperties":false,"properties":{"a.b":{},"a":{"type":"object"},"rows":{"items":{"properties":{"n":`+integerSchema+`}}}}}`, nil,
		repairCase{`{"rows[1].n":"2","rows[0].n":1,"a[x].y":3}`, `{"rows":[{"n":1},{"n":2}],"a":{"x":{"y":3}}}`},
		repairCase{`{"a.b":1}`, unchanged},
		repairCase{`{"rows[1].n":1}`, rejected},
		repairCase{`{"rows[00].n":1}`, rejected},
		repairCase{`{"rows[0].n":1,"rows":[]}`, rejected},
		repairCase{`{"rows[0]":1,"rows.n":1}`, rejected},
		repairCase{`{"a.x":1,"a[x]":2}`, rejected},
		repairCase{`{"a.x":1,"a.x.y":2}`, rejected},
		repairCase{`{"a..x":1}`, rejected},
		repairCase{`{"rows[]":1}`, rejected},
		repairCase{`{"other.x":1}`, rejected})
}

// flattenValue adds one key to flat for each leaf of value.
func flattenValue(flat map[string]any, key string, value any) {
	object, _ := value.(map[string]any)
	array, _ := value.([]any)
	for name, child := range object {
		flattenValue(flat, key+"."+name, child)
	}
	for i, child := range array {
		flattenValue(flat, fmt.Sprintf("%s[%d]", key, i), child)
	}
	if len(object)+len(array) == 0 {
		flat[key] = value
	}
}

func TestNestingInvertsFlatteningOnDestructiveCalls(t *testing.T) {
	schema := mustCompile(t, `{"additionalProperties":false,"properties":{"a":{}}}`, &coerce.Options{Omission: coerce.OmitNothing})
	rapid.Check(t, func(t *rapid.T) {
		var value any
		_ = json.Unmarshal([]byte(drawValue(t, 3)), &value)
		flat := map[string]any{}
		flattenValue(flat, "a", value)
		input, _ := json.Marshal(flat)
		expected, _ := json.Marshal(map[string]any{"a": value})
		if result, err := schema.RepairArguments(input); err != nil || !isSameValue(result.JSON, expected) {
			t.Fatalf("%s became %s (%v), expected %s", input, result.JSON, err, expected)
		}
	})
}

func FuzzFlattenedKeys(f *testing.F) {
	f.Add("a[0].b", "a[1][c]")
	schema := mustCompile(f, `{"additionalProperties":false,"properties":{"a":{}}}`, nil)
	f.Fuzz(func(t *testing.T, firstKey, secondKey string) {
		input, _ := json.Marshal(map[string]bool{"a" + firstKey: true, secondKey: true})
		result, err := schema.RepairArguments(input)
		if err == nil && len(result.Repairs) > 0 && result.Repairs[0].Kind == coerce.KindNested && strings.Count(string(result.JSON), "true") < 2 {
			t.Errorf("%s lost a value as %s", input, result.JSON)
		}
	})
}

func TestEnumSpellings(t *testing.T) {
	assertValues(t, `{"enum":["open","'closed'","closed","True"]}`,
		repairCase{`"\"open\""`, `"open"`}, repairCase{`"'open'"`, `"open"`}, repairCase{`"'closed'"`, unchanged},
		repairCase{`true`, `"True"`}, repairCase{`false`, rejected}, repairCase{`"Open"`, rejected}, repairCase{`"\"Open\""`, rejected})
	assertValues(t, `{"enum":["True","TRUE"]}`, repairCase{`true`, rejected})
	if _, err := mustCompile(t, `{"enum":["Like New","New"]}`, nil).Repair([]byte(`"like new"`)); err == nil || !strings.Contains(err.Error(), `did you mean "Like New"`) {
		t.Errorf("error is %v, expected it to name the enum value", err)
	}
}

func TestNonstandardStringifiedJSON(t *testing.T) {
	assertValues(t, `{"type":"object"}`,
		repairCase{quoteJSON("{\n\"a\": \"x\n\ty\\\"\r\\\\\"\n}"), `{"a":"x\n\ty\"\r\\"}`},
		repairCase{quoteJSON("{\"a\": 6.28, // 2 * pi\n\"b\": \"//\",}"), `{"a":6.28,"b":"//"}`},
		repairCase{quoteJSON(`{"a":` + strings.Repeat("[", 5_000_000)), rejected},
		repairCase{quoteJSON("{\"a\": \"x\ny"), rejected})
}

func TestPlaceholdersFollowTheOmissionPolicy(t *testing.T) {
	const schema = `{"additionalProperties":false,"properties":{"tags":{"type":"array"},"filter":{"type":"object"},
		"owner":{"type":"string","format":"uuid"},"mode":{"enum":["a"],"default":"any"},"n":{"type":"integer","default":"5"}}}`
	for input, expected := range map[string][3]string{ // for a read, an action and a destructive call
		`{"tags":{}}`:                  {`{"tags":[]}`, rejected, rejected},
		`{"filter":[]}`:                {`{"filter":{}}`, rejected, rejected},
		`[]`:                           {`{}`, rejected, rejected},
		`{"owner":""}`:                 {`{}`, rejected, rejected},
		`{"mode":"any"}`:               {`{}`, `{}`, rejected},
		`{"mode":"other"}`:             {rejected, rejected, rejected},
		`{"n":"5"}`:                    {`{"n":5}`, `{"n":5}`, `{"n":5}`},
		`{"filter":"{}"}`:              {`{"filter":{}}`, `{"filter":{}}`, rejected},
		`{"filter":"{\"id\":null}"}`:   {`{"filter":{"id":null}}`, `{"filter":{"id":null}}`, rejected},
		`{"filter":{}}`:                {unchanged, unchanged, unchanged},
		`{"random_string":"anything"}`: {rejected, rejected, rejected},
	} {
		for i, policy := range []coerce.OmissionPolicy{coerce.OmitNullAndEmpty, coerce.OmitNull, coerce.OmitNothing} {
			assertArguments(t, schema, &coerce.Options{Omission: policy}, repairCase{input, expected[i]})
		}
	}
}

func TestPlaceholderOfAToolWithoutArgumentsIsDropped(t *testing.T) {
	assertArguments(t, `{"additionalProperties":false,"properties":{"_jq":{}}}`, &coerce.Options{Omission: coerce.OmitNothing},
		repairCase{`{"":{}}`, `{}`}, repairCase{`{"random_string":"x"}`, `{}`}, repairCase{`{"other":1}`, rejected})
}
