package binding

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
)

// A PathTemplate is a parsed key of "paths". A key may have a fixed query, or a fragment that only makes it unique.
type PathTemplate struct {
	Path []PathToken
	// Query has one entry for each fixed pair.
	Query [][]PathToken
}

// A PathToken is a literal, or the content of a pair of braces.
type PathToken struct {
	Text       string
	IsVariable bool
}

// ParsePathTemplate parses a key of "paths".
func ParsePathTemplate(key string) PathTemplate {
	key, _, _ = strings.Cut(key, "#")
	// RFC 6570's {?a,b} only repeats the query parameters.
	key, _, _ = strings.Cut(key, "{?")
	key, _, _ = strings.Cut(key, "{&")
	path, query, _ := strings.Cut(key, "?")
	t := PathTemplate{Path: parsePathTokens(path)}
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" {
			t.Query = append(t.Query, parsePathTokens(pair))
		}
	}
	return t
}

func parsePathTokens(text string) []PathToken {
	var tokens []PathToken
	for text != "" {
		before, rest, _ := strings.Cut(text, "{")
		end := ascii.FindClosingBracket(rest, '{', '}')
		if end <= 0 {
			return append(tokens, PathToken{Text: text})
		}
		tokens, text = append(tokens, PathToken{Text: before}, PathToken{Text: rest[:end], IsVariable: true}), rest[end+1:]
	}
	return tokens
}

// splitVariable separates the name from a framework-specific pattern, as in {name=a/*}, {name:path} and {name:[0-9]+}.
func (p PathToken) splitVariable() (name, pattern string) {
	if i := strings.IndexAny(p.Text, "=:"); i > 0 {
		return p.Text[:i], p.Text[i:]
	}
	return p.Text, ""
}

// MatchesParameter reports whether p is the variable name, with or without a modifier: {+name}, {name*}, {name+}.
func (p PathToken) MatchesParameter(name string) bool {
	bare, _ := p.splitVariable()
	return p.IsVariable && (p.Text == name || strings.Trim(bare, "+*") == name)
}

// SpansSegments reports whether the modifier or pattern of p allows slashes in the value.
func (p PathToken) SpansSegments() bool {
	name, pattern := p.splitVariable()
	return strings.Trim(name, "+*") != name || slices.Contains([]string{":path", ":.+", ":.*", "=**"}, pattern) ||
		strings.HasPrefix(pattern, "=") && strings.Contains(pattern, "/")
}

func (t PathTemplate) hasVariable(name string) bool {
	isMatch := func(p PathToken) bool { return p.MatchesParameter(name) }
	return slices.ContainsFunc(t.Path, isMatch) ||
		slices.ContainsFunc(t.Query, func(pair []PathToken) bool { return slices.ContainsFunc(pair, isMatch) })
}
