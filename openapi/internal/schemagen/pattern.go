package schemagen

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// isPortablePattern reports whether every client accepts pattern: it is anchored at both ends, is valid under JavaScript's u
// flag, and has no lookaround, backreference, named group or Unicode property.
func isPortablePattern(pattern string) bool {
	rest, hasStart := strings.CutPrefix(pattern, "^")
	rest, hasEnd := strings.CutSuffix(rest, "$")
	depth, allowsQuantifier := 0, false
	for ok := hasStart && hasEnd; ok; {
		if rest == "" {
			return depth == 0
		}
		c, followsAtom := rest[0], allowsQuantifier
		rest, allowsQuantifier = rest[1:], !strings.ContainsRune("(|^$*+?{", rune(c))
		switch c {
		case '\\':
			allowsQuantifier = !strings.HasPrefix(rest, "b") && !strings.HasPrefix(rest, "B")
			if allowsQuantifier {
				_, rest, ok = scanEscape(rest)
			} else {
				rest = rest[1:]
			}
		case '[':
			rest, ok = scanClass(rest)
		case '(':
			depth, rest = depth+1, strings.TrimPrefix(rest, "?:")
		case ')':
			depth, ok = depth-1, depth > 0
		case '|':
			ok = depth > 0 // in ^a|b$, neither alternative has both anchors
		case '{':
			rest, ok = scanRepeatCount(rest)
			rest, ok = strings.TrimPrefix(rest, "?"), ok && followsAtom
		case '*', '+', '?':
			rest, ok = strings.TrimPrefix(rest, "?"), followsAtom
		case ']', '}':
			ok = false
		}
	}
	return false
}

// classEscape is the result of scanEscape for a set of characters, such as \d.
const classEscape = -1

// scanEscape reads the text after a backslash, and returns the character that it denotes.
func scanEscape(text string) (character rune, rest string, ok bool) {
	if text == "" {
		return 0, "", false
	}
	c, rest := text[0], text[1:]
	if i := strings.IndexByte("fnrtv", c); i >= 0 {
		return rune("\f\n\r\t\v"[i]), rest, true
	}
	switch c {
	case 'd', 'D', 's', 'S', 'w', 'W':
		return classEscape, rest, true
	case 'x':
		return scanHexDigits(rest, 2)
	case 'u':
		return scanHexDigits(rest, 4)
	}
	return rune(c), rest, strings.IndexByte(`^$\.*+?()[]{}|/`, c) >= 0
}

func scanHexDigits(text string, digitCount int) (character rune, rest string, ok bool) {
	if len(text) < digitCount {
		return 0, "", false
	}
	code, err := strconv.ParseUint(text[:digitCount], 16, 16)
	return rune(code), text[digitCount:], err == nil && utf8.ValidRune(rune(code))
}

// scanClass reads the text after the opening bracket of a character class.
func scanClass(text string) (rest string, ok bool) {
	rest = strings.TrimPrefix(text, "^")
	for ok = !strings.HasPrefix(rest, "]"); ok; {
		if after, isEnd := strings.CutPrefix(rest, "]"); isEnd {
			return after, true
		}
		var low, high rune
		low, rest, ok = scanClassMember(rest)
		if ok && strings.HasPrefix(rest, "-") && !strings.HasPrefix(rest, "-]") {
			high, rest, ok = scanClassMember(rest[1:])
			ok = ok && low != classEscape && low <= high
		}
	}
	return "", false
}

func scanClassMember(text string) (character rune, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(text, `\-`); ok {
		return '-', rest, true
	}
	if rest, ok = strings.CutPrefix(text, `\`); ok {
		return scanEscape(rest)
	}
	character, size := utf8.DecodeRuneInString(text)
	return character, text[size:], size > 0
}

// scanRepeatCount reads the text after the opening brace of {n}, {n,} or {n,m}.
func scanRepeatCount(text string) (rest string, ok bool) {
	counts, rest, ok := strings.Cut(text, "}")
	lowText, highText, _ := strings.Cut(counts, ",")
	low, err := strconv.ParseUint(lowText, 10, 32)
	if err != nil || highText == "" {
		return rest, ok && err == nil
	}
	high, err := strconv.ParseUint(highText, 10, 32)
	return rest, ok && err == nil && low <= high
}

var getUnicodePropertyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\\\|\\[pP]\{[^}]*\}`) })

// describePattern returns the sentence that replaces pattern. It writes \p{L} in the equivalent notation of UTS #18, [:L:], so
// that the escape that model APIs reject appears nowhere in a schema.
func describePattern(pattern string) string {
	if strings.Contains(pattern, `\p{`) || strings.Contains(pattern, `\P{`) {
		pattern = getUnicodePropertyPattern().ReplaceAllStringFunc(pattern, func(escape string) string {
			switch escape[1] {
			case 'p':
				return "[:" + escape[3:len(escape)-1] + ":]"
			case 'P':
				return "[:^" + escape[3:len(escape)-1] + ":]"
			}
			return escape
		})
	}
	return "Must match /" + pattern + "/."
}
