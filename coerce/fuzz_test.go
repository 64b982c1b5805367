package coerce_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func FuzzRepair(f *testing.F) {
	f.Add([]byte(orderSchema), buildQuotedOrder(2))
	f.Add([]byte(namedSchema), []byte(`{"name":"t","sessionId":1,"arguments":"{'name': 1, 'n': None}"}`))
	f.Add([]byte(`{"oneOf":[{"$ref":"#/$defs/a"},{"items":{"$ref":"#"},"type":"array","uniqueItems":true}],"discriminator":{"propertyName":"k"},
		"$defs":{"a":{"type":"object","additionalProperties":{"enum":[1,"a"],"nullable":true}}}}`), []byte(`[{"k":"a","b":"1"},{"item":"null"}]`))
	f.Add([]byte(`{"$id":"urn:a","$dynamicAnchor":"a","if":{"required":["a"]},"then":{"patternProperties":{"^a":{"$dynamicRef":"#a"}}},
		"not":{"const":3},"unevaluatedProperties":{"type":["integer","array"],"multipleOf":0.5,"maximum":1e3}}`), []byte(`{"a":{"b":"1,2"},"c":3e1}`))
	f.Fuzz(func(t *testing.T, schema, input []byte) {
		s, err := coerce.Compile(schema, &coerce.Options{KeepNull: len(input)%4 == 0})
		if err != nil {
			return
		}
		checkInvariants(t, s.Repair, input)
		checkInvariants(t, s.RepairArguments, input)
	})
}

// checkInvariants returns the repaired JSON, or nil if the input is rejected.
func checkInvariants(t *testing.T, repair func([]byte) (coerce.Result, error), input []byte) []byte {
	t.Helper()
	original := bytes.Clone(input)
	result, err := repair(input)
	if !bytes.Equal(input, original) {
		t.Fatalf("the input %q was modified", original)
	}
	if result.JSON != nil && !jsontext.Value(result.JSON).IsValid() {
		t.Fatalf("%q became malformed %q", input, result.JSON)
	}
	if err != nil {
		_ = checkError(t, err)
		return nil
	}
	if trimmed := string(bytes.TrimSpace(input)); len(result.Repairs) == 0 && trimmed != "" && trimmed != "null" && !isSameValue(input, result.JSON) {
		t.Fatalf("%q became %q with no repair listed", input, result.JSON)
	}
	if again, err := repair(result.JSON); err != nil || !bytes.Equal(again.JSON, result.JSON) {
		t.Fatalf("%q became %q and then %q (%v)", input, result.JSON, again.JSON, err)
	}
	return result.JSON
}

func FuzzPythonLiteral(f *testing.F) {
	f.Add(`{'a': [True, None, -1.5e3, (1,)], 2: u"\x41\U0001F600\ud83d\ude00\d"}`)
	f.Add(`["a\n", {"b": null}, 0.10]`)
	s := mustCompile(f, `{"type":"object","required":["v"]}`, nil)
	f.Fuzz(func(t *testing.T, literal string) {
		// The single quotes make the input invalid JSON, so the Python parser handles it.
		actual := checkInvariants(t, s.Repair, []byte(quoteJSON(`{'v': `+literal+`}`)))
		if actual != nil && jsontext.Value(literal).IsValid() && !isSameValue(actual, []byte(`{"v":`+literal+`}`)) {
			t.Fatalf("%s was read as %s", literal, actual)
		}
	})
}

func FuzzDate(f *testing.F) {
	for _, seed := range []string{
		"2031-03-14T09:30:05.5+01:00", "Fri, 14 Mar 2031 09:30:05 GMT", "14/3/2031 5 pm", "20310314T0930Z", "the 14th of March, 2031",
	} {
		f.Add(seed)
	}
	date, dateTimeSchema := mustCompile(f, `{"type":"string","format":"date"}`, nil), mustCompile(f, `{"type":"string","format":"date-time"}`, nil)
	f.Fuzz(func(t *testing.T, input string) {
		day := strings.Trim(string(checkInvariants(t, date.Repair, []byte(quoteJSON(input)))), `"`)
		dateTime := strings.ToUpper(strings.Trim(string(checkInvariants(t, dateTimeSchema.Repair, []byte(quoteJSON(input)))), `"`))
		if _, err := time.Parse(time.DateOnly, day); day != "" && err != nil {
			t.Fatalf("%q became %q: %v", input, day, err)
		}
		if dateTime == "" {
			return
		}
		if day != "" && !strings.HasPrefix(dateTime, day) {
			t.Fatalf("%q is the date %q but the time %q", input, day, dateTime)
		}
		_, zoned := time.Parse(time.RFC3339, dateTime)
		_, local := time.Parse("2006-01-02T15:04:05", dateTime)
		if leapSecond := dateTime[17:19] == "60"; zoned != nil && local != nil && !leapSecond {
			t.Fatalf("%q became %q: %v", input, dateTime, zoned)
		}
	})
}
