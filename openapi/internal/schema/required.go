package schema

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// DeclaresProperty reports whether v or one of its branches has a schema for the named property, or may have one under a
// pattern or a condition.
func (set *Set) DeclaresProperty(v *Merged, name string) bool {
	if f := set.CollectDeclaredProperties(v).FindProperty(name); f != nil && !f.IsUndeclared {
		return true
	}
	return v.AdditionalProperties != nil || slices.ContainsFunc(v.Conditions, func(node *normalize.Node) bool {
		return IsPresent(node.Get("patternProperties")) || IsPresent(node.Get("if")) || IsPresent(node.Get("dependentSchemas"))
	})
}

// IsDanglingName reports whether v lists its properties but not name. In "required", such a name is usually left over from a
// removed or renamed property, so only the backend enforces it.
func (set *Set) IsDanglingName(v *Merged, name string) bool {
	return v.HasProperties && !set.DeclaresProperty(v, name)
}

// A DanglingNameFinder finds the dangling names in "required". It visits each schema once across all calls.
type DanglingNameFinder struct {
	set  *Set
	seen map[*normalize.Node]bool
}

// NewDanglingNameFinder returns a finder for the schemas of set.
func NewDanglingNameFinder(set *Set) *DanglingNameFinder {
	return &DanglingNameFinder{set: set, seen: map[*normalize.Node]bool{}}
}

// FindNames returns the string nodes of the dangling names in s and its subschemas that no earlier call returned.
func (f *DanglingNameFinder) FindNames(s *Conjunction) (names []*normalize.Node) {
	for pending := f.appendUnseen(nil, s); len(pending) > 0; pending = pending[1:] {
		v := pending[0]
		if v.Object != nil {
			names = f.appendNames(names, v)
			for _, property := range f.set.MergeProperties(v).Ordered {
				pending = f.appendUnseen(pending, property.Schema)
			}
		}
		pending = f.appendUnseen(f.appendUnseen(pending, v.items), v.AdditionalProperties)
		if f.markSeen(v.Union) {
			for _, branch := range v.Branches {
				pending = append(pending, f.set.CompleteBranch(v, branch))
			}
		}
	}
	return names
}

func (f *DanglingNameFinder) appendNames(names []*normalize.Node, v *Merged) []*normalize.Node {
	for _, node := range v.Object.ListNodes() {
		for name := range node.Get("required").Items() {
			if f.set.IsDanglingName(v, name.Text()) && f.markSeen(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (f *DanglingNameFinder) appendUnseen(pending []*Merged, s *Conjunction) []*Merged {
	if s != nil && f.markSeen(s.Node) && !f.set.MergeSchema(s).IsReadOnly {
		return append(pending, f.set.ResolveSchema(s))
	}
	return pending
}

// markSeen reports whether this is the first visit to a present node.
func (f *DanglingNameFinder) markSeen(node *normalize.Node) bool {
	isFirstVisit := node != nil && !f.seen[node]
	f.seen[node] = true
	return isFirstVisit
}
