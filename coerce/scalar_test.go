package coerce_test

import (
	"strings"
	"testing"
)

func TestInteger(t *testing.T) {
	assertValues(t, `{"type":"integer"}`,
		repairCase{`7`, unchanged}, repairCase{`-0`, unchanged}, repairCase{` 7 `, unchanged}, repairCase{`123456789012345678901234567890`, unchanged},
		repairCase{`"7"`, `7`}, repairCase{`"\t-7\n"`, `-7`}, repairCase{`"+7"`, `7`}, repairCase{`"007"`, `7`}, repairCase{`"000"`, `0`},
		repairCase{`"7.000"`, `7`}, repairCase{`"7."`, `7`}, repairCase{`"7e2"`, `700`}, repairCase{`"1.25E+2"`, `125`}, repairCase{`"700e-2"`, `7`},
		repairCase{`"18446744073709551617"`, `18446744073709551617`}, repairCase{`"\u0037"`, `7`},
		repairCase{`30.0`, `30`}, repairCase{`3e1`, `30`}, repairCase{`-0.0`, `0`}, repairCase{`0e99999999999999999999`, `0`},
		repairCase{`9007199254740993.0`, `9007199254740993`}, repairCase{`1e30`, "1" + strings.Repeat("0", 30)},
		repairCase{quoteJSON(`"7"`), `7`}, repairCase{quoteJSON(quoteJSON(`"7"`)), `7`}, repairCase{quoteJSON(quoteJSON(quoteJSON(`"7"`))), rejected},
		repairCase{`7.5`, rejected}, repairCase{`"7.5"`, rejected}, repairCase{`"1e-1"`, rejected}, repairCase{`1.0000000000000000001`, rejected},
		repairCase{`"1,500"`, rejected}, repairCase{`"1_000"`, rejected}, repairCase{`"1 000"`, rejected}, repairCase{`"0x10"`, rejected}, repairCase{`"seven"`, rejected},
		repairCase{`"7px"`, rejected}, repairCase{`"--7"`, rejected}, repairCase{`"7e"`, rejected}, repairCase{`"."`, rejected}, repairCase{`"٧"`, rejected},
		repairCase{`true`, rejected}, repairCase{`"true"`, rejected}, repairCase{`[7]`, rejected}, repairCase{`null`, rejected}, repairCase{`""`, rejected},
	)
}

func TestNumber(t *testing.T) {
	assertValues(t, `{"type":"number"}`,
		repairCase{`30.0`, unchanged}, repairCase{`1e400`, unchanged}, repairCase{`0.30000000000000000000004`, unchanged},
		repairCase{`"2.50"`, `2.50`}, repairCase{`" -.5 "`, `-0.5`}, repairCase{`"+02.5"`, `2.5`}, repairCase{`"5."`, `5`}, repairCase{`"1E-7"`, `1E-7`},
		repairCase{`"0.30000000000000000000004"`, `0.30000000000000000000004`},
		repairCase{`"Infinity"`, rejected}, repairCase{`"NaN"`, rejected}, repairCase{`"2,5"`, rejected}, repairCase{`"$5"`, rejected}, repairCase{`"50%"`, rejected},
		repairCase{`"1/2"`, rejected}, repairCase{`"0x1p2"`, rejected},
	)
}

func TestBoundsAreExact(t *testing.T) {
	assertValues(t, `{"type":"integer","minimum":-5,"maximum":9007199254740992}`,
		repairCase{`9007199254740992`, unchanged}, repairCase{`9007199254740993`, rejected}, repairCase{`"-5"`, `-5`}, repairCase{`"-6"`, rejected}, repairCase{`-5.0`, `-5`})
	assertValues(t, `{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":0.1}`,
		repairCase{`0`, rejected}, repairCase{`-0.0`, rejected}, repairCase{`1e-900`, unchanged}, repairCase{`0.0000001`, unchanged}, repairCase{`0.099999`, unchanged},
		repairCase{`0.09999999999999999999`, unchanged}, repairCase{`0.10`, rejected}, repairCase{`1e-1`, rejected})
	assertValues(t, `{"minimum":0,"exclusiveMinimum":true}`, repairCase{`0`, rejected}, repairCase{`0.5`, unchanged}, repairCase{`"0"`, unchanged})
	assertValues(t, `{"maximum":1e999999999999999999999}`, repairCase{`1e999`, unchanged})
	assertValues(t, `{"type":"number","multipleOf":0.01}`, repairCase{`"19.99"`, `19.99`}, repairCase{`0.075`, rejected}, repairCase{`0e-99999999999999999999`, unchanged})
	assertValues(t, `{"type":["integer","string"],"maximum":10}`, repairCase{`50`, rejected}, repairCase{`"50"`, unchanged})
}

func TestBoolean(t *testing.T) {
	assertValues(t, `{"type":"boolean"}`,
		repairCase{`false`, unchanged}, repairCase{`"false"`, `false`}, repairCase{`"FALSE"`, `false`}, repairCase{`"No"`, `false`}, repairCase{`"0"`, `false`}, repairCase{`0`, `false`},
		repairCase{`" True "`, `true`}, repairCase{`"yEs"`, `true`}, repairCase{`"1"`, `true`}, repairCase{`1`, `true`}, repairCase{`1.0`, `true`},
		repairCase{`2`, rejected}, repairCase{`-1`, rejected}, repairCase{`"on"`, rejected}, repairCase{`"y"`, rejected}, repairCase{`"t"`, rejected}, repairCase{`"01"`, rejected},
		repairCase{`"yeſ"`, rejected}, repairCase{`""`, rejected}, repairCase{`null`, rejected}, repairCase{`[true]`, rejected},
	)
}

func TestString(t *testing.T) {
	assertValues(t, `{"type":"string"}`,
		repairCase{`"007"`, unchanged}, repairCase{`" x "`, unchanged}, repairCase{`"null"`, unchanged}, repairCase{`"[1]"`, unchanged}, repairCase{`"\u00e9\/"`, unchanged},
		repairCase{`1.10`, `"1.10"`}, repairCase{`1E3`, `"1E3"`}, repairCase{`-0`, `"-0"`}, repairCase{`12345678901234567890123`, `"12345678901234567890123"`},
		repairCase{`false`, `"false"`}, repairCase{`null`, rejected}, repairCase{`{}`, rejected}, repairCase{`["a"]`, rejected},
	)
	assertValues(t, `{"type":"string","contentMediaType":"application/json"}`,
		repairCase{`{ "a": [1.0, "é"] }`, `"{\"a\":[1.0,\"é\"]}"`}, repairCase{`[]`, `"[]"`}, repairCase{`"{ }"`, unchanged})
	assertValues(t, `{"type":"string","contentMediaType":"Application/Geo+JSON; charset=utf-8"}`, repairCase{`{}`, `"{}"`})
	assertValues(t, `{"type":"string","contentMediaType":"text/plain"}`, repairCase{`{}`, rejected})
	assertValues(t, `{"type":"string","minLength":2,"maxLength":3}`,
		repairCase{`"😀😀😀"`, unchanged}, repairCase{`"\ud83d\ude00"`, rejected}, repairCase{`"abcd"`, rejected}, repairCase{`12`, `"12"`}, repairCase{`1234`, rejected})
	assertValues(t, `{"type":"string","pattern":"^\\d{5}$"}`, repairCase{`94107`, `"94107"`}, repairCase{`2134`, rejected})
}

func TestUnsupportedConstraintsAreSkipped(t *testing.T) {
	assertValues(t, `{"type":"string","format":"email"}`, repairCase{`"nobody"`, unchanged})
	assertValues(t, `{"type":"integer","format":"int32"}`, repairCase{`99999999999`, unchanged})
	assertValues(t, `{"type":"string","pattern":"^(?!tmp)"}`, repairCase{`"tmp"`, unchanged})
	assertValues(t, `{"pattern":"^\\w+\\s\\w+$"}`, repairCase{`"Zoë 山田"`, unchanged}, repairCase{`"a\u00a0b"`, unchanged}, repairCase{`"Zoë"`, rejected}, repairCase{`"€ a"`, rejected})
	assertValues(t, `{"pattern":"^[a-z_]+\\s$"}`, repairCase{`"é "`, rejected})
	assertValues(t, `{"not":{"pattern":"^\\w$"}}`, repairCase{`"é"`, unchanged}, repairCase{`"e"`, rejected})
	assertValues(t, `{"not":{"pattern":"(?<=a)b"}}`, repairCase{`"x"`, unchanged})
	assertValues(t, `{"patternProperties":{"^(?=x)":{}},"additionalProperties":false}`, repairCase{`{"x1":1}`, unchanged})
}

func TestEnum(t *testing.T) {
	assertValues(t, `{"enum":[1,2.5,30]}`,
		repairCase{`"1"`, `1`}, repairCase{`"2.50"`, `2.50`}, repairCase{`3e1`, unchanged}, repairCase{`1.0`, unchanged}, repairCase{`"4"`, rejected}, repairCase{`true`, rejected})
	assertValues(t, `{"type":"integer","enum":[1,2]}`, repairCase{`2.0`, `2`}, repairCase{`"02"`, `2`})
	assertValues(t, `{"enum":["1","true"]}`, repairCase{`1`, `"1"`}, repairCase{`true`, `"true"`}, repairCase{`1.0`, rejected})
	assertValues(t, `{"enum":["auto",5,null]}`, repairCase{`"5"`, `5`}, repairCase{`"auto"`, unchanged}, repairCase{`"null"`, `null`}, repairCase{`"Auto"`, rejected})
	assertValues(t, `{"enum":["asc","desc"]}`, repairCase{`"\u0061sc"`, unchanged}, repairCase{`"ASC"`, rejected}, repairCase{`" asc"`, rejected}, repairCase{`"ascending"`, rejected})
	assertValues(t, `{"enum":[1,true]}`, repairCase{`"1"`, rejected}, repairCase{`"yes"`, `true`})
	assertValues(t, `{"const":9007199254740993}`, repairCase{`"9007199254740993"`, `9007199254740993`}, repairCase{`9007199254740992`, rejected})
	assertValues(t, `{"const":{"a":[1],"b":null}}`, repairCase{`{"b":null,"a":[1.0]}`, unchanged}, repairCase{quoteJSON(`{"a":[1],"b":null}`), `{"a":[1],"b":null}`}, repairCase{`{}`, rejected})
	assertValues(t, `{"enum":[]}`, repairCase{`"a"`, rejected})
}

func TestNull(t *testing.T) {
	for _, schema := range []string{
		`{"type":["integer","null"]}`,
		`{"anyOf":[{"type":"array","items":{"type":"integer"}},{"type":"null"}]}`,
		`{"type":"object","nullable":true}`,
		`{"type":"string","enum":["a"],"nullable":true}`,
		`{"type":["string","null"],"format":"date"}`,
		`{"nullable":true,"allOf":[{"$ref":"#/$defs/A"}],"$defs":{"A":{"type":"object"}}}`,
		`{"nullable":true,"oneOf":[{"type":"integer"},{"type":"boolean"}]}`,
	} {
		assertValues(t, schema, repairCase{`null`, unchanged}, repairCase{`"null"`, `null`}, repairCase{`"None"`, `null`}, repairCase{`["null"]`, `null`},
			repairCase{`"nil"`, rejected}, repairCase{`""`, rejected})
	}
	assertValues(t, `{"type":["string","null"]}`, repairCase{`"null"`, unchanged}, repairCase{`"None"`, unchanged}, repairCase{`["null"]`, `null`})
	assertValues(t, `{"type":["array","null"],"items":{"type":"string"}}`, repairCase{`["null"]`, unchanged}, repairCase{`"null"`, `null`})
	assertValues(t, `{"type":"integer"}`, repairCase{`"null"`, rejected}, repairCase{`"None"`, rejected})
	assertValues(t, `{"allOf":[{"type":"integer","nullable":true},{"type":"integer"}]}`, repairCase{`null`, rejected})
}
