package coerce_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

// TestMain seeds the property tests; -rapid.seed and -rapid.checks still override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "400", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A valueSample is a valid value, and the same value with some non-string parts quoted.
type valueSample struct{ plain, quoted string }

// A schemaGenerator is an unambiguous schema and a generator of its values.
type schemaGenerator struct {
	schema string
	draw   func(*rapid.T) valueSample
}

func newScalarGenerator(schema string, values *rapid.Generator[string]) schemaGenerator {
	return schemaGenerator{schema, func(t *rapid.T) valueSample {
		v := values.Draw(t, "scalar")
		return valueSample{v, v}
	}}
}

func drawGenerator(t *rapid.T, depth int) schemaGenerator {
	last := 11
	if depth == 0 {
		last = 5
	}
	switch rapid.IntRange(0, last).Draw(t, "kind") {
	case 0:
		return addRandomQuoting(newScalarGenerator(integerSchema, rapid.StringMatching(`0|-?[1-9]\d{0,25}`)))
	case 1:
		return addRandomQuoting(newScalarGenerator(`{"type":"number","minimum":0}`, rapid.StringMatching(`(0|[1-9]\d{0,5})(\.\d{1,25})?([eE][+-]?\d\d?)?`)))
	case 2:
		return addRandomQuoting(newScalarGenerator(`{"type":"boolean"}`, rapid.SampledFrom([]string{"true", "false"})))
	case 3:
		return addRandomQuoting(newScalarGenerator(`{"enum":[2,3.5,false,null]}`, rapid.SampledFrom([]string{"2", "3.5", "false", "null"})))
	case 4:
		ambiguousStrings := rapid.SampledFrom([]string{"", "007", "null", "None", "false", "[1]", `{"a":1}`, "a,b", `"q"`})
		return newScalarGenerator(stringSchema, rapid.Map(rapid.OneOf(ambiguousStrings, rapid.String()), quoteJSON))
	case 5:
		return newScalarGenerator(`{"type":"string","format":"date"}`, rapid.StringMatching(`"20\d\d-0[1-9]-1\d"`))
	case 6, 7:
		return addRandomQuoting(newArrayGenerator(drawGenerator(t, depth-1)))
	case 8, 9:
		return addRandomQuoting(newObjectGenerator(t, depth, `"x"`))
	case 10:
		return newUnionGenerator(addRandomQuoting(newObjectGenerator(t, depth, `"x"`)), addRandomQuoting(newObjectGenerator(t, depth, `"y"`)))
	}
	return newUnionGenerator(addRandomQuoting(newArrayGenerator(drawGenerator(t, depth-1))), addRandomQuoting(newScalarGenerator(`{"type":"null"}`, rapid.Just("null"))))
}

func addRandomQuoting(m schemaGenerator) schemaGenerator {
	return schemaGenerator{m.schema, func(t *rapid.T) valueSample {
		s := m.draw(t)
		if rapid.Bool().Draw(t, "quote") {
			s.quoted = quoteJSON(s.quoted)
		}
		return s
	}}
}

func newArrayGenerator(item schemaGenerator) schemaGenerator {
	return schemaGenerator{buildArraySchema(item.schema), func(t *rapid.T) valueSample {
		var plain, quoted []string
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			s := item.draw(t)
			plain, quoted = append(plain, s.plain), append(quoted, s.quoted)
		}
		if len(quoted) == 1 && quoted[0] == `"null"` {
			quoted = plain // ["null"] is ambiguous
		}
		return valueSample{"[" + strings.Join(plain, ",") + "]", "[" + strings.Join(quoted, ",") + "]"}
	}}
}

func newObjectGenerator(t *rapid.T, depth int, tag string) schemaGenerator {
	a, b := drawGenerator(t, depth-1), drawGenerator(t, depth-1)
	schema := fmt.Sprintf(rapid.SampledFrom([]string{
		`{"type":"object","required":["a"],"properties":{"tag":{"const":%s},"a":%s,"b":%s}}`,
		`{"type":"object","properties":{"tag":{"const":%s},"a":%s},"additionalProperties":%s}`,
		`{"allOf":[{"properties":{"tag":{"const":%s},"a":%s}},{"type":"object","patternProperties":{"^b":%s}}]}`,
	}).Draw(t, "form"), tag, a.schema, b.schema)
	return schemaGenerator{schema, func(t *rapid.T) valueSample {
		const form = `{"a":%s,"tag":%s,"b":%s}`
		x, y := a.draw(t), b.draw(t)
		return valueSample{fmt.Sprintf(form, x.plain, tag, y.plain), fmt.Sprintf(form, x.quoted, tag, y.quoted)}
	}}
}

func newUnionGenerator(a, b schemaGenerator) schemaGenerator {
	return schemaGenerator{`{"anyOf":[` + a.schema + `,` + b.schema + `]}`, func(t *rapid.T) valueSample {
		return rapid.SampledFrom([]schemaGenerator{a, b}).Draw(t, "branch").draw(t)
	}}
}

func TestQuotedValuesAreDecoded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawGenerator(t, 3)
		s, v := mustCompile(t, m.schema, nil), m.draw(t)
		for _, input := range []string{v.plain, v.quoted} {
			if result, err := s.Repair([]byte(input)); err != nil || string(result.JSON) != v.plain {
				t.Fatalf("%s\n%s became\n%s, expected\n%s (%v)", m.schema, input, result.JSON, v.plain, err)
			}
		}
	})
}

// drawSchema draws any combination of keywords, except the documented deviations from the standard. inPlace is false
// where a reference to the root consumes input.
func drawSchema(t *rapid.T, depth int, inPlace bool) string {
	keywords := []string{
		`"type":"integer"`, `"type":"number"`, `"type":"boolean"`, `"type":"string"`, `"type":"array"`, `"type":"object"`,
		`"type":["integer","null"]`, `"type":["boolean","integer","array"]`, `"type":["string","object"]`,
		`"enum":[1,"1","a",null,[1]]`, `"const":true`, `"minimum":1`, `"exclusiveMaximum":2.5`, `"multipleOf":2`, `"maxLength":1`,
		`"pattern":"^\\d"`, `"minItems":2`, `"uniqueItems":true`, `"required":["a"]`, `"maxProperties":1`, `"dependentRequired":{"a":["b"]}`,
		`"additionalProperties":false`, `"unevaluatedProperties":false`,
	}
	if !inPlace {
		keywords = append(keywords, `"$ref":"#"`)
	}
	if depth > 0 { // @ is a subschema for the same value, and & for a child
		nested := []string{
			`"items":&`, `"prefixItems":[&,&]`, `"contains":&`, `"unevaluatedItems":&`, `"properties":{"a":&,"b":&}`,
			`"patternProperties":{"b":&}`, `"additionalProperties":&`, `"unevaluatedProperties":&`, `"propertyNames":&`,
			`"anyOf":[@,@]`, `"anyOf":[@,@,@]`, `"allOf":[@,@]`, `"not":@`, `"if":@,"then":@,"else":@`, `"dependentSchemas":{"a":@}`,
		}
		keywords = append(nested, keywords...)
	}
	name := func(keyword string) string { return strings.Split(keyword, ":")[0] }
	var b strings.Builder
	for _, c := range "{" + strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom(keywords), 1, 3, name).Draw(t, "keywords"), ",") + "}" {
		if c == '@' || c == '&' {
			b.WriteString(drawSchema(t, depth-1, inPlace && c == '@'))
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

func drawValue(t *rapid.T, depth int) string {
	kind := rapid.IntRange(0, 6).Draw(t, "kind")
	if depth == 0 || kind > 4 {
		return rapid.SampledFrom([]string{
			`1`, `"1"`, `0`, `2.0`, `2.5`, `"2.5"`, `true`, `"no"`, `null`, `"null"`, `"None"`, `""`, `"a"`, `"1,2"`, `[]`, `{}`, `"['a']"`, `"[1"`,
		}).Draw(t, "scalar")
	}
	forms := []string{`{"a":%s,"b":%s}`, `[%s,%s]`, `[%s]%.0s`, `{"a":%s}%.0s`, `{"item":%s}%.0s`}
	v := fmt.Sprintf(forms[kind], drawValue(t, depth-1), drawValue(t, depth-1))
	if rapid.IntRange(0, 3).Draw(t, "quote") == 3 {
		return quoteJSON(v)
	}
	return v
}

func TestRepairAgreesWithOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawSchema(t, 3, true)
		s := mustCompile(t, schema, &coerce.Options{Omission: coerce.OmitNullAndEmpty})
		reference, err := newOracle([]byte(schema), nil)
		if err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		for range 8 {
			input := []byte(drawValue(t, 3))
			result, err := s.Repair(input)
			switch {
			case reference.isValid(input) && (err != nil || !isSameValue(input, result.JSON)):
				t.Fatalf("%s\nvalid %s became %s (%v)", schema, input, result.JSON, err)
			case err == nil && !reference.isValid(result.JSON):
				t.Fatalf("%s\n%s became invalid %s", schema, input, result.JSON)
			case err != nil:
				if _ = checkError(t, err); !json.Valid(result.JSON) || reference.isValid(result.JSON) {
					t.Fatalf("%s\n%s was rejected as %s (%v)", schema, input, result.JSON, err)
				}
			default:
				if again, err := s.Repair(result.JSON); err != nil || !bytes.Equal(again.JSON, result.JSON) || len(again.Repairs) > 0 {
					t.Fatalf("%s\n%s became %s and then %s (%v)", schema, input, result.JSON, again.JSON, err)
				}
			}
		}
	})
}
