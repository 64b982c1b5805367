package coerce

import (
	"bytes"
	"mime"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// stringRules holds the string keywords of a compiledSchema.
type stringRules struct {
	length   countRange
	patterns []*regexp.Regexp
	format   string
	examples []string // examples that can define a date layout

	unknownPattern bool // there is a pattern that Go cannot compile
	checksDate     bool // format defines the date syntax
	rejectsEmpty   bool // format is a UUID
	containsJSON   bool // contentMediaType is JSON
}

func isJSONMediaType(mediaType string) bool {
	baseType, _, _ := mime.ParseMediaType(mediaType) // empty if it is malformed
	return strings.HasSuffix(baseType, "/json") || strings.HasSuffix(baseType, "+json")
}

func (vd *validator) findStringViolation(s *compiledSchema, v *jsontape.Value) violationHint {
	rules, text := &s.string, vd.GetStringBytes(v)
	// A character takes one to four bytes, so the byte length usually makes counting unnecessary.
	if len(text) > rules.length.max || len(text)/utf8.UTFMax < rules.length.min {
		if violation := rules.length.findViolation(utf8.RuneCount(text), "Send a longer string.", "Send a shorter string."); violation != "" {
			return violation
		}
	}
	for _, pattern := range rules.patterns {
		if pattern.Match(text) {
			continue
		}
		if !matchesWithUnicodeClasses(pattern, text) {
			return "Send a string that matches the pattern."
		}
		vd.skippedCheckCount++
	}
	if rules.unknownPattern {
		vd.skippedCheckCount++
	}
	if rules.rejectsEmpty && len(text) == 0 && !vd.isStrict {
		return "Send a UUID."
	}
	if rules.checksDate && !vd.isStrict {
		return rules.findDateViolation(text)
	}
	return ""
}

// matchesWithUnicodeClasses reports whether text would match if \w and \s covered Unicode, as in Python, Rust and .NET
// backends. In Go they match only ASCII.
func matchesWithUnicodeClasses(pattern *regexp.Regexp, text []byte) bool {
	words, spaces := strings.Contains(pattern.String(), `\w`), strings.Contains(pattern.String(), `\s`)
	return (words || spaces) && pattern.Match(bytes.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
		case words && unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
			return '_'
		case spaces && unicode.IsSpace(r):
			return ' '
		}
		return r
	}, text))
}

// toString converts a number or boolean to its literal, and a container to JSON if containsJSON, or returns nil.
func (vd *validator) toString(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if allowed := vd.findEnumString(s, v); allowed != nil {
		return allowed
	}
	switch {
	case v.Kind == jsontape.StringType:
		return vd.repairDate(s, v)
	case v.Kind&jsontape.ContainerTypes != 0 && s.string.containsJSON && !v.Rebuilt: // a string would hide the edits inside v
		return vd.ReplaceWithString(v, editString, vd.EncodeJSON(v))
	case v.Kind&(jsontape.NumberTypes|jsontape.BooleanType) == 0, s.findFormatExample() != "":
		return nil
	}
	text := vd.ReplaceWithString(v, editString, vd.GetRaw(v))
	if s.string.format == formatDate && v.Kind == jsontape.IntegerType {
		text = vd.repairDate(s, text) // 20270102
	}
	if s.string.hasDateFormat() && vd.findStringViolation(s, text) != "" {
		return nil // a Unix timestamp
	}
	return text
}
