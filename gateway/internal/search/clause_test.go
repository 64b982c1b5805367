package search

import (
	"strings"
	"testing"
)

func FuzzSplitClausesKeepsEveryWord(f *testing.F) {
	f.Add("create a label, then add it to an issue and please; list 作者.")
	f.Fuzz(func(t *testing.T, query string) {
		if clauses := loadVocabulary().splitClauses(query); strings.Join(clauses, " ") != strings.Join(strings.Fields(query), " ") {
			t.Fatalf("got %q", clauses)
		}
	})
}
