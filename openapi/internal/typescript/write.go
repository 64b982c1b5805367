package typescript

import (
	"fmt"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
)

const (
	ellipsis      = "…"
	elisionMarker = "/*" + ellipsis + "*/"
)

// appendNode appends the revealed part of n with its comment. A property is a whole line.
func appendNode(dst []byte, n *typeNode) []byte {
	if !n.isProperty {
		if n.comment != "" {
			dst = append(append(dst, formatBlockComment(n.comment)...), ' ')
		}
		return appendType(dst, n)
	}
	indent := strings.Repeat(" ", n.depth)
	if n.comment != "" {
		dst = append(append(dst, indent...), formatLineComment(n.comment)...)
	}
	dst = append(append(dst, indent...), formatPropertyName(n.name)...)
	if !n.isRequired {
		dst = append(dst, '?')
	}
	return append(appendType(append(dst, ": "...), n), '\n')
}

func appendType(dst []byte, n *typeNode) []byte {
	switch {
	case n.original != nil:
		dst = append(append(dst, "unknown "...), formatBlockComment("same as "+n.original.path)...)
	case n.kind == kindObject:
		dst = appendObject(dst, n)
	case n.kind == kindUnion, n.kind == kindEnum:
		dst = appendUnion(dst, n)
	case n.kind == kindArray:
		dst = append(appendOperand(dst, n.children[0]), "[]"...)
	case n.kind == kindMap:
		dst = append(appendNode(append(dst, "Record<string, "...), n.children[0]), '>')
	case n.kind == kindIntersection:
		for i, part := range n.children {
			dst = appendOperand(appendSeparator(dst, i, " & "), part)
		}
	default:
		dst = append(dst, n.text...)
	}
	if n.isNullable {
		dst = append(dst, " | null"...)
	}
	return dst
}

// appendOperand appends n, in parentheses if its operator could bind less tightly than "&" or "[]". That does not depend on how
// much of n is revealed, so revealing a node changes the size of no other.
func appendOperand(dst []byte, n *typeNode) []byte {
	if n.isNullable || n.kind == kindUnion || n.kind == kindEnum || n.kind == kindIntersection {
		return append(appendNode(append(dst, '('), n), ')')
	}
	return appendNode(dst, n)
}

func appendObject(dst []byte, n *typeNode) []byte {
	switch {
	case n.revealedCount == 0 && n.isElided():
		return append(dst, "{"+elisionMarker+"}"...)
	case n.revealedCount == 0:
		return append(dst, "{}"...)
	}
	dst = append(dst, "{\n"...)
	for _, property := range n.children[:n.revealedCount] {
		dst = appendNode(dst, property)
	}
	indent := strings.Repeat(" ", n.depth)
	if n.isElided() {
		dst = fmt.Appendf(dst, "%s // %s %d more\n", indent, ellipsis, len(n.children)-n.revealedCount)
	}
	return append(append(dst, indent...), '}')
}

func appendUnion(dst []byte, n *typeNode) []byte {
	for i, member := range n.listChildren()[:n.revealedCount] {
		dst = appendNode(appendSeparator(dst, i, " | "), member)
	}
	switch {
	case n.isElided():
		return append(append(appendSeparator(dst, n.revealedCount, " | "), n.text...), " "+elisionMarker...)
	case n.revealedCount == 0:
		return append(dst, n.text...)
	}
	return dst
}

func appendSeparator(dst []byte, index int, separator string) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, separator...)
}

// formatPropertyName quotes a name that is not an identifier, and "new", which would declare a constructor.
func formatPropertyName(name string) string {
	if name == "" || name == "new" || '0' <= name[0] && name[0] <= '9' || !ascii.IsWord(name, "_$") {
		return quoteString(name)
	}
	return name
}

func quoteString(text string) string { return escapeLineSeparators(jsonenc.AppendString(nil, text)) }

// formatLiteral returns the literal type of value. Every JSON value is one.
func formatLiteral(value *normalize.Node) string { return escapeLineSeparators(value.AppendJSON(nil)) }

func escapeLineSeparators(encoded []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(encoded), "\u2028", `\u2028`), "\u2029", `\u2029`)
}
