package datetime

import (
	"errors"
	"regexp"
	"slices"
	"sync"
)

type layoutRule struct {
	pattern     *regexp.Regexp
	replacement string
}

// layoutRules replace, in order, the parts that vary between two dates of one layout.
var layoutRules = sync.OnceValue(func() []layoutRule {
	return []layoutRule{
		{regexp.MustCompile(`[A-Za-z]{2,}`), "a"},             // a month, weekday or zone name
		{regexp.MustCompile(`\d`), "0"},                       // any digit
		{regexp.MustCompile(`(:00[.,])0+`), "${1}0"},          // the precision of the seconds
		{regexp.MustCompile(`(:00(?:[.,]0)? ?)-0`), "${1}+0"}, // the sign of the offset
	}
})

func computeLayout(text string) string {
	for _, rule := range layoutRules() {
		text = rule.pattern.ReplaceAllString(text, rule.replacement)
	}
	return text
}

// MatchesExampleLayout reports whether text has the layout of an example and denotes no nonexistent day or time.
func MatchesExampleLayout(text []byte, examples []string) bool {
	if len(examples) == 0 || len(text) > MaxBytes {
		return false
	}
	layout := computeLayout(string(text))
	if !slices.ContainsFunc(examples, func(example string) bool { return computeLayout(example) == layout }) {
		return false
	}
	_, err := Parse(string(text))
	return err == nil || errors.Is(err, errAmbiguous) || errors.Is(err, errNotDate)
}
