package jsonrpc

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzParseEnvelopeSkippingArguments compares the result with ParseEnvelope's wherever the arguments are valid JSON. An @ is
// replaced by minSkipBytes spaces.
func FuzzParseEnvelopeSkippingArguments(f *testing.F) {
	for _, seed := range []string{
		`{"id":1,"method":"tools/call","params":{"name":"t","arguments":{"a":[@1,{"b":"}\"\\"}]}}}`,
		`{"params":{"arguments": {@} ,"_meta":{"arguments":{}},"name":"t"},"method":"tools/call","id":"x"}`,
		`{"params":{"arguments":{"a":1},"arguments":{"a":2}}}@`,
		`{"params":{"argument\u0073":{"a":1}},"params":{"name":"t"}}@`,
		`{"params":{"arguments":"{}"}}@`,
		`{"params":{"arguments":{"a":[}}}@`,
		`{"params":{"arguments":{"a":"@`,
		`[{"params":{"arguments":{}}}]@`,
		`junk {"params":{"arguments":{}}}@`,
		`{"params":{"arguments":{@}}} junk`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		raw := []byte(strings.Replace(text, "@", strings.Repeat(" ", minSkipBytes), 1))
		actual, actualErr := ParseEnvelopeSkippingArguments(raw)
		expected, expectedErr := ParseEnvelope(raw)
		if expectedErr != nil && actual.Arguments != nil && !jsontext.Value(actual.Arguments).IsValid() {
			return
		}
		if !reflect.DeepEqual(actual, expected) || (actualErr == nil) != (expectedErr == nil) {
			t.Errorf("arguments are %q with error %v, expected %q with %v", actual.Arguments, actualErr, expected.Arguments, expectedErr)
		}
	})
}
