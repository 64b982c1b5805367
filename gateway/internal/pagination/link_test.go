package pagination

import (
	"strings"
	"testing"
)

func FuzzParseNextLink(f *testing.F) {
	f.Add(`</a>; rel="prev", </b,c>; rel=next`)
	f.Fuzz(func(t *testing.T, header string) {
		if link := parseLink([]string{header}, "next"); !strings.Contains(header, link) || strings.ContainsAny(link, "<>") {
			t.Fatalf("got %q", link)
		}
	})
}
