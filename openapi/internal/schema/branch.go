package schema

import (
	"cmp"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

type branchKey struct{ parent, branch *Merged }

// CompleteBranch returns an entry of parent.Branches, resolved and combined with the type, constraints, properties and tag that
// parent declares beside its union. The result describes a value without parent.
func (set *Set) CompleteBranch(parent, branch *Merged) *Merged {
	resolved := set.ResolveMerged(branch)
	if parent.IsTypeUnion {
		return resolved
	}
	key := branchKey{parent, branch}
	complete := set.completeBranches[key]
	if complete == nil {
		complete = new(*resolved)
		complete.resolved, complete.tupleItems, complete.declaredProperties, complete.Memo = complete, nil, nil, nil
		complete.Tag = cmp.Or(set.FindBranchTag(parent, branch), parent.Tag)
		set.inheritKeywords(complete, parent)
		set.completeBranches[key] = complete
	}
	return complete
}

func (set *Set) inheritKeywords(v, parent *Merged) {
	if v.Types == TypeAny && parent.Types != TypeAny {
		v.Types = parent.Types &^ TypeNull
	}
	v.intersectTypes(parent.Types, false)
	v.Enum, v.ContentSchema = cmp.Or(v.Enum, parent.Enum), cmp.Or(v.ContentSchema, parent.ContentSchema)
	v.items, v.AdditionalProperties = cmp.Or(v.items, parent.items), cmp.Or(v.AdditionalProperties, parent.AdditionalProperties)
	v.Object, v.HasProperties = set.joinConjunctions(parent.Object, v.Object), v.HasProperties || parent.HasProperties
	v.Keywords = slices.Clone(v.Keywords)
	for _, k := range parent.Keywords {
		if k.Name != "default" && k.Name != "examples" {
			v.addKeyword(k.Name, k.Value)
		}
	}
}

// joinConjunctions returns the conjunction of the distinct nodes of a and b, either of which may be nil.
func (set *Set) joinConjunctions(a, b *Conjunction) *Conjunction {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	seen := map[*normalize.Node]bool{}
	for _, node := range a.ListNodes() {
		seen[node] = true
	}
	for _, node := range b.ListNodes() {
		if !seen[node] {
			a = set.addConjunct(a, node)
		}
	}
	return a
}

// HasOnlyRequiredBranches reports whether the union of v only selects which of the properties of v are required.
func (v *Merged) HasOnlyRequiredBranches() bool {
	return v.HasProperties && len(v.Branches) > 0 && !v.IsTypeUnion && v.Types.IsOnly(TypeObject) &&
		!slices.ContainsFunc(v.Branches, func(b *Merged) bool { return b.HasProperties || b.Union != nil || b.AdditionalProperties != nil })
}
