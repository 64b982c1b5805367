package coerce_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

// Expected outcomes other than repaired JSON.
const (
	unchanged = "(unchanged)"
	rejected  = "(rejected)"
)

// A repairCase is an input and the expected JSON, or unchanged, or rejected.
type repairCase struct{ input, expected string }

type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

func mustCompile(t testingT, schema string, opts *coerce.Options) *coerce.Schema {
	t.Helper()
	s, err := coerce.Compile([]byte(schema), opts)
	if err != nil {
		t.Fatalf("Compile(%s): %v", schema, err)
	}
	return s
}

// assertValues runs cases through Repair.
func assertValues(t *testing.T, schema string, rows ...repairCase) {
	t.Helper()
	runRepairCases(t, schema, mustCompile(t, schema, nil).Repair, rows)
}

// assertArguments runs cases through RepairArguments.
func assertArguments(t *testing.T, schema string, opts *coerce.Options, rows ...repairCase) {
	t.Helper()
	runRepairCases(t, schema, mustCompile(t, schema, opts).RepairArguments, rows)
}

func runRepairCases(t *testing.T, schema string, repair func([]byte) (coerce.Result, error), rows []repairCase) {
	t.Helper()
	for _, r := range rows {
		result, err := repair([]byte(r.input))
		actual := string(result.JSON)
		switch {
		case err != nil:
			actual = rejected
			_ = checkError(t, err)
		case actual == r.input && len(result.Repairs) == 0:
			actual = unchanged
		default:
			if again, err := repair(result.JSON); err != nil || string(again.JSON) != actual || len(again.Repairs) > 0 {
				t.Errorf("%.300s: %.300s became %.300s, and then %.300s (%v)", schema, r.input, actual, again.JSON, err)
			}
		}
		if actual != r.expected {
			t.Errorf("%.300s: %.300s\n  actual %.300s\nexpected %.300s\n%v", schema, r.input, actual, r.expected, err)
		}
	}
}

// checkError asserts the invariants of every error.
func checkError(t testingT, err error) *coerce.Error {
	t.Helper()
	e, ok := errors.AsType[*coerce.Error](err)
	if !ok || len(e.Problems) == 0 || len(e.Error()) > 16_000 {
		t.Fatalf("expected an *Error with problems and bounded text, actual %T: %.500v", err, err)
	}
	for _, p := range e.Problems {
		if p.Expected == "" || p.Received == "" || p.Fix == "" {
			t.Fatalf("incomplete problem %+v", p)
		}
	}
	return e
}

// quoteJSON returns the JSON string whose content is s.
func quoteJSON(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s)
	return string(quoted)
}

func buildArraySchema(items string) string { return `{"type":"array","items":` + items + `}` }

func nestValue(open, inner, closing string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(closing, depth)
}
