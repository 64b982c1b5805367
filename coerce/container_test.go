package coerce_test

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

const (
	integerSchema = `{"type":"integer"}`
	stringSchema  = `{"type":"string"}`
)

func TestArrayFromString(t *testing.T) {
	assertValues(t, buildArraySchema(integerSchema),
		repairCase{`[ 1, 2 ]`, unchanged}, repairCase{`["1",2.0]`, `[1,2]`}, repairCase{`" [1, \"2\"]\n"`, `[1,2]`}, repairCase{`"\n[]"`, `[]`}, repairCase{`"\u005b1]"`, `[1]`},
		repairCase{`"(1, 2)"`, `[1,2]`}, repairCase{`"(1,)"`, `[1]`}, repairCase{`"[1, 2,]"`, `[1,2]`},
		repairCase{quoteJSON(quoteJSON(`[1]`)), `[1]`}, repairCase{quoteJSON(quoteJSON(quoteJSON(`[1]`))), `[1]`}, repairCase{quoteJSON(quoteJSON(quoteJSON(quoteJSON(`[1]`)))), rejected},
		repairCase{`"[1, 2"`, rejected}, repairCase{`"[1] [2]"`, rejected}, repairCase{`"[1,,2]"`, rejected}, repairCase{`"[one]"`, rejected}, repairCase{`[1,null]`, rejected},
	)
	assertValues(t, buildArraySchema(stringSchema),
		repairCase{`["[1]","a,b"]`, unchanged}, repairCase{`"[1, true]"`, `["1","true"]`}, repairCase{`"[a]"`, rejected}, repairCase{`"['a'"`, rejected},
		repairCase{quoteJSON(quoteJSON(`["a"`)), rejected}, repairCase{quoteJSON(quoteJSON(quoteJSON(quoteJSON(`["a"]`)))), rejected})
}

func TestSingleValueBecomesArray(t *testing.T) {
	assertValues(t, buildArraySchema(integerSchema), repairCase{`4`, `[4]`}, repairCase{`"4"`, `[4]`}, repairCase{`"x"`, rejected}, repairCase{`null`, rejected}, repairCase{`{}`, rejected})
	assertValues(t, buildArraySchema(stringSchema), repairCase{`"a b"`, `["a b"]`}, repairCase{`4`, `["4"]`}, repairCase{`"(draft) plan"`, `["(draft) plan"]`}, repairCase{`"{id}"`, `["{id}"]`},
		repairCase{`""`, rejected}, repairCase{`" "`, rejected}, repairCase{`"null"`, rejected}, repairCase{`"None"`, rejected})
	assertValues(t, buildArraySchema(`{"enum":["None","All"]}`), repairCase{`"None"`, `["None"]`})
	assertValues(t, `{"type":"array"}`, repairCase{`"4"`, `["4"]`}, repairCase{`"{\"a\":1}"`, `[{"a":1}]`}, repairCase{`"{\"a\":"`, rejected})
	assertValues(t, buildArraySchema(`{"type":"object","properties":{"a":`+integerSchema+`}}`), repairCase{`{"a":"1"}`, `[{"a":1}]`}, repairCase{`"{'a': '1', 'b': 2}"`, `[{"a":1,"b":2}]`})
	assertValues(t, `{"type":"array","minItems":2}`, repairCase{`4`, rejected})
	assertValues(t, buildArraySchema(buildArraySchema(integerSchema)), repairCase{`[[1],2]`, `[[1],[2]]`}, repairCase{`["[1]","2,3"]`, `[[1],[2,3]]`}, repairCase{`[1]`, `[[1]]`}, repairCase{`[1,2]`, rejected})
	assertValues(t, buildArraySchema(`{"$ref":"#"}`), repairCase{`1`, rejected})
}

func TestItemWrapper(t *testing.T) {
	assertValues(t, buildArraySchema(integerSchema), repairCase{`{"item":"4"}`, `[4]`}, repairCase{`{"item":["4",5]}`, `[4,5]`}, repairCase{`{"item":"[4]"}`, `[4]`},
		repairCase{quoteJSON(`{"item":4}`), `[4]`}, repairCase{`{"item":4,"other":5}`, rejected}, repairCase{`{"item":null}`, rejected}, repairCase{`{"items":[4]}`, rejected})
	assertValues(t, buildArraySchema(`{"type":"object"}`), repairCase{`{"item":{"a":1}}`, `[{"a":1}]`}, repairCase{`{"item":4}`, `[{"item":4}]`})
	assertValues(t, buildArraySchema(`{"type":"object","properties":{"item":`+stringSchema+`}}`), repairCase{`{"item":"tea"}`, `[{"item":"tea"}]`}, repairCase{`{"item":[{"item":"tea"}]}`, `[{"item":"tea"}]`})
	assertValues(t, buildArraySchema(`{"type":"object","properties":{"item":{"type":"object"}}}`), repairCase{`{"item":{}}`, rejected})
}

func TestCommaSeparatedString(t *testing.T) {
	assertValues(t, buildArraySchema(integerSchema), repairCase{`"1,2, 3"`, `[1,2,3]`}, repairCase{`"100,200"`, `[100,200]`},
		repairCase{`"1,000"`, rejected}, repairCase{`"1,,2"`, rejected}, repairCase{`"1,2,"`, rejected}, repairCase{`"1,x"`, rejected})
	assertValues(t, buildArraySchema(`{"type":"boolean"}`), repairCase{`"yes,False"`, `[true,false]`})
	assertValues(t, buildArraySchema(`{"anyOf":[{"type":"number"},{"type":"null"}]}`), repairCase{`"1.5,null"`, `[1.5,null]`})
	assertValues(t, buildArraySchema(`{"type":"string","enum":["a","b"]}`), repairCase{`"a, b"`, `["a","b"]`}, repairCase{`"a,c"`, rejected})
	assertValues(t, buildArraySchema(`{"enum":["a","b","c,d"]}`), repairCase{`"c,d"`, `["c,d"]`}, repairCase{`"a,b"`, rejected})
	assertValues(t, buildArraySchema(`{"enum":["a","b","a,b"]}`), repairCase{`"a,b"`, rejected})
	assertValues(t, buildArraySchema(`{"type":"string","format":"uuid"}`), repairCase{`"0-1,0-2"`, `["0-1","0-2"]`})
	assertValues(t, buildArraySchema(`{"type":"string","format":"date"}`),
		repairCase{`"2031-03-14, 2031/3/15"`, `["2031-03-14","2031-03-15"]`}, repairCase{`"March 14, 2031"`, `["2031-03-14"]`})
	assertValues(t, buildArraySchema(`{"type":"string","pattern":"^[A-Z]{3}$"}`), repairCase{`"EUR,USD"`, `["EUR","USD"]`})
	assertValues(t, `{"type":"array","prefixItems":[{"type":"number"},{"type":"number"}]}`, repairCase{`"52.5, 13.4"`, `[52.5,13.4]`}, repairCase{`"1,2,3"`, rejected})
	for _, items := range []string{
		stringSchema, `{}`, `{"type":["integer","string"]}`, `{"type":"string","format":"uri"}`,
		`{"type":"string","pattern":"[a-z]+"}`, `{"type":"string","pattern":"^[^;]+$"}`, `{"type":"string","pattern":"^a.*$"}`,
	} {
		assertValues(t, buildArraySchema(items), repairCase{`"a,b"`, rejected})
	}
}

func TestObjectFromString(t *testing.T) {
	assertValues(t, `{"type":"object","properties":{"n":`+integerSchema+`}}`,
		repairCase{quoteJSON(`{"n":"1","big":12345678901234567890.10}`), `{"n":1,"big":12345678901234567890.10}`},
		repairCase{`{"\u006e":"1"}`, `{"\u006e":1}`},
		repairCase{`{"constructor":"1","__proto__":{"n":"2"},"n":"3"}`, `{"constructor":"1","__proto__":{"n":"2"},"n":3}`},
		repairCase{`"[]"`, rejected}, repairCase{`"5"`, rejected}, repairCase{`"n=1"`, rejected}, repairCase{`"{n: 1}"`, rejected}, repairCase{`[{}]`, rejected},
		repairCase{quoteJSON(`{"n":1`), rejected}, repairCase{quoteJSON(`{"n":1} and so on`), rejected}, repairCase{quoteJSON(`{"n":1,"n":2}`), rejected},
	)
	assertValues(t, `{"type":"object","additionalProperties":{"$ref":"#"}}`,
		repairCase{quoteJSON(`{"a":` + quoteJSON(`{"b":`+quoteJSON(`{}`)+`}`) + `}`), `{"a":{"b":{}}}`},
		repairCase{quoteJSON(`{"a":` + quoteJSON(`{"b":`+quoteJSON(`{"c":"{}"}`)+`}`) + `}`), rejected})
}

func TestPythonLiterals(t *testing.T) {
	for literal, expected := range map[string]string{
		`{'a': True, 'b': [None, False], "c": (1, -2.5e3), 'd': (),}`: `{"a":true,"b":[null,false],"c":[1,-2.5e3],"d":[]}`,
		`{'it\'s': "it's", 'q': 'say "True"'}`:                        `{"it's":"it's","q":"say \"True\""}`,
		`{'e': '\xe9\u00e9\U0001F600\ud83d\ude00\n\\\d'}`:             `{"e":"éé😀😀\n\\\\d"}`,
		`{1: u'a', 'mixed': null, 'n': .5}`:                           `{"1":"a","mixed":null,"n":0.5}`,
		`{'a': 1`:                                                     rejected,
		`{'a': 'b}`:                                                   rejected,
		`{'a' 1}`:                                                     rejected,
		`{'a': 1 'b': 2}`:                                             rejected,
		`{'a', 'b'}`:                                                  rejected,
		`{'a': (1)}`:                                                  rejected,
		`{'a': 010}`:                                                  rejected,
		`{'a': nan}`:                                                  rejected,
		`{'a': 1 + 1}`:                                                rejected,
		`{'a': b'x'}`:                                                 rejected,
		`{'a': date(2031, 3, 14)}`:                                    rejected,
		`{'a': '\ud83d'}`:                                             rejected,
		`{'a': '\x4'}`:                                                rejected,
		`{'a': 1, 'a': 2}`:                                            rejected,
		`{,}`:                                                         rejected,
	} {
		assertValues(t, `{"type":"object"}`, repairCase{quoteJSON(literal), expected})
	}
}

func TestOptionalProperties(t *testing.T) {
	const properties = `"properties":{"n":{"type":"integer"},"s":{"type":"string"},"e":{"enum":["a"]},"d":{"type":"string","format":"date"},
		"l":{"type":"array","items":{"type":"string"}},"o":{"$ref":"#"},"z":{"type":["integer","null"]}}`
	assertArguments(t, `{"type":"object","additionalProperties":false,`+properties+`}`, &coerce.Options{Omission: coerce.OmitNullAndEmpty},
		repairCase{`{"n":null,"s":null,"e":null,"d":null,"l":null,"o":null,"z":null}`, `{"z":null}`},
		repairCase{`{"n":"null","s":"null","e":"null","d":"null","l":"null","o":"null","z":"null"}`, `{"s":"null","z":null}`},
		repairCase{`{"n":"","s":"","e":"","d":"","l":"","o":"","z":""}`, `{"s":""}`},
		repairCase{`{"o":{"o":"{\"n\":null}"}}`, `{"o":{"o":{}}}`},
		repairCase{`{"n":"None"}`, `{}`}, repairCase{`{"n":[]}`, `{}`}, repairCase{`{"unknown":null}`, rejected},
	)
	for _, name := range []string{"n", "e", "d", "l", "o"} {
		for _, required := range []string{`"required":["` + name + `"]`, `"allOf":[{"required":["` + name + `"]}]`} {
			assertValues(t, `{"type":"object",`+required+`,`+properties+`}`,
				repairCase{`{"` + name + `":null}`, rejected}, repairCase{`{"` + name + `":"null"}`, rejected}, repairCase{`{"` + name + `":""}`, rejected})
		}
	}
	assertValues(t, `{"additionalProperties":`+integerSchema+`}`, repairCase{`{"a":null,"b":"1"}`, `{"b":1}`})
	assertArguments(t, `{"type":"object","additionalProperties":false,`+properties+`}`, &coerce.Options{KeepNull: true, Omission: coerce.OmitNullAndEmpty},
		repairCase{`{"n":null,"o":{"s":null}}`, unchanged}, repairCase{`{"n":null,"z":"1"}`, `{"n":null,"z":1}`},
		repairCase{`{"n":"null","s":"null","d":""}`, `{"n":null,"s":"null"}`}, repairCase{`{"l":[null]}`, rejected}, repairCase{`{"unknown":null}`, rejected})
	assertArguments(t, `{"required":["n"],`+properties+`}`, &coerce.Options{KeepNull: true}, repairCase{`{"n":null}`, rejected})
}

func TestRulesApplyThroughEveryApplicator(t *testing.T) {
	for _, c := range []struct{ schema, input, expected string }{
		{`{"prefixItems":[` + stringSchema + `,` + integerSchema + `],"items":{"type":"boolean"}}`, `[1,"1","1"]`, `["1",1,true]`},
		{`{"items":[` + stringSchema + `,` + integerSchema + `],"additionalItems":{"type":"boolean"}}`, `[1,"1","1"]`, `["1",1,true]`},
		{`{"items":[` + integerSchema + `],"additionalItems":false}`, `[1,2]`, rejected},
		{`{"patternProperties":{"^n":` + integerSchema + `},"additionalProperties":` + stringSchema + `}`, `{"n1":"1","s":1}`, `{"n1":1,"s":"1"}`},
		{`{"allOf":[{"type":["integer","boolean"]},{"type":["integer","string"]},{"type":"number"}]}`, `"1"`, `1`},
		{`{"allOf":[{"properties":{"a":{"minimum":2}}},{"properties":{"a":` + integerSchema + `}}]}`, `{"a":"1"}`, rejected},
		{`{"$ref":"#/definitions/a~1b%20c","definitions":{"a/b c":` + integerSchema + `}}`, `"1"`, `1`},
		{`{"$ref":"#n","$defs":{"x":{"$anchor":"n","type":"integer"}}}`, `"1"`, `1`},
		{`{"$ref":"#n","definitions":{"x":{"$id":"#n","type":"integer"}}}`, `"1"`, `1`},
		{`{"$id":"urn:a","$ref":"urn:b","$defs":{"x":{"$id":"urn:b","type":"integer"}}}`, `"1"`, `1`},
		{`{"$ref":"urn:list","$defs":{"n":{"$dynamicAnchor":"T","type":"integer"},
			"list":{"$id":"urn:list","items":{"$dynamicRef":"#T"},"$defs":{"any":{"$dynamicAnchor":"T"}}}}}`, `["1"]`, `[1]`},
		{`{"$ref":"#/$defs/n","maximum":0,"$defs":{"n":` + integerSchema + `}}`, `"1"`, rejected},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/n","maximum":0,"definitions":{"n":` + integerSchema + `}}`, `"1"`, `1`},
		{`{"properties":{"on":{"type":"boolean"}},"if":{"properties":{"on":{"const":true}}},
			"then":{"properties":{"v":` + integerSchema + `}},"else":{"properties":{"v":` + stringSchema + `}}}`, `{"on":"yes","v":"1"}`, `{"on":true,"v":1}`},
		{`{"dependentSchemas":{"a":{"properties":{"b":` + integerSchema + `}}}}`, `{"a":0,"b":"1"}`, `{"a":0,"b":1}`},
		{`{"dependencies":{"a":{"properties":{"b":` + integerSchema + `}},"b":["c"]}}`, `{"a":0,"b":"1","c":0}`, `{"a":0,"b":1,"c":0}`},
		{`{"dependencies":{"b":["c"]}}`, `{"b":1}`, rejected},
		{`{"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":` + integerSchema + `}`, `{"a":"1","b":"1"}`, `{"a":"1","b":1}`},
		{`{"prefixItems":[{}],"unevaluatedItems":` + integerSchema + `}`, `["1","1"]`, `["1",1]`},
		{`{"items":` + integerSchema + `,"uniqueItems":true}`, `[1,"1"]`, rejected},
		{`{"items":` + integerSchema + `,"contains":{"const":1}}`, `["1"]`, `[1]`},
		{`{"type":"integer","not":{"const":1}}`, `"1"`, rejected},
		{`{"if":{"type":"array"},"then":{"items":` + integerSchema + `},"else":{"type":"array"}}`, `2.0`, `[2]`},
		{`{"not":{"oneOf":[{},{}]}}`, `1`, unchanged},
		{`{"properties":{"a":` + stringSchema + `}}`, `"{\"a\":1}"`, unchanged},
	} {
		assertValues(t, c.schema, repairCase{c.input, c.expected})
	}
}

func TestMalformedKeywordsAreIgnored(t *testing.T) {
	for _, schema := range []string{
		`{"$ref":"#/$defs/gone"}`, `{"$ref":"https://schemas.example/s.json"}`, `{"$ref":"%zz"}`, `{"$ref":7}`, `{"not":{"$ref":"#/gone"}}`,
		`{"$ref":"#"}`, `{"allOf":[{"$ref":"#"}]}`, `{"not":{"$ref":"#"}}`, `{"if":{"$ref":"#"},"then":{"$ref":"#"}}`,
		`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/b"},"b":{"anyOf":[{"$ref":"#/$defs/a"}]}}}`,
		`{"type":"file"}`, `{"type":[]}`, `{"required":true,"properties":[],"items":5,"enum":"a","anyOf":{},"not":5}`,
		`{"minimum":"9","maxLength":"0","minItems":-1,"maxProperties":0.5,"multipleOf":0,"pattern":5}`, `{"properties":{"a":null}}`,
	} {
		assertValues(t, schema, repairCase{`"1"`, unchanged}, repairCase{`1`, unchanged}, repairCase{`{"a":[1]}`, unchanged}, repairCase{`[1]`, unchanged})
	}
	assertValues(t, `{"anyOf":[{"$ref":"#"},`+integerSchema+`]}`, repairCase{`"1"`, `1`}, repairCase{`"x"`, rejected})
}

func TestDateWithACommaIsOneItemOfAUnion(t *testing.T) {
	assertValues(t, buildArraySchema(`{"anyOf":[{"type":"string","format":"date"},{"type":"null"}]}`),
		repairCase{`"March 14, 2031"`, `["2031-03-14"]`}, repairCase{`"2031-03-14, 2031-03-15"`, `["2031-03-14","2031-03-15"]`})
}
