package refs

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// FollowRefs returns the final target of the reference chain that starts at v, or v if it has no $ref.
func (l *Linker) FollowRefs(v syntax.Value) (syntax.Value, error) {
	ref := v.GetProperty("$ref")
	if ref.Kind != syntax.String {
		return v, nil
	}
	target, err := l.resolveRef(ref)
	if err != nil || target.GetProperty("$ref").Kind != syntax.String {
		return target, err
	}
	chain := l.followChain(target)
	return chain.target, chain.err
}

// chainEnd is the result of following a reference chain.
type chainEnd struct {
	target   syntax.Value
	siblings syntax.ValueList // the sibling properties of each $ref; the first occurrence of a name takes precedence
	err      error
}

// followChain caches the result for every reference in the chain, so a long chain is traversed once.
func (l *Linker) followChain(v syntax.Value) chainEnd {
	var links syntax.ValueList
	var result chainEnd
	for visited := map[syntax.ContainerID]bool{}; result.err == nil && !result.target.IsPresent(); {
		l.mu.Lock()
		cached, ok := l.chainEnds[v.GetContainerID()]
		l.mu.Unlock()
		switch ref := v.GetProperty("$ref"); {
		case ok:
			result = cached
		case ref.Kind != syntax.String:
			result.target = v
		case visited[v.GetContainerID()]:
			result.err = errRefCycle
		default:
			links, visited[v.GetContainerID()] = append(links, v), true
			v, result.err = l.resolveRef(ref)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, link := range slices.Backward(links) {
		if siblings := link.ListProperties(); len(siblings) > 1 {
			siblings.RemoveProperty("$ref")
			result.siblings = siblings.MergeDefaults(result.siblings)
		}
		l.chainEnds[link.GetContainerID()] = result
	}
	return result
}

// InlineRef returns the final target of v's reference chain with v's key. Siblings of a $ref override the target's
// properties. If the chain cannot be resolved, it returns v.
func (l *Linker) InlineRef(v syntax.Value) syntax.Value {
	if v.GetProperty("$ref").Kind != syntax.String {
		return v
	}
	chain := l.followChain(v)
	switch {
	case chain.err != nil:
		return v
	case len(chain.siblings) > 0 && chain.target.Kind == syntax.Object:
		return chain.target.WithChildren(slices.Clone(chain.siblings).MergeDefaults(chain.target.ListChildren())).WithKey(v.Key)
	}
	return chain.target.WithKey(v.Key)
}
