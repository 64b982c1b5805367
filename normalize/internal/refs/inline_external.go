package refs

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// InlineExternalRefs inlines references to other files, down to path items and components, so that overlays can
// select their content and components keep their names.
func (l *Linker) InlineExternalRefs() {
	if !slices.ContainsFunc(l.Entry.Refs, func(tokenIndex uint32) bool { return IsExternal(l.Entry.GetValue("", tokenIndex)) }) {
		return
	}
	depths := map[string]int{"paths": 1, "components": 2, "definitions": 1, "parameters": 1, "responses": 1}
	l.SetRoot(l.Root.WithChildren(l.Root.ListChildren().MapInPlace(func(v syntax.Value) syntax.Value { return l.inlineExternalDescendants(v, depths[v.Key]) })))
}

// IsExternal reports whether ref is a $ref value that does not start with a fragment.
func IsExternal(ref syntax.Value) bool {
	return ref.Kind == syntax.String && !strings.HasPrefix(ref.Scalar, "#")
}

func (l *Linker) inlineExternalDescendants(v syntax.Value, depth int) syntax.Value {
	if v.IsExtension() || v.Key == "webhooks" {
		return v
	}
	if IsExternal(v.GetProperty("$ref")) && len(v.ListChildren()) == 1 {
		if target, err := l.resolveRef(v.GetProperty("$ref")); err == nil && target.Source != l.Entry {
			v = target.WithKey(v.Key)
		}
	}
	if depth == 0 || v.Kind != syntax.Object || v.GetProperty("$ref").Kind == syntax.String {
		return v
	}
	return v.WithChildren(v.ListChildren().MapInPlace(func(child syntax.Value) syntax.Value { return l.inlineExternalDescendants(child, depth-1) }))
}
