package pyliteral

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// ConvertToJSON converts the Python repr of dicts, lists, tuples, strings, numbers, True, False and None. It also
// accepts true, false and null. It evaluates nothing and does not complete truncated input.
func ConvertToJSON(text []byte) (json []byte, ok bool) {
	p := literalParser{rest: text, json: make([]byte, 0, len(text))}
	ok = p.parseValue(0) && jsontape.IsBlank(p.rest)
	return p.json, ok
}

type literalParser struct {
	rest []byte
	json []byte
}

// peekByte skips whitespace and returns the next byte, or 0 at the end of the input.
func (p *literalParser) peekByte() byte {
	p.rest = bytes.TrimLeft(p.rest, " \t\r\n")
	return jsontape.GetFirstByte(p.rest)
}

func (p *literalParser) acceptByte(c byte) bool {
	if p.peekByte() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *literalParser) parseValue(depth int) bool {
	switch {
	case depth > 2*jsontape.MaxNesting: // above the tape's limit, so that the tape usually reports the error
		return false
	case p.acceptByte('['):
		return p.parseContainer("[]", ']', depth)
	case p.acceptByte('('):
		return p.parseContainer("[]", ')', depth)
	case p.acceptByte('{'):
		return p.parseContainer("{}", '}', depth)
	case p.isAtString():
		return p.parseString()
	}
	return p.parseAtom()
}

func (p *literalParser) parseContainer(brackets string, closer byte, depth int) bool {
	p.json = append(p.json, brackets[0])
	count, comma := 0, true
	for ; !p.acceptByte(closer); count++ {
		if count > 0 {
			p.json = append(p.json, ',')
		}
		if !comma || closer == '}' && !p.parseKey() || !p.parseValue(depth+1) {
			return false
		}
		comma = p.acceptByte(',')
	}
	p.json = append(p.json, brackets[1])
	return closer != ')' || count != 1 || comma // (1) is not a tuple
}

// parseKey parses a string or an integer, and the following colon. The caller has skipped whitespace.
func (p *literalParser) parseKey() bool {
	if digits, rest := decimal.CutDigits(p.rest); len(digits) > 0 {
		p.json, p.rest = jsontape.AppendQuoted(p.json, digits), rest
	} else if !p.isAtString() || !p.parseString() {
		return false
	}
	p.json = append(p.json, ':')
	return p.acceptByte(':')
}

func (p *literalParser) parseAtom() bool {
	end := bytes.IndexAny(p.rest, ",]}) \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	switch string(word) {
	case "True", "true", "False", "false":
		p.json = append(p.json, bytes.ToLower(word)...)
	case "None", "null":
		p.json = append(p.json, "null"...)
	default:
		n, ok := decimal.ParseLiteral(word)
		if !ok || len(n.IntegerDigits) > 1 && n.IntegerDigits[0] == '0' { // 010 is octal in Python 2
			return false
		}
		p.json = n.AppendJSON(p.json)
	}
	return true
}

// isAtString reports whether a string starts at the current position, and skips its u prefix.
func (p *literalParser) isAtString() bool {
	if p.peekByte() == 'u' && len(p.rest) > 1 && (p.rest[1] == '\'' || p.rest[1] == '"') {
		p.rest = p.rest[1:]
	}
	return p.peekByte() == '\'' || p.peekByte() == '"'
}

func (p *literalParser) parseString() bool {
	delimiter := p.rest[0]
	p.rest = p.rest[1:]
	var text []byte
	for len(p.rest) > 0 {
		c := p.rest[0]
		p.rest = p.rest[1:]
		switch c {
		case delimiter:
			p.json = jsontape.AppendQuoted(p.json, text)
			return utf8.Valid(text)
		case '\n', '\r':
			return false
		case '\\':
			var ok bool
			if text, ok = p.appendEscape(text); !ok {
				return false
			}
		default:
			text = append(text, c)
		}
	}
	return false
}

// appendEscape decodes the escape sequence after a backslash and appends it to text.
func (p *literalParser) appendEscape(text []byte) ([]byte, bool) {
	c := jsontape.GetFirstByte(p.rest)
	if i := strings.IndexByte(`\'"abfnrtv`, c); i >= 0 {
		p.rest = p.rest[1:]
		return append(text, "\\'\"\a\b\f\n\r\t\v"[i]), true
	}
	switch {
	case c == 'x' || c == 'u' || c == 'U':
		code := p.parseCodePoint()
		if utf16.IsSurrogate(code) && bytes.HasPrefix(p.rest, []byte(`\u`)) {
			p.rest = p.rest[1:]
			if code = utf16.DecodeRune(code, p.parseCodePoint()); code == unicode.ReplacementChar {
				return nil, false
			}
		}
		return utf8.AppendRune(text, code), utf8.ValidRune(code)
	case decimal.IsDigit(c) || c == 'N' || c == '/' || c < ' ':
		return nil, false // repr emits none of these, and \/ has a different meaning in JSON
	}
	return append(text, '\\'), true // Python keeps an unknown escape, as in '\d'
}

// parseCodePoint parses x, u or U and its hexadecimal digits. It returns -1 if they are malformed.
func (p *literalParser) parseCodePoint() rune {
	end := 1 + 2<<strings.IndexByte("xuU", p.rest[0])
	if end > len(p.rest) {
		return -1
	}
	code, err := strconv.ParseUint(string(p.rest[1:end]), 16, 31)
	if err != nil {
		return -1
	}
	p.rest = p.rest[end:]
	return rune(code)
}
