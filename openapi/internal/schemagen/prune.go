package schemagen

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A schemaPruner builds a plain schema within a byte budget. It starts with minimal top-level entries and expands them breadth
// first. Omitted schemas are never built, so the budget bounds the cost for large or cyclic input.
type schemaPruner struct {
	*Generator
	// entries[0] is the root object. No entry links to it, so index 0 means none.
	entries []schemaEntry
	// remainingBytes is the unused budget. Top-level entries may make it negative.
	remainingBytes int
	// isResponse is true for an output schema.
	isResponse bool
	// fixedProperties names the properties to omit from entries with omitsFixedProperties.
	fixedProperties []string
	// isContent is true for the schema of the JSON inside a string.
	isContent bool
}

// An expansionKey identifies a set of children. The budget only decreases, so an oversized set is not tried again.
type expansionKey struct {
	object, additionalProperties *schema.Conjunction
	union                        *normalize.Node
	isTypeUnion                  bool
	onlyRequired                 bool
}

// A schemaEntry is a node in the tree of a schemaPruner.
type schemaEntry struct {
	name        string
	merged      *schema.Merged
	description *plainDescription
	note        string

	parent, firstChild, lastChild, next int
	role                                entryRole
	// level counts the enclosing objects, and nesting all ancestors.
	level, nesting int
	isRequired     bool
	// isAlwaysRequired is true if the entry and all its ancestors are required.
	isAlwaysRequired bool
	// isInJSONBody is true where null is serialized, so that nullability is worth a note.
	isInJSONBody bool
	// omitsFixedProperties is true for a body with fixed properties, and for its branches and items.
	omitsFixedProperties bool

	detail detailLevel
	// isExpanded is true once the children are added, and isPartial if some of them were omitted.
	isExpanded, isPartial, showsLargeKeywords bool
}

type entryRole uint8

const (
	roleProperty entryRole = iota
	roleItems
	roleAdditionalProperties // the values of a map
	roleBranch
)

// maxNesting keeps a schema within the depth limits of recursive parsers.
const maxNesting = 32

// newPruner borrows the buffers of g until finishRoot.
func (g *Generator) newPruner(budget int) *schemaPruner {
	clear(g.oversized)
	root := schemaEntry{level: -1, isAlwaysRequired: true, isExpanded: true}
	return &schemaPruner{Generator: g, remainingBytes: budget, entries: append(g.spareEntries[:0], root)}
}

// addEntry appends e as the last child of parent, with its items if it is an array.
func (sp *schemaPruner) addEntry(parent int, e schemaEntry) {
	p, i := &sp.entries[parent], len(sp.entries)
	e.parent, e.level, e.nesting, e.isAlwaysRequired = parent, p.level, p.nesting+1, p.isAlwaysRequired
	e.isInJSONBody = e.isInJSONBody || p.isInJSONBody
	if e.role == roleProperty || e.role == roleAdditionalProperties {
		e.level, e.isAlwaysRequired = p.level+1, p.isAlwaysRequired && e.isRequired
	}
	e.omitsFixedProperties = e.omitsFixedProperties || p.omitsFixedProperties && (e.role == roleBranch || e.role == roleItems)
	if e.merged.ContentSchema != nil && e.merged.Types.IsOnly(schema.TypeString) && !sp.isResponse && !sp.isContent {
		e.note = joinSentences(e.note, sp.describeContent(e.merged))
	}
	if e.note == "" && !sp.isResponse && !sp.isContent && sp.getEncodedKeywords(e.merged).isBase64 {
		e.note = schema.Base64Note
	}
	if e.description == nil {
		keywords := sp.getEncodedKeywords(e.merged)
		if keywords.description == nil {
			keywords.description = sp.getDescription(e.merged.Description)
		}
		e.description = keywords.description
	}
	if p.lastChild == 0 {
		p.firstChild = i
	} else {
		sp.entries[p.lastChild].next = i
	}
	p.lastChild = i
	sp.entries = append(sp.entries, e)
	sp.remainingBytes -= sp.getMinimalSize(&sp.entries[i])
	if e.merged.Types.IsOnly(schema.TypeArray) {
		items := sp.Set.ResolveItems(e.merged)
		if items.Types.IsOnly(schema.TypeArray) && (e.nesting >= maxNesting || sp.isOnAncestorPath(i, items)) {
			items, sp.entries[i].isPartial = sp.Set.ResolveSchema(sp.Set.Unconstrained), true
		}
		sp.addEntry(i, schemaEntry{merged: items, role: roleItems})
	}
}

// isOnAncestorPath reports whether entry i or one of its ancestors has the schema v.
func (sp *schemaPruner) isOnAncestorPath(i int, v *schema.Merged) bool {
	for ; i != 0; i = sp.entries[i].parent {
		e := &sp.entries[i]
		// A branch may share its properties with its parent.
		if other := e.merged; other == v || (v.HasProperties || v.Union != nil) && other.Object == v.Object && other.Union == v.Union && !other.IsTypeUnion {
			return true
		}
	}
	return false
}

// pruneTopLevel reduces top-level entries, last first, while their minimal size exceeds maxSchemaBytes: first to their types, and
// then strings to their names, because models send a string for an untyped value.
func (sp *schemaPruner) pruneTopLevel() {
	for _, keepsString := range []bool{true, false} {
		for i := len(sp.entries) - 1; i > 0 && sp.remainingBytes < TargetSchemaBytes-maxSchemaBytes; i-- {
			e := &sp.entries[i]
			types := e.merged.Types
			if types.IsOnly(schema.TypeString) && !keepsString {
				types = schema.TypeAny
			}
			sp.remainingBytes += sp.getMinimalSize(e)
			e.merged = &schema.Merged{Types: types, Branches: e.merged.Branches}
			e.note, e.isInJSONBody, e.isPartial = "", false, true
			sp.remainingBytes -= sp.getMinimalSize(e)
		}
	}
}

// expandWithinBudget expands the required entries, then the others.
func (sp *schemaPruner) expandWithinBudget() {
	sp.expandRequired()
	sp.expandByLevel()
}

// expandRequiredEnums adds the long enums of the required top-level entries, since no call can succeed without one of their values.
// Like the entries themselves, they may exceed the budget, by up to maxRequiredEnumBytes.
func (sp *schemaPruner) expandRequiredEnums() {
	availableBytes := min(maxRequiredEnumBytes, sp.remainingBytes+maxSchemaBytes-TargetSchemaBytes)
	sp.visitEntries(func(e *schemaEntry) bool { return e.isAlwaysRequired && e.merged.Enum != nil }, func(i int) {
		e := &sp.entries[i]
		if size := sp.getEncodedKeywords(e.merged).getLargeSize() + 1; size > 1 && size <= availableBytes {
			e.showsLargeKeywords, sp.remainingBytes, availableBytes = true, sp.remainingBytes-size, availableBytes-size
		}
	})
}

func (sp *schemaPruner) expandRequired() {
	sp.visitEntries(func(e *schemaEntry) bool { return e.isAlwaysRequired && e.level == 0 }, func(i int) { sp.raiseDetail(i, detailSummary) })
	sp.visitEntries(func(e *schemaEntry) bool { return e.isAlwaysRequired }, sp.expandEntry)
}

// expandByLevel gives each level summaries, children and full descriptions, in that order, before the next level.
func (sp *schemaPruner) expandByLevel() {
	for level, more := 0, true; more && sp.remainingBytes > 0; level++ {
		atLevel := func(e *schemaEntry) bool { return e.level == level }
		sp.visitEntries(atLevel, func(i int) { sp.raiseDetail(i, detailSummary) })
		sp.visitEntries(atLevel, sp.expandEntry)
		more = sp.visitEntries(atLevel, func(i int) { sp.raiseDetail(i, detailFull) })
	}
}

// visitEntries visits the selected entries, including those that visit adds, and reports whether there were any.
func (sp *schemaPruner) visitEntries(isSelected func(*schemaEntry) bool, visit func(int)) (found bool) {
	for i := 1; i < len(sp.entries); i++ {
		if isSelected(&sp.entries[i]) {
			visit(i)
			found = true
		}
	}
	return found
}

func (sp *schemaPruner) raiseDetail(i int, d detailLevel) {
	if e := &sp.entries[i]; e.detail < d {
		more := getDescriptionSize(e.description.getText(d)) - getDescriptionSize(e.description.getText(e.detail))
		if more == 0 || more <= sp.remainingBytes {
			e.detail, sp.remainingBytes = d, sp.remainingBytes-more
		}
	}
}

// expandEntry adds the large keywords and the children of entry i, if the budget allows.
func (sp *schemaPruner) expandEntry(i int) {
	e := &sp.entries[i]
	if size := sp.getEncodedKeywords(e.merged).getLargeSize(); !sp.isResponse && !e.showsLargeKeywords && size > 0 && size < sp.remainingBytes {
		e.showsLargeKeywords, sp.remainingBytes = true, sp.remainingBytes-size-1
	}
	if e.isExpanded || !sp.hasChildren(e.merged) || e.nesting >= maxNesting || sp.isOnAncestorPath(e.parent, e.merged) {
		return
	}
	if !sp.tryAddChildren(i, false) && sp.showsProperties(e.merged) {
		sp.entries[i].isPartial = sp.tryAddChildren(i, true)
	}
}

func (sp *schemaPruner) showsProperties(v *schema.Merged) bool {
	return v.Types.ContainsAll(schema.TypeObject) && !v.IsTypeUnion
}

func (sp *schemaPruner) showsBranches(v *schema.Merged) bool {
	return len(v.Branches) > 0 && !sp.isResponse && !v.HasOnlyRequiredBranches()
}

func (sp *schemaPruner) hasChildren(v *schema.Merged) bool {
	return sp.showsBranches(v) || sp.showsProperties(v) && (v.Object != nil || v.AdditionalProperties != nil)
}

// A prunerState is the state of a schemaPruner before children are added to entry.
type prunerState struct {
	entry                      schemaEntry
	entryCount, remainingBytes int
}

func (sp *schemaPruner) saveState(i int) prunerState {
	return prunerState{sp.entries[i], len(sp.entries), sp.remainingBytes}
}

// restoreState removes the children that were added to entry i since saveState.
func (sp *schemaPruner) restoreState(i int, state prunerState) {
	sp.entries, sp.remainingBytes = sp.entries[:state.entryCount], state.remainingBytes
	sp.entries[i] = state.entry
	if state.entry.lastChild != 0 {
		sp.entries[state.entry.lastChild].next = 0
	}
}

// tryAddChildren adds the children of entry i, or none of them if they exceed the budget.
func (sp *schemaPruner) tryAddChildren(i int, onlyRequired bool) bool {
	before := sp.saveState(i)
	v := before.entry.merged
	key := expansionKey{v.Object, v.AdditionalProperties, v.Union, v.IsTypeUnion, onlyRequired}
	if sp.oversized[key] {
		return false
	}
	sp.remainingBytes -= len(`,"properties":{},"required":[]`)
	if sp.showsBranches(v) && !onlyRequired {
		sp.addBranches(i)
	} else if sp.showsProperties(v) {
		sp.addProperties(i, onlyRequired)
	}
	if sp.remainingBytes >= 0 && (len(sp.entries) > before.entryCount || !onlyRequired) {
		sp.entries[i].isExpanded = true
		return true
	}
	sp.oversized[key] = true
	sp.restoreState(i, before)
	return false
}

func (sp *schemaPruner) addBranches(i int) {
	v := sp.entries[i].merged
	for _, branch := range v.Branches {
		if sp.remainingBytes < 0 {
			return
		}
		sp.addEntry(i, schemaEntry{merged: sp.Set.CompleteBranch(v, branch), role: roleBranch})
	}
}

func (sp *schemaPruner) addProperties(i int, onlyRequired bool) {
	v := sp.entries[i].merged
	isSettable := func(name string) bool {
		return !sp.entries[i].omitsFixedProperties || !slices.Contains(sp.fixedProperties, name)
	}
	properties := sp.Set.MergeProperties(v)
	fields := properties.Ordered
	if v.Tag != nil && v.Tag.IsMapped && properties.FindProperty(v.Tag.Name) == nil && !v.IsClosed {
		fields = append([]schema.Property{{Name: v.Tag.Name, Schema: sp.Set.Unconstrained}}, fields...)
	}
	for _, f := range fields {
		if sp.remainingBytes < 0 {
			return
		}
		if e, ok := sp.newPropertyEntry(v, f); ok && isSettable(f.Name) && (e.isRequired || !onlyRequired) {
			sp.addEntry(i, e)
		}
	}
	if onlyRequired || sp.isResponse {
		return
	}
	if v.AdditionalProperties != nil && !v.IsClosed {
		sp.addEntry(i, schemaEntry{merged: sp.Set.ResolveSchema(v.AdditionalProperties), role: roleAdditionalProperties})
	}
	if h := sp.Set.GetHierarchy(v); h != nil && sp.remainingBytes >= 0 {
		sp.addSubtypeProperties(i, h, isSettable)
	}
}

// newPropertyEntry returns the entry for the property f of v. ok is false if the property is not shown in this direction.
func (sp *schemaPruner) newPropertyEntry(v *schema.Merged, f schema.Property) (e schemaEntry, ok bool) {
	e = schemaEntry{name: f.Name, merged: sp.Set.ResolveSchema(f.Schema), isRequired: f.IsRequired && !sp.isResponse}
	if f.IsUndeclared && v.AdditionalProperties != nil {
		e.merged = sp.Set.ResolveSchema(v.AdditionalProperties)
	}
	switch {
	case sp.isResponse:
		return e, !e.merged.IsWriteOnly
	case e.merged.IsReadOnly || f.IsUndeclared && sp.Set.IsReadOnlyProperty(v, f.Name):
		return e, false
	case v.Tag != nil && v.Tag.Name == f.Name:
		applyBranchTag(&e, v.Tag)
	case f.IsUndeclared && sp.Set.IsDanglingName(v, f.Name):
		e.isRequired, e.note = false, binding.DanglingNameNote
	}
	if h := sp.Set.GetHierarchy(v); h != nil && h.TagName == f.Name {
		e.isRequired, e.note = true, describeSubtypes(h)
	}
	return e, true
}
