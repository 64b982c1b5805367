package engine

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// FuzzCompileScript checks that compilation never panics, and that it leaves the same text in a string literal unchanged.
func FuzzCompileScript(f *testing.F) {
	f.Add("return [9007199254740993, /9007199254740993/, `${9007199254740993}`]")
	f.Add("```ts\nasync () => 1\n```")
	f.Add("#!gateway\n}); (() => {")
	f.Fuzz(func(t *testing.T, code string) {
		_, _ = compileScript(code)
		literal, err := json.Marshal(code)
		if err != nil || strings.Contains(code, integerPrefix) {
			return
		}
		var actual string
		if output, err := RunScript("return "+string(literal), &echoHost{}); err != nil || json.Unmarshal(output, &actual) != nil || actual != code {
			t.Fatalf("got %s, %v; expected %s", output, err, literal)
		}
	})
}

func FuzzLazyObjectsEqualOrdinaryOnes(f *testing.F) {
	f.Add([]byte(`{"b":[{"1":1,"0":-0.5}],"__proto__":{"toJSON":1},"n":9007199254740993,"\u00e9":null}`))
	padding := bytes.Repeat([]byte(" "), minLazyBytes)
	f.Fuzz(func(t *testing.T, body []byte) {
		if !jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true)) {
			return
		}
		const code = "return await api.get()"
		expected, expectedErr := RunScript(code, &fixedHost{body: body})
		actual, err := RunScript(code, &fixedHost{body: append(bytes.Clone(body), padding...)})
		if (err == nil) != (expectedErr == nil) || !bytes.Equal(actual, expected) {
			t.Fatalf("got %s, %v; expected %s, %v", actual, err, expected, expectedErr)
		}
	})
}
