package server

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

var responseBody = strings.Repeat(`{"sku":"SKU-17","qty":2,"price":19.5,"ship":"2027-03-04"},`, 550)

func FuzzQuoteEqualsTheLibrary(f *testing.F) {
	for _, seed := range []string{"", responseBody, strings.Repeat(`"`, 5000), "é\u2028<\x7f\\\r\n\t", responseBody + "\b", "\xff\xed\xa0\x80"} {
		f.Add(seed)
	}
	for c := range 256 {
		f.Add(string([]byte{byte(c)}))
	}
	f.Fuzz(func(t *testing.T, text string) {
		expected, _ := jsontext.AppendQuote([]byte("before"), text)
		if actual := appendQuoted([]byte("before"), text); !bytes.Equal(actual, expected) {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	})
}

func BenchmarkQuote(b *testing.B) {
	var quoted []byte
	b.Run("table", func(b *testing.B) {
		for b.Loop() {
			quoted = appendQuoted(quoted[:0], responseBody)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			quoted, _ = jsontext.AppendQuote(quoted[:0], responseBody)
		}
	})
}
