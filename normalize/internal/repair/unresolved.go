package repair

import (
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/fetch"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// UnresolvedRefsExtension is the operation extension that lists unresolved references.
const UnresolvedRefsExtension = "x-unresolved-refs"

// findUnresolvedParameters returns the $ref values in a parameters array that resolve to no valid parameter.
// usableCount is the length of the result of resolveParameters for array.
func (p Pass) findUnresolvedParameters(array syntax.Value, usableCount int, pathInfo pathContext) syntax.ValueList {
	if !array.IsPresent() || array.Kind == syntax.Array && array.CountItems() == usableCount {
		return nil
	}
	if refs := p.findUnresolvedRef(array); refs != nil {
		return refs
	}
	var refs syntax.ValueList
	array = p.Spec.Links.InlineRef(array)
	for _, entry := range append(array.ListItems(), array) {
		ref := entry.GetProperty("$ref")
		if ref.Kind != syntax.String {
			continue
		}
		// Removing a path parameter that is not in the path template affects no request.
		if param, isUsable := (Pass{Spec: p.Spec}).checkParameter(p.readParameter(entry), pathInfo); !isUsable && (param.name == "" || param.in != "path") {
			refs = append(refs, ref.NewString("", fetch.RedactRef(ref.Scalar)))
		}
	}
	return refs
}

// findUnresolvedRef returns the $ref value of v if it resolves to no object or array, else nil.
func (p Pass) findUnresolvedRef(v syntax.Value) syntax.ValueList {
	ref := v.GetProperty("$ref")
	if ref.Kind != syntax.String {
		return nil
	}
	if target, err := p.Spec.Links.FollowRefs(v); err == nil && target.Kind >= syntax.Array {
		return nil
	}
	return syntax.ValueList{ref.NewString("", fetch.RedactRef(ref.Scalar))}
}
