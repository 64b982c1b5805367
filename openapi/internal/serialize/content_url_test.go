package serialize

import (
	"regexp"
	"strings"
	"testing"
)

func FuzzMayContainContentURL(f *testing.F) {
	for offset := range 17 {
		for _, text := range []string{`"data:,"`, `"FiLe:/a"`, `"data: 1"`, `data:,`, `"data":1`, `"http://a"`} {
			f.Add(strings.Repeat("x", offset) + text)
			f.Add(strings.Repeat("x", offset) + text + `,"qty":2,"name":3`)
		}
	}
	pattern := regexp.MustCompile(`"(?i:data|file):[^\x00- ]`)
	f.Fuzz(func(t *testing.T, raw string) {
		if actual := mayContainContentURL([]byte(raw)); actual != pattern.MatchString(raw) {
			t.Errorf("mayContainContentURL(%q) = %t", raw, actual)
		}
	})
}

func BenchmarkMayContainContentURL(b *testing.B) {
	raw := []byte(strings.Repeat(`{"sku":"SKU-17","qty":2,"price":19.5,"ship":"2027-03-04"},`, 2000))
	for b.Loop() {
		mayContainContentURL(raw)
	}
}
