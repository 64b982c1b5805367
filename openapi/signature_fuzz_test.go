package openapi_test

import (
	"testing"
	"unicode/utf8"
)

func FuzzSignaturePath(f *testing.F) {
	o := testSpec{
		body: `{$ref: Node}`, operation: formatResponses(`{type: array, items: {$ref: Node}}`),
		schemas: `Node: {properties: {"": {type: string}, a.b: {enum: [x, y]}, a: {oneOf: [{$ref: Node}, {type: integer}]},
			items: {type: array, items: {$ref: Node}}, response: {additionalProperties: {$ref: Node}}}}`,
	}.loadOperation(f, nil)
	for _, path := range []string{"", "a.b[1:]", "response[].items.items.a", "args.response.a..", "a.a[999999999:]"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		signature, err := o.FormatSignature(path, signatureBudget)
		if (err == nil) == (signature == "") || len(signature) > signatureBudget || !utf8.ValidString(signature) {
			t.Fatalf("got %d bytes and error %v:\n%s", len(signature), err, signature)
		}
	})
}
