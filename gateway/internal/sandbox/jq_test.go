package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	RunChild()
	goleak.VerifyTestMain(m)
}

func TestValidateJQ(t *testing.T) {
	tests := []struct{ expression, expected string }{
		{`.items | map({id, name})`, ""},
		{`repeat(1)`, ""},
		{`.[ `, "invalid jq expression at byte 3"},
		{`nosuch(1)`, "function not defined: nosuch/1"},
		{`import "a" as a; .`, `cannot load module: "a"`},
		{`include "a"; .`, `cannot load module: "a"`},
		{`input`, "input(s)/0 is not allowed"},
		{strings.Repeat("(", 4000) + "." + strings.Repeat(")", 4000), ""},
		{strings.Repeat(".a", 5001), "10002 bytes; the limit is 10000"},
	}
	for _, test := range tests {
		err := ValidateJQ(test.expression)
		if (err == nil) != (test.expected == "") || !strings.Contains(fmt.Sprint(err), test.expected) {
			t.Errorf("ValidateJQ(%.40q) = %v, expected %q", test.expression, err, test.expected)
		}
	}
}

// ValidateJQ runs in the server process, so no form of nesting may make its cost exponential.
// At depth 200, an exponential cost would exceed the test timeout.
func TestValidateJQOfNestedExpressionsIsNotExponential(t *testing.T) {
	for _, form := range []string{`(.a |= %s)`, `(%s += 1)`, `(.a //= %s)`, `.[%s]?`, `.[%s:]`, `"\(%s)"`, `{(%s): 1}`,
		`(. as [$a] ?// $a | %s)`, `(. as {(%s): $a} ?// $a | 1)`, `(try %s catch .)`, `map(%s)`, `(def f: %s; f, f)`, `-(%s)`} {
		expression := "."
		for range 200 {
			expression = fmt.Sprintf(form, expression)
		}
		if err := ValidateJQ(expression); err != nil {
			t.Errorf("%s nested: %v", form, err)
		}
	}
}

func TestRunnerOutputs(t *testing.T) {
	t.Setenv("PRIVATE_VALUE", "hidden")
	tests := []struct{ name, expression, input, expected string }{
		{"digits", `.`, `[9007199254740993, 1.10, 1e400, 0.1234567890123456789012]`, "[9007199254740993,1.10,1e400,0.1234567890123456789012]\n"},
		{"large integers compare exactly", `.[] | select(. == 9007199254740993)`, `[9007199254740992,9007199254740993]`, "9007199254740993\n"},
		{"several outputs", `.[].a`, `[{"a":"x\ny"},{"a":"<é>"}]`, "\"x\\ny\"\n\"<é>\"\n"},
		{"every kind of value", `.`, `{"\u0061":[{},[],true,false,null,"\u00e9"],"b":{"\u0061":-0.5}}`, `{"a":[{},[],true,false,null,"é"],"b":{"a":-0.5}}` + "\n"},
		{"a duplicate name and invalid UTF-8", `.a`, "{\"a\":1,\"a\":\"\xff\"}", "\"\uFFFD\"\n"},
		{"no output", `empty`, `1`, ""},
		{"halt keeps earlier outputs", `1, halt, 2`, `null`, "1\n"},
		{"no environment", `[env, $ENV]`, `null`, "[{},{}]\n"},
	}
	for _, test := range tests {
		actual, err := NewJQRunner()(t.Context(), test.expression, []byte(test.input))
		if err != nil || string(actual) != test.expected {
			t.Errorf("%s: got %q, %v; expected %q", test.name, actual, err, test.expected)
		}
	}
}

func TestRunnerErrors(t *testing.T) {
	tests := []struct{ name, expression, input, expected string }{
		{"wrong type", `.a`, `[1]`, "expected an object but got: array"},
		{"syntax", `.[`, `1`, "invalid jq expression"},
		{"bad input", `.`, `{`, "the input is not JSON"},
		{"truncated array", `.`, `{"a":[1,`, "the input is not JSON"},
		{"long message", `error("x" * 100000)`, `1`, "xxx"},
		{"endless loop", `def f: f; f`, `1`, "time limit of 4s"},
		{"endless output", `"x" * 100000 | repeat(.)`, `1`, "more than 8 MB of output"},
		{"one huge allocation", `"x" * 1000000000 | length`, `1`, "out of memory"},
		{"doubling", `reduce range(40) as $i ("x"; . + .) | length`, `1`, "out of memory"},
	}
	run := NewJQRunner()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			_, err := run(t.Context(), test.expression, []byte(test.input))
			if err == nil || !strings.Contains(err.Error(), test.expected) || len(err.Error()) > maxErrorChars {
				t.Errorf("got %.600v, expected a short error with %q", err, test.expected)
			}
		})
	}
}

func TestCancellationStopsRunningAndBlockedCalls(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	run := NewJQRunner()
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if _, err := run(ctx, `def f: f; f`, []byte(`1`)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, expected DeadlineExceeded", err)
			}
		})
	}
	calls.Wait()
	if actual, err := run(t.Context(), `. + 1`, []byte(`1`)); err != nil || string(actual) != "2\n" {
		t.Errorf("the next call got %q, %v", actual, err)
	}
}

func BenchmarkChild(b *testing.B) {
	const row = `{"id":123456,"name":"row 123456"},`
	for _, size := range []int{0, 2, 20} {
		input := []byte("[" + strings.Repeat(row, size*megabyte/len(row)) + `{"name":"last"}]`)
		b.Run(fmt.Sprintf("%dMB", size), func(b *testing.B) {
			run := NewJQRunner()
			for b.Loop() {
				if _, err := run(b.Context(), `map({name}) | last`, input); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
