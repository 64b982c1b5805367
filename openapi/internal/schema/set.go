package schema

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// A Set interns and caches the schemas of a document. Neither it nor its results are safe for concurrent use. No result depends
// on the state of the caches.
type Set struct {
	Doc              *normalize.Document
	Unconstrained    *Conjunction
	interned         map[conjunctionKey]*Conjunction
	enums            map[*normalize.Node]*Enum
	unions           map[*normalize.Node]*UnionInfo
	hasFollowedRef   bool
	hierarchies      map[*normalize.Node]*Hierarchy
	completeBranches map[branchKey]*Merged
	// childrenByParent indexes the named schemas by their allOf references. It is nil until a base type needs it.
	childrenByParent map[*normalize.Node][]component
	// spareSubschemas is a reusable buffer.
	spareSubschemas []subschema
}

// NewSet returns an empty set for doc.
func NewSet(doc *normalize.Document) *Set {
	return &Set{
		Doc: doc, Unconstrained: &Conjunction{}, interned: map[conjunctionKey]*Conjunction{},
		enums: map[*normalize.Node]*Enum{}, unions: map[*normalize.Node]*UnionInfo{},
		hierarchies: map[*normalize.Node]*Hierarchy{}, completeBranches: map[branchKey]*Merged{},
	}
}

// ClearUnshared empties the caches unless a $ref has been followed. Without references, operations rarely share a schema.
func (set *Set) ClearUnshared() {
	if !set.hasFollowedRef {
		clear(set.interned)
		clear(set.enums)
		clear(set.unions)
		clear(set.hierarchies)
		clear(set.completeBranches)
	}
}

// followRef returns the target of the $ref of node, or nil.
func (set *Set) followRef(node *normalize.Node) *normalize.Node {
	target := set.Doc.Resolve(node)
	set.hasFollowedRef = set.hasFollowedRef || target != nil
	return target
}

// ResolveRefChain is [normalize.Document.Follow] for an object that contains schemas.
func (set *Set) ResolveRefChain(node *normalize.Node) *normalize.Node {
	end := set.Doc.Follow(node)
	set.hasFollowedRef = set.hasFollowedRef || end != node
	return end
}

// A Conjunction is a list of schema nodes that all apply: usually one, or several for a property that more than one allOf
// subschema declares. Conjunctions are interned, so a cycle leads to the same pointer and results are cached.
type Conjunction struct {
	conjunctionKey
	merged     *Merged
	properties *PropertySet
}

type conjunctionKey struct {
	rest *Conjunction // nil only for the empty conjunction, which allows anything
	Node *normalize.Node
}

// ListNodes returns the nodes of the conjunction in insertion order.
func (s *Conjunction) ListNodes() []*normalize.Node {
	var nodes []*normalize.Node
	for ; s.rest != nil; s = s.rest {
		nodes = append(nodes, s.Node)
	}
	slices.Reverse(nodes)
	return nodes
}

// InternNode returns the conjunction of one node, which may be missing.
func (set *Set) InternNode(node *normalize.Node) *Conjunction {
	return set.addConjunct(set.Unconstrained, node)
}

// addConjunct returns the conjunction of s, which may be nil, and node.
func (set *Set) addConjunct(s *Conjunction, node *normalize.Node) *Conjunction {
	if s == nil {
		s = set.Unconstrained
	}
	if !IsPresent(node) || node == s.Node {
		return s
	}
	key := conjunctionKey{s, node}
	joined := set.interned[key]
	if joined == nil {
		joined = &Conjunction{conjunctionKey: key}
		set.interned[key] = joined
	}
	return joined
}

// NewTypeSchema returns a synthetic schema that allows any value of type t.
func NewTypeSchema(t TypeSet) *Conjunction {
	return &Conjunction{merged: &Merged{Types: t, IsTypeInferred: true}}
}

// ListStrings returns the items of a string array.
func ListStrings(array *normalize.Node) []string {
	var out []string
	for item := range array.Items() {
		out = append(out, item.Text())
	}
	return out
}

// IsFalse reports whether node is the literal false.
func IsFalse(node *normalize.Node) bool { return node.Kind() == normalize.Bool && !node.Bool() }

// IsPresent reports whether node exists.
func IsPresent(node *normalize.Node) bool { return node.Kind() != normalize.Missing }

// GetLastSegment returns the part of ref after its last slash.
func GetLastSegment(ref string) string { return ref[strings.LastIndexByte(ref, '/')+1:] }
