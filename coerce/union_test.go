package coerce_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestUnion(t *testing.T) {
	for _, schema := range []string{`{"type":["integer","boolean"]}`, `{"oneOf":[` + integerSchema + `,{"type":"boolean"}]}`} {
		assertValues(t, schema, repairCase{`"2"`, `2`}, repairCase{`"no"`, `false`}, repairCase{`1.0`, `1`}, repairCase{`1`, unchanged}, repairCase{`"1"`, rejected}, repairCase{`"x"`, rejected})
	}
	for _, schema := range []string{`{"type":["integer","string"]}`, `{"anyOf":[` + stringSchema + `,` + integerSchema + `]}`} {
		assertValues(t, schema, repairCase{`"007"`, unchanged}, repairCase{`30.0`, `30`}, repairCase{`1.5`, `"1.5"`})
	}
	for _, schema := range []string{`{"type":["object","array"]}`, `{"anyOf":[{"type":"object"},{"type":"array"}]}`} {
		assertValues(t, schema, repairCase{`"{}"`, `{}`}, repairCase{`"[]"`, `[]`})
	}
	assertValues(t, `{"anyOf":[`+integerSchema+`,{"type":"number"}]}`, repairCase{`"5"`, `5`}, repairCase{`"5.5"`, `5.5`}, repairCase{`5.0`, unchanged})
	assertValues(t, `{"anyOf":[`+integerSchema+`,`+buildArraySchema(integerSchema)+`]}`, repairCase{`"[5]"`, `[5]`}, repairCase{`"5,6"`, `[5,6]`}, repairCase{`"5"`, rejected})
	assertValues(t, `{"anyOf":[{"type":"integer","minimum":2},{"type":"boolean"}]}`, repairCase{`"1"`, `true`})
	assertValues(t, `{"anyOf":[{"const":"auto"},`+integerSchema+`]}`, repairCase{`"5"`, `5`}, repairCase{`"auto"`, unchanged})
	assertValues(t, `{"type":"integer","anyOf":[{"maximum":0},{"minimum":9}]}`, repairCase{`"9"`, `9`}, repairCase{`"5"`, rejected})
	assertValues(t, `{"type":["integer","boolean"],"anyOf":[{"type":"boolean"}]}`, repairCase{`"1"`, `true`})
	assertValues(t, `{"properties":{"a":`+integerSchema+`},"oneOf":[{"required":["a"]},{"required":["b"]}]}`,
		repairCase{`{"a":"1"}`, `{"a":1}`}, repairCase{`{"a":1,"b":1}`, unchanged}, repairCase{`{"a":null,"b":1}`, `{"b":1}`}, repairCase{`{}`, rejected})
	assertValues(t, `{"oneOf":[{"properties":{"a":`+integerSchema+`}},{"properties":{"a":{"type":"boolean"}}},{"properties":{"a":{"type":"number"}}}]}`,
		repairCase{`{"a":"7"}`, `{"a":7}`}, repairCase{`{"a":"1"}`, rejected})
	assertValues(t, `{"oneOf":[{"properties":{"v":{"const":1},"a":`+integerSchema+`}},{"properties":{"v":{"const":2},"a":{"type":"boolean"}}}]}`,
		repairCase{`{"v":"1","a":"1"}`, `{"v":1,"a":1}`}, repairCase{`{"v":"2","a":"1"}`, `{"v":2,"a":true}`}, repairCase{`{"v":3,"a":1}`, rejected})
}

func TestDiscriminator(t *testing.T) {
	const defs = `"oneOf":[{"$ref":"#/$defs/Count"},{"$ref":"#/$defs/Flag"}],"$defs":{
		"Count":{"type":"object","properties":{"v":{"type":"integer"},"n":{"type":"integer"}}},
		"Flag":{"type":"object","properties":{"v":{"type":"boolean"}}}}`
	assertValues(t, `{"discriminator":{"propertyName":"kind"},`+defs+`}`,
		repairCase{`{"kind":"Count","v":"1"}`, `{"kind":"Count","v":1}`},
		repairCase{quoteJSON(`{"kind":"Flag","v":"1"}`), `{"kind":"Flag","v":true}`},
		repairCase{`{"kind":"Count","n":"1"}`, `{"kind":"Count","n":1}`},
		repairCase{`{"kind":"Count","n":"many"}`, unchanged}, // a valid Flag in standard JSON Schema, so not rejected
		repairCase{`{"kind":"Count","v":"yes"}`, rejected}, repairCase{`{"kind":"Other","v":"1"}`, rejected}, repairCase{`{"v":"5"}`, `{"v":5}`},
	)
	assertValues(t, `{"discriminator":{"propertyName":"kind"},"properties":{"n":`+stringSchema+`},`+defs+`}`, repairCase{`{"kind":"Count","n":"1"}`, unchanged})
	assertValues(t, `{"discriminator":{"propertyName":"kind","mapping":{"c":"#/$defs/Count","2":"Flag","x":"#/$defs/Gone"}},`+defs+`}`,
		repairCase{`{"kind":"c","v":"1"}`, `{"kind":"c","v":1}`}, repairCase{`{"kind":2,"v":"1"}`, `{"kind":2,"v":true}`}, repairCase{`{"kind":"x","v":"1"}`, rejected})
}

func TestInheritance(t *testing.T) {
	const defs = `"$defs":{
		"Pet":{"type":"object","required":["kind"],"properties":{"age":{"type":"integer"}},
			"discriminator":{"propertyName":"kind"},"oneOf":[{"$ref":"#/$defs/Cat"},{"$ref":"#/$defs/Dog"}]},
		"Cat":{"allOf":[{"$ref":"#/$defs/Pet"},{"properties":{"v":{"type":"integer"}}}]},
		"Dog":{"allOf":[{"$ref":"#/$defs/Pet"},{"properties":{"v":{"type":"boolean"}}}]}}`
	for _, root := range []string{"Pet", "Dog"} {
		assertValues(t, `{"$ref":"#/$defs/`+root+`",`+defs+`}`, repairCase{`{"kind":"Dog","v":true}`, unchanged},
			repairCase{`{"kind":"Dog","age":"2","v":"1"}`, `{"kind":"Dog","age":2,"v":true}`}, repairCase{`{"kind":"Dog","v":"x"}`, rejected}, repairCase{`{}`, rejected})
	}
}

// Each of these would take 2^100 steps without memoization.
func TestBranchingIsNeverExponential(t *testing.T) {
	const depth, self = 100, `{"$ref":"#"}`
	const leaf, child = `"n":{"type":"integer"}`, `"c":` + self
	const object = `{"type":"object","properties":{` + leaf + `,` + child + `}}`
	const other = `{"type":"object","maxProperties":9,"properties":{` + child + `,` + leaf + `}}`
	start := time.Now()
	for _, schema := range []string{
		`{"anyOf":[` + object + `,` + other + `]}`,
		`{"allOf":[` + object + `,` + other + `]}`,
		`{"allOf":[` + object + `],"oneOf":[` + other + `,` + object + `]}`,
		`{"if":` + object + `,"then":` + other + `,"else":` + object + `}`,
		`{"anyOf":[` + object + `,` + other + `],"unevaluatedProperties":false}`,
		`{"anyOf":[` + object + `,` + buildArraySchema(object) + `,` + other + `],"not":{"type":"array"}}`,
	} {
		validInput := nestValue(`{"c":`, `{"n":1}`, `}`, depth)
		assertValues(t, schema, repairCase{validInput, unchanged}, repairCase{nestValue(`{"c":`, `{"n":"x"}`, `}`, depth), rejected})
		if !strings.Contains(schema, `"not"`) {
			assertValues(t, schema, repairCase{nestValue(`{"c":`, `{"n":"1"}`, `}`, depth), validInput})
		}
	}
	assertValues(t, buildArraySchema(`{"type":"object","properties":{"item":`+self+`}}`), repairCase{nestValue(`{"item":`, `"x"`, `}`, 60), rejected})

	var defs strings.Builder
	for i := range depth {
		fmt.Fprintf(&defs, `"%d":{"anyOf":[{"$ref":"#/$defs/%d","minimum":0},{"$ref":"#/$defs/%[2]d","maximum":9}]},`, i, i+1)
	}
	assertValues(t, fmt.Sprintf(`{"$ref":"#/$defs/0","$defs":{%s"%d":%s}}`, &defs, depth, integerSchema), repairCase{`"1"`, `1`}, repairCase{`1.0`, `1`}, repairCase{`"x"`, rejected})
	if elapsed := time.Since(start); elapsed > 20*time.Second {
		t.Errorf("took %v", elapsed)
	}
}
