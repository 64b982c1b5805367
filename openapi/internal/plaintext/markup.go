package plaintext

import (
	"bytes"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
)

// maxMarkupLength limits the lookahead for the end of a tag, link or code span.
const maxMarkupLength = 1000

// StripMarkup removes Markdown, HTML and invisible characters from source, and truncates it to limit bytes.
//
// It is not a Markdown parser: descriptions mix both markups and use their punctuation as data ("<id>", "a_b", "2 * 3"), so only
// unambiguous markup is removed. A single pass also keeps startup fast.
func StripMarkup(source string, limit int) string {
	source = strings.TrimSpace(source)
	if len(source) <= limit && countLiteralPrefix(source) == len(source) {
		return source
	}
	s := markupStripper{out: make([]byte, 0, min(len(source), limit+1)), limit: limit}
	s.appendStripped(source)
	return TruncateText(string(bytes.TrimSpace(s.out)), limit)
}

// countLiteralPrefix returns the length of the prefix of text that can be copied unchanged.
func countLiteralPrefix(text string) int {
	for i := range len(text) {
		switch c := text[i]; c {
		case '<', '&', '[', '!', '`', '*', '_', '#', '\\':
			return i
		case '>':
			if i == 0 {
				return i
			}
		case ' ':
			if i == 0 || text[i-1] == ' ' {
				return i
			}
		default:
			if c < ' ' || c > '~' {
				return i
			}
		}
	}
	return len(text)
}

type markupStripper struct {
	out   []byte
	limit int
}

func (s *markupStripper) appendStripped(text string) {
	for text != "" && len(s.out) <= s.limit {
		n := countLiteralPrefix(text)
		if n > 0 {
			s.out = append(s.out, text[:n]...)
		} else if n = s.consumeMarkup(text); n == 0 {
			n = s.consumeRune(text)
		}
		text = text[n:]
	}
}

// consumeMarkup processes the markup at the start of text and returns its length, or 0.
func (s *markupStripper) consumeMarkup(text string) int {
	near := text[:min(len(text), maxMarkupLength)]
	switch text[0] {
	case '<':
		return s.consumeTag(near)
	case '&':
		return s.consumeEntity(near)
	case '[', '!':
		return s.consumeLink(near)
	case '`':
		return s.consumeCode(near)
	case '*', '_':
		return s.consumeEmphasis(near)
	case '#':
		if rest := strings.TrimLeft(near, "#"); s.isAfter('\n') && strings.HasPrefix(rest, " ") {
			return len(near) - len(rest)
		}
	case '>':
		return s.consumeBlockQuote(near)
	case '\\':
		if len(text) > 1 && strings.IndexByte("_*`#<>", text[1]) >= 0 {
			s.out = append(s.out, text[1])
			return 2
		}
	}
	return 0
}

// isAfter reports whether the output is empty or ends with c.
func (s *markupStripper) isAfter(c byte) bool { return len(s.out) == 0 || s.out[len(s.out)-1] == c }

func (s *markupStripper) consumeRune(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == '\n':
		s.appendNewline()
	case unicode.IsSpace(r):
		if !s.isAfter(' ') && !s.isAfter('\n') {
			s.out = append(s.out, ' ')
		}
	// Some scripts require the zero-width joiner and non-joiner.
	case unicode.IsGraphic(r), r == '\u200c', r == '\u200d':
		s.out = utf8.AppendRune(s.out, r)
	}
	return size
}

func (s *markupStripper) appendVerbatim(text string) {
	for text != "" {
		text = text[s.consumeRune(text):]
	}
}

// appendNewline allows at most one consecutive blank line.
func (s *markupStripper) appendNewline() {
	s.out = bytes.TrimRight(s.out, " ")
	if len(s.out) > 0 && !bytes.HasSuffix(s.out, []byte("\n\n")) {
		s.out = append(s.out, '\n')
	}
}

// consumeBlockQuote removes the marker of a block quote, and converts an alert "[!NOTE]" to "NOTE:".
func (s *markupStripper) consumeBlockQuote(text string) int {
	rest := strings.TrimLeft(text[1:], " ")
	// "> 0" and ">= 1" are comparisons.
	if !s.isAfter('\n') || strings.IndexAny(rest, "=0123456789") == 0 {
		return 0
	}
	if label, ok := strings.CutPrefix(rest, "[!"); ok {
		if label, after, ok := strings.Cut(label, "]"); ok && ascii.IsWord(label, "") {
			s.out = append(append(s.out, label...), ':')
			rest = after
		}
	}
	return len(text) - len(rest)
}

func (s *markupStripper) consumeEntity(text string) int {
	const longest = 10
	end := strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	if end == 0 || !ascii.IsWord(text[1:end-1], "#") {
		return 0
	}
	s.appendVerbatim(html.UnescapeString(text[:end]))
	return end
}

func (s *markupStripper) consumeTag(text string) int {
	if strings.HasPrefix(text, "<!--") {
		return findEndOffset(text, "-->")
	}
	end := findEndOffset(text, ">")
	if end == 0 {
		return 0
	}
	inside := text[1 : end-1]
	if strings.HasPrefix(inside, "http://") || strings.HasPrefix(inside, "https://") {
		s.appendVerbatim(inside)
		return end
	}
	name, closing := strings.CutPrefix(inside, "/")
	if i := strings.IndexAny(name, " \t\r\n/"); i >= 0 {
		name = name[:i]
	}
	switch name = strings.ToLower(name); name {
	case "script", "style":
		return max(end, findEndOffset(text, "</"+name+">"))
	case "p", "div", "br", "hr", "ul", "ol", "dl", "dt", "dd", "pre", "table", "tr", "blockquote", "details",
		"h1", "h2", "h3", "h4", "h5", "h6", "note", "important":
		if !s.isAfter('\n') && !bytes.HasSuffix(s.out, []byte("- ")) {
			s.appendNewline()
		}
	case "li":
		if !s.isAfter('\n') {
			s.appendNewline()
		}
		if !closing {
			s.out = append(s.out, "- "...)
		}
	case "td", "th":
		s.consumeRune(" ")
	case "a", "b", "i", "u", "em", "strong", "code", "tt", "kbd", "span", "font", "sub", "sup", "small", "img",
		"thead", "tbody", "summary", "center", "fullname":
	default:
		return 0
	}
	return end
}

// findEndOffset returns the length of text up to and including end, or 0.
func findEndOffset(text, end string) int {
	if i := strings.Index(text, end); i >= 0 {
		return i + len(end)
	}
	return 0
}

// consumeLink keeps the label of a link or image and removes its URL.
func (s *markupStripper) consumeLink(text string) int {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "!"), "[")
	if !ok {
		return 0
	}
	label, address, _ := strings.Cut(rest, "]")
	address, ok = strings.CutPrefix(address, "(")
	if !ok || strings.Contains(label, "[") {
		return 0
	}
	end := ascii.FindClosingBracket(address, '(', ')')
	// In "[a-z](-[a-z]+)*" the brackets are a regular expression.
	if end < 0 || strings.ContainsAny(address[:end], "[|\\") {
		return 0
	}
	s.appendStripped(label)
	return len(text) - len(address) + end + 1
}

// consumeCode copies the content of a code span or fenced block verbatim.
func (s *markupStripper) consumeCode(text string) int {
	rest := strings.TrimLeft(text, "`")
	fence := text[:len(text)-len(rest)]
	content, _, closed := strings.Cut(rest, fence)
	if !closed {
		return len(fence)
	}
	size := len(content) + 2*len(fence)
	if language, body, ok := strings.Cut(content, "\n"); ok && len(fence) > 2 && ascii.IsWord(language, "\r") {
		content = body
	}
	s.appendVerbatim(content)
	return size
}

// consumeEmphasis removes a pair of asterisks or underscores that enclose words.
func (s *markupStripper) consumeEmphasis(text string) int {
	rest := strings.TrimLeft(text, text[:1])
	marker := text[:len(text)-len(rest)]
	bold := marker == "**" || marker == "***"
	if !bold && !s.isAfter(' ') && !s.isAfter('\n') {
		return 0
	}
	content, following, closed := strings.Cut(rest, marker)
	if !closed || content == "" || strings.Contains(content, "\n\n") || !ascii.IsAlphanumeric(content[0]) && !bold {
		return 0
	}
	// "_id_" and "__proto__" are identifiers, and "*a, *b" is not a pair.
	name := marker[0] == '_' && ascii.IsWord(content, "_")
	if !bold && (name || strings.HasSuffix(content, " ") || following != "" && ascii.IsAlphanumeric(following[0])) {
		return 0
	}
	s.appendStripped(content)
	return len(content) + 2*len(marker)
}
