package repair

import "github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"

// DiscoverRefs visits the references that require reading a file or hoisting a target. Most specs have none; in the
// others, subtrees without such a reference are skipped.
func (p Pass) DiscoverRefs(root syntax.Value) {
	l := p.Spec.Links
	pendingRefs := map[*syntax.Source][]uint32{l.Entry: l.ListNonComponentRefs(l.Entry)}
	if len(pendingRefs[l.Entry]) == 0 && l.Root.Rebuilt == nil {
		return
	}
	enter := func(v syntax.Value) bool {
		// Shared body parameters of Swagger 2.0 are visited only where they are referenced.
		if v.Rebuilt != nil || l.IsSwagger {
			return true
		}
		indexes, ok := pendingRefs[v.Source]
		if !ok {
			indexes = l.ListNonComponentRefs(v.Source)
			pendingRefs[v.Source] = indexes
		}
		return v.Source.ContainsAnyToken(v.TokenIndex, indexes)
	}
	p.WalkTree(root, enter)
	for i := 0; i < len(l.Hoisted); i++ { //nolint:intrange // l.Hoisted grows
		if v := p.coerceToExpectedType(l.Hoisted[i]); v.Kind == syntax.Object {
			p.WalkTree(v, enter)
		}
	}
}
