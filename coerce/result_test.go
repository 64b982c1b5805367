package coerce_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func TestValidInputIsTheSameSlice(t *testing.T) {
	input := buildOrder(3, "2")
	result, err := mustCompile(t, orderSchema, nil).RepairArguments(input)
	if err != nil || &result.JSON[0] != &input[0] || len(result.JSON) != len(input) || result.Repairs != nil {
		t.Fatalf("returned %s, %v, %v", result.JSON, result.Repairs, err)
	}
}

func TestMembers(t *testing.T) {
	s := mustCompile(t, `{"properties":{"n":{"type":"integer"}}}`, nil)
	for input, expected := range map[string]string{
		` { "\u007a" : [ 1 ] , "n" : 1 } `: `z=[ 1 ];n=1;`,
		`{"z":{"n":[ 1 ]},"n":"1"}`:        `z={"n":[1]};n=1;`,
		`"{\"n\":null,\"\":2}"`:            `=2;`,
		`{"n":"x"}`:                        `n="x";`,
		`null`:                             ``,
	} {
		result, _ := s.RepairArguments([]byte(input))
		var actual strings.Builder
		for name, value := range result.Members() {
			fmt.Fprintf(&actual, "%s=%s;", name, value)
		}
		if actual.String() != expected {
			t.Errorf("%s: returned %s, expected %s", input, &actual, expected)
		}
	}
}

func TestRepairsAreListed(t *testing.T) {
	s := mustCompile(t, `{"additionalProperties":false,"properties":{
		"ids":{"type":"array","items":{"type":"integer"}},"a b":{"type":"boolean"},"zip":{"type":"string"},"gone":{"type":"string"},
		"nil":{"type":"null"},"at":{"format":"date-time"},"days":{"anyOf":[{"type":"integer"},{"type":"array","items":{"format":"date"}}]}}}`, nil)
	result, err := s.RepairArguments([]byte(`{"toolCallId":"1","kwargs":{"ids":"7","a b":1,"zip":1,"gone":null,"nil":"None",
		"at":"2031-03-14","days":"[\"2031/3/14\",\"2031-03-14T10:00:00Z\"]"}}`))
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, r := range result.Repairs {
		actual = append(actual, fmt.Sprint(r.Path, " ", r.Kind, " ", r.ChangesMeaning()))
	}
	expected := []string{
		" wrapper false", "ids list false", "ids[0] number false", `["a b"] boolean false`, "zip string false", "nil null false",
		"at time_added true", "days decoded false", "days[0] date false", "days[1] time_removed true",
		"toolCallId bookkeeping true", "gone omitted true",
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestPartialRepairIsReturnedWithTheError(t *testing.T) {
	result, err := mustCompile(t, orderSchema, nil).RepairArguments([]byte(`{"gift":"no","lines":"[{\"qty\":\"0\",\"price\":\"low\"}]","x":1}`))
	if expected := `{"gift":false,"lines":[{"qty":0,"price":"low"}],"x":1}`; string(result.JSON) != expected {
		t.Errorf("returned %s, expected %s", result.JSON, expected)
	}
	var paths []string
	for _, p := range checkError(t, err).Problems {
		paths = append(paths, p.Path)
	}
	if diff := cmp.Diff([]string{"customer", "lines[0].sku", "lines[0].qty", "lines[0].price", "x"}, paths); diff != "" {
		t.Error(diff)
	}
}

func TestMessages(t *testing.T) {
	const pay = `{"oneOf":[{"type":"object","required":["kind"],"properties":{"kind":{"const":"card"},"cvc":{"type":"integer"}}},
		{"type":"object","required":["kind","iban"],"properties":{"kind":{"const":"bank"}}}]}`
	for _, c := range []struct{ schema, input, expected string }{
		{`{"type":"integer","minimum":1,"exclusiveMaximum":10}`, `10`, `x: expected an integer (at least 1, less than 10); received 10. Send a smaller number.`},
		{`{"enum":["open","closed"]}`, `"Closed"`, `x: expected one of "open", "closed"; received "Closed". It must match exactly; did you mean "closed"?`},
		{`{"anyOf":[{"enum":["open","closed"]},{"type":"null"}]}`, `"close"`, `did you mean "closed"?`},
		{`{"anyOf":[{"type":"string","format":"date"},{"type":"null"}]}`, `"3/4/2031"`, `It is ambiguous`},
		{`{"anyOf":[{"type":"array","items":{"type":"integer"}},{"type":"null"}]}`, `"[1,\"a\"]"`, `x[1]: expected an integer; received "a".`},
		{`{"type":["integer","boolean"]}`, `"1"`, `it could mean 1 or true`},
		{`{"anyOf":[{"type":"integer"},{"type":"boolean"}]}`, `"0"`, `expected an integer or a boolean; received "0". It is ambiguous: it could mean 0 or false`},
		{pay, `{"kind":"card","cvc":"x"}`, `x.cvc: expected an integer`},
		{pay, `"{\"kind\":\"bank\"}"`, `x.iban: expected any value; received nothing. It is required`},
		{pay, `{"kind":"cash"}`, `an object (with kind: "card") or an object (with kind: "bank", iban)`},
		{pay, `"{\"kind\":"`, `truncated`},
		{`{"properties":{"page_size":{},"q":{}},"additionalProperties":false}`, `{"pageSizes":1}`, `x.pageSizes: expected no property of this name (known: page_size, q); received 1. Did you mean "page_size"?`},
		{`{"type":"string","pattern":"^a+$","maxLength":2}`, `"b"`, `a string (at most 2 characters, matching ^a+$)`},
		{`{"minProperties":2}`, `{"a":1}`, `an object (at least 2 properties)`},
		{`{"type":"array","uniqueItems":true}`, `[1,1.0]`, `Remove the duplicate items.`},
		{`{"type":"array","contains":{"const":1}}`, `[2]`, `with at least 1 item being 1`},
		{`{"dependentRequired":{"a":["b"]}}`, `{"a":1}`, `x.b: expected any value; received nothing. It is required together with "a"`},
		{`{"not":{"required":["a","b"]}}`, `{"a":1,"b":1}`, `anything but an object (with a, b)`},
		{`{"propertyNames":{"maxLength":1}}`, `{"ab":1}`, `x.ab: expected a name that is a string (at most 1 character)`},
		{`{"type":"object"}`, `"{\"a\":1,\"a\":2}"`, `The property "a" appears twice`},
		{`{}`, nestValue(`[`, ``, `]`, 200), `nesting may be at most 128 levels deep`},
		{`{}`, `1e5000`, `at most 1,000 characters or digits`},
		{`{"type":"array"}`, quoteJSON(quoteJSON(quoteJSON(quoteJSON(`[]`)))), `at most three layers of quoting`},
		{`{}`, `tru`, `malformed at byte 8`},
	} {
		_, err := mustCompile(t, `{"properties":{"x":`+c.schema+`}}`, nil).RepairArguments([]byte(`{"x":` + c.input + `}`))
		if e := checkError(t, err); len(e.Problems) != 1 || !strings.Contains(e.Error(), c.expected) {
			t.Errorf("%s: %.80s\n  actual %v\nexpected %s", c.schema, c.input, e, c.expected)
		}
	}
}

func TestTiedBranchesReportNestedViolation(t *testing.T) {
	_, err := mustCompile(t, `{"anyOf":[`+buildArraySchema(closedSchema)+`,`+buildArraySchema(namedSchema)+`]}`, nil).Repair([]byte(`[{"limit":1},{"limit":"x"}]`))
	if p := checkError(t, err).Problems; len(p) != 2 || p[0].Path != "" || p[1].Path != "[1].limit" {
		t.Error(err)
	}
}

func TestProblemsInsideAWrapperAreReported(t *testing.T) {
	const input = `{"kwargs":{"limit":"x"}}`
	result, err := mustCompile(t, closedSchema, nil).RepairArguments([]byte(input))
	if p := checkError(t, err).Problems; len(p) != 2 || p[0].Path != "kwargs" || p[1].Path != "limit" || string(result.JSON) != input {
		t.Errorf("returned %s, %v", result.JSON, err)
	}
}

func TestAllProblemsBelowTheGroupLimitAreListed(t *testing.T) {
	_, err := mustCompile(t, orderSchema, nil).RepairArguments(buildOrder(30, `"many"`))
	message := checkError(t, err).Error()
	if strings.Count(message, `received "many"`) != 30 || strings.Count(message, "Send an integer") != 1 {
		t.Errorf("expected 30 problems and their hint once, actual %s", message)
	}
}

func TestLongPathKeepsPrefixAndSuffix(t *testing.T) {
	s := mustCompile(t, `{"type":"object","properties":{"last":{"type":"integer"}},"additionalProperties":{"$ref":"#"}}`, nil)
	_, err := s.Repair([]byte(`{"first":` + nestValue(`{"éééé":`, `{"last":"x"}`, `}`, 100) + `}`))
	path := checkError(t, err).Problems[0].Path
	if !strings.HasPrefix(path, "first.") || !strings.HasSuffix(path, ".last") || len(path) > 500 || !utf8.ValidString(path) {
		t.Errorf("returned %q", path)
	}
}

func TestErrorIsBounded(t *testing.T) {
	input := append([]byte(nil), buildOrder(2000, quoteJSON(strings.Repeat("é", 200)))...)
	input = append(input[:len(input)-1], `,"gfit":1}`...)
	_, err := mustCompile(t, orderSchema, nil).RepairArguments(input)
	for _, expected := range []string{"(2001 problems)", "lines[39].qty", "The same applies to 1960 later values.", "gfit"} {
		if e := checkError(t, err); !strings.Contains(e.Error(), expected) {
			t.Errorf("no %q in %v", expected, e)
		}
	}

	var enumValues, properties, arguments []string
	for i := range 500 {
		enumValues = append(enumValues, fmt.Sprintf(`"value-%d"`, i))
		properties = append(properties, fmt.Sprintf(`"p%d":{"$ref":"#/$defs/e"}`, i))
		arguments = append(arguments, fmt.Sprintf(`"p%d":1`, i))
	}
	schema := `{"$defs":{"e":{"enum":[` + strings.Join(enumValues, ",") + `]}},"properties":{` + strings.Join(properties, ",") + `}}`
	_, err = mustCompile(t, schema, nil).RepairArguments([]byte(`{` + strings.Join(arguments, ",") + `}`))
	if e := checkError(t, err); len(e.Problems) != 100 || e.Unlisted != 400 || !strings.HasSuffix(e.Error(), "and 400 more.") {
		t.Errorf("returned %d problems and %d unlisted: %v", len(e.Problems), e.Unlisted, e)
	}
}

func TestMaxValuesLowersTheLimit(t *testing.T) {
	s := mustCompile(t, `{"items":{"type":"integer"}}`, &coerce.Options{MaxValues: 100_000})
	buildArray := func(items int) []byte { return []byte("[" + strings.Repeat("1,", items-1) + "1]") }
	if _, err := s.Repair(buildArray(99_999)); err != nil {
		t.Error(err)
	}
	if _, err := s.Repair(buildArray(100_000)); err == nil || !strings.Contains(err.Error(), "at most 0.1 million values") {
		t.Errorf("an array of 100,000 items: %v", err)
	}
}

// A large input is parsed in place, whereas a small one is copied.
func TestRepairDoesNotModifyALargeInput(t *testing.T) {
	text := `["1","` + strings.Repeat("x", 5<<20) + `"]`
	buffer := []byte(text + "beyond")
	result, err := mustCompile(t, `{"prefixItems":[{"type":"integer"}]}`, nil).Repair(buffer[:len(text)])
	if err != nil || string(result.JSON) != strings.Replace(text, `"1"`, "1", 1) || string(buffer) != text+"beyond" {
		t.Errorf("returned %.20s, %v, and a buffer that ends in %s", result.JSON, err, buffer[len(text):])
	}
}

func TestReferencesIntoManyDefinitions(t *testing.T) {
	var parts, definitions []string
	for i := range 100 {
		parts = append(parts, fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, i))
		definitions = append(definitions, fmt.Sprintf(`"%d":{"properties":{"p%[1]d":{"type":"integer"},"all":{"minimum":%[1]d}}}`, i))
	}
	s := mustCompile(t, `{"allOf":[`+strings.Join(parts, ",")+`],"$defs":{`+strings.Join(definitions, ",")+`}}`, nil)
	if result, err := s.Repair([]byte(`{"p0":"1","p99":"2","all":99}`)); err != nil || string(result.JSON) != `{"p0":1,"p99":2,"all":99}` {
		t.Errorf("returned %s, %v", result.JSON, err)
	}
	if _, err := s.Repair([]byte(`{"all":98}`)); err == nil {
		t.Error("the minimum of the last part was not applied")
	}
}

func TestCompileErrors(t *testing.T) {
	for _, schema := range []string{``, `{"type":`, `[]`, `"string"`, `{} {}`} {
		if _, err := coerce.Compile([]byte(schema), nil); err == nil {
			t.Errorf("%q compiled", schema)
		}
	}
	missing := &coerce.Options{Load: func(string) ([]byte, error) { return nil, fs.ErrNotExist }}
	if _, err := coerce.Compile([]byte(`{"items":{"$ref":"urn:gone"}}`), missing); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("returned %v, expected the loader's error", err)
	}
}

func TestConcurrentFirstCalls(t *testing.T) {
	schema := []byte(orderSchema)
	s, err := coerce.Compile(schema, nil)
	if err != nil {
		t.Fatal(err)
	}
	clear(schema) // the caller may reuse its buffer
	var wg sync.WaitGroup
	for n := 1; n <= 16; n++ {
		wg.Go(func() {
			first, _ := s.RepairArguments(buildQuotedOrder(n))
			for range 20 {
				if _, err := s.RepairArguments(buildOrder(n, `"x"`)); err == nil {
					t.Error("a non-numeric string was accepted as an integer")
				}
			}
			if string(first.JSON) != string(buildOrder(n, "2")) {
				t.Errorf("returned %s", first.JSON)
			}
		})
	}
	wg.Wait()
}
