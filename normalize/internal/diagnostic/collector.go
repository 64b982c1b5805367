package diagnostic

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// Collector accumulates the diagnostics of one traversal. A nil *Collector discards them.
type Collector struct {
	Path    []string // from the root to the current container
	seen    map[entryKey]bool
	Entries []Entry
}

// entryKey deduplicates the entries for a value that several YAML aliases refer to.
type entryKey struct {
	source     *syntax.Source
	tokenIndex uint32
	message    string
}

// AddEntry records a diagnostic at the source line of position. Each of args is truncated.
func (c *Collector) AddEntry(kind Kind, position syntax.Value, format string, args ...string) {
	if c == nil {
		return
	}
	operands := make([]any, len(args))
	for i, arg := range args {
		operands[i] = syntax.TruncateString(arg)
	}
	key := entryKey{position.Source, position.TokenIndex, fmt.Sprintf(format, operands...)}
	if c.seen[key] {
		return
	}
	if c.seen == nil {
		c.seen = map[entryKey]bool{}
	}
	c.seen[key] = true
	file, line := position.GetPosition()
	c.Entries = append(c.Entries, Entry{Kind: kind, File: file, Line: line, Pointer: FormatPointer(c.Path), Message: key.message})
}

// FormatPointer returns path as a JSON Pointer.
func FormatPointer(path []string) string {
	var pointer strings.Builder
	for _, name := range path {
		pointer.WriteString(string(jsontext.Pointer("").AppendToken(name)))
	}
	return pointer.String()
}

// VisitChildren calls visit for each child container whose node type is not oas.Any, and updates c.Path.
func (c *Collector) VisitChildren(parent syntax.Value, children syntax.ValueList, visit func(child *syntax.Value)) {
	for i := range children {
		child := &children[i]
		if child.NodeType == oas.Any || child.Kind < syntax.Array {
			continue
		}
		if c == nil {
			visit(child)
			continue
		}
		name := child.Key
		if parent.Kind == syntax.Array {
			name = strconv.Itoa(i)
		}
		c.Path = append(c.Path, name)
		visit(child)
		c.Path = c.Path[:len(c.Path)-1]
	}
}

// RebuildTree returns v with edit applied to each container, in post-order.
func (c *Collector) RebuildTree(v syntax.Value, edit func(v syntax.Value, children syntax.ValueList) syntax.ValueList) syntax.Value {
	children := v.ListNormalizedChildren()
	c.VisitChildren(v, children, func(child *syntax.Value) { *child = c.RebuildTree(*child, edit) })
	return v.WithFinalChildren(edit(v, children))
}
