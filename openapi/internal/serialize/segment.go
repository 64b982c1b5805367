package serialize

import (
	"regexp/syntax"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// spansSegments reports whether the slashes in a value of the path parameter b separate segments.
func (t *Template) spansSegments(set *schema.Set, b *binding.Binding) bool {
	v := set.ResolveSchema(b.Schema)
	return b.Parameter.Get("x-multi-segment").Bool() || slices.Contains(t.KeepSlashes, b.Name) || slices.Contains(t.KeepSlashes, b.WireName) ||
		v.GetKeyword("format").Text() == "path" || isPathPattern(v.GetKeyword("pattern").Text())
}

// isPathPattern reports whether every match of pattern contains a slash. A pattern with a literal colon describes a URL or an
// ARN, which is sent as one segment.
func isPathPattern(pattern string) bool {
	expression, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && requiresSlash(expression) && !hasLiteralColon(expression)
}

func hasLiteralColon(expression *syntax.Regexp) bool {
	return expression.Op == syntax.OpLiteral && slices.Contains(expression.Rune, ':') || slices.ContainsFunc(expression.Sub, hasLiteralColon)
}

func requiresSlash(expression *syntax.Regexp) bool {
	switch expression.Op {
	case syntax.OpLiteral:
		return slices.Contains(expression.Rune, '/')
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(expression.Sub, requiresSlash)
	case syntax.OpRepeat:
		return expression.Min > 0 && requiresSlash(expression.Sub[0])
	case syntax.OpAlternate:
		return !slices.ContainsFunc(expression.Sub, func(branch *syntax.Regexp) bool { return !requiresSlash(branch) })
	default:
		return false
	}
}
