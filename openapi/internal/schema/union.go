package schema

import (
	"cmp"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// A UnionInfo caches the analysis of one anyOf or oneOf.
type UnionInfo struct {
	// NonNullBranches lists the branches other than null, and targets contains their $ref targets.
	NonNullBranches []*normalize.Node
	targets         map[*normalize.Node]bool
	isNullable      bool
	// resolutions is keyed by the types that the enclosing schema allows.
	resolutions map[TypeSet]unionResolution
	// tags has the tag of each referenced branch of a discriminated union.
	tags map[*Merged]*Tag
}

// A unionResolution is the combined result of the branches of a union.
type unionResolution struct {
	types          TypeSet
	isTypeInferred bool
	// branches is nil if they constrain only the type.
	branches []*Merged
	// joinedEnum is set if all branches are enums without a description.
	joinedEnum *Enum
}

// GetUnionInfo returns the cached analysis of the value of an anyOf or oneOf.
func (set *Set) GetUnionInfo(array *normalize.Node) *UnionInfo {
	if u := set.unions[array]; u != nil {
		return u
	}
	u := &UnionInfo{}
	for branch := range array.Items() {
		target := set.Doc.Resolve(branch)
		if allowsOnlyNull(cmp.Or(target, branch)) {
			u.isNullable = true
			continue
		}
		u.NonNullBranches = append(u.NonNullBranches, branch)
		if target != nil {
			if u.targets == nil {
				u.targets = map[*normalize.Node]bool{}
			}
			u.targets[target] = true
		}
	}
	set.unions[array] = u
	return u
}

func allowsOnlyNull(node *normalize.Node) bool {
	values := node.Get("enum")
	for value := range values.Items() {
		return values.Len() == 1 && value.Kind() == normalize.Null
	}
	return ParseTypeKeyword(node.Get("type")) == TypeNull || node.Get("const").Kind() == normalize.Null
}

// ResolveSchema merges s and resolves its union: Types covers all branches, and Branches lists those to advertise.
func (set *Set) ResolveSchema(s *Conjunction) *Merged {
	return set.ResolveMerged(set.MergeSchema(s))
}

// ResolveMerged is [Set.ResolveSchema] for a schema that is already merged.
func (set *Set) ResolveMerged(merged *Merged) *Merged {
	if merged.resolved != nil {
		return merged.resolved
	}
	v := merged
	if merged.Union != nil {
		v = new(*merged)
		v.resolved = v
		set.resolveUnion(v)
	}
	if len(v.Branches) == 0 && v.Types != TypeAny && v.Types.GetName() == "" && v.Enum == nil {
		v.Branches, v.IsTypeUnion = splitTypes(v), true
	}
	merged.resolved = v
	return v
}

func (set *Set) resolveUnion(v *Merged) {
	u := set.GetUnionInfo(v.Union)
	resolution, ok := u.resolutions[v.Types]
	if !ok {
		if u.resolutions == nil {
			u.resolutions = map[TypeSet]unionResolution{}
		}
		resolution = filterBranchesByType(set.appendLeafBranches(nil, v.Union, map[*Merged]bool{}), v.Types)
		u.resolutions[v.Types] = resolution
	}
	switch {
	case resolution.types == TypeAny && v.impliedType != 0:
		v.Types, v.IsTypeInferred = v.impliedType, true
	case resolution.types != 0 && (v.Types == TypeAny || !resolution.isTypeInferred):
		v.Types, v.IsTypeInferred = resolution.types, resolution.isTypeInferred
	}
	if resolution.joinedEnum != nil {
		v.intersectEnum(resolution.joinedEnum, true)
	} else {
		v.Branches = resolution.branches
	}
}

// filterBranchesByType keeps the leaves that can have one of allowedTypes.
func filterBranchesByType(leaves []*Merged, allowedTypes TypeSet) (resolution unionResolution) {
	for _, leaf := range leaves {
		allowed, isInferred := leaf.Types, leaf.IsTypeInferred
		if allowed == TypeAny && leaf.impliedType != 0 {
			allowed, isInferred = leaf.impliedType, true
		}
		if allowed &= allowedTypes; allowed == 0 {
			continue
		}
		resolution.types, resolution.isTypeInferred = resolution.types|allowed, resolution.isTypeInferred || isInferred
		if allowed != TypeNull {
			resolution.branches = append(resolution.branches, leaf)
		}
	}
	if slices.ContainsFunc(resolution.branches, (*Merged).hasNonTypeKeywords) {
		resolution.joinedEnum = joinEnums(resolution.branches)
	} else {
		resolution.branches = nil
	}
	return resolution
}

// appendLeafBranches appends the branches in array, flattening those that are only unions themselves.
func (set *Set) appendLeafBranches(leaves []*Merged, array *normalize.Node, seen map[*Merged]bool) []*Merged {
	for branch := range array.Items() {
		if IsFalse(branch) {
			continue
		}
		v := set.MergeSchema(set.InternNode(branch))
		if seen[v] {
			continue
		}
		seen[v] = true
		if v.Union != nil && v.Types == TypeAny && v.impliedType == 0 {
			leaves = set.appendLeafBranches(leaves, v.Union, seen)
		} else {
			leaves = append(leaves, v)
		}
	}
	return leaves
}

func (v *Merged) hasNonTypeKeywords() bool {
	return v.Enum != nil || len(v.Keywords) > 0 || v.Description != "" || v.isBinary || v.ContentSchema != nil ||
		v.Object != nil || v.items != nil || v.AdditionalProperties != nil || v.Union != nil
}

// joinEnums returns the union of the enums of branches, or nil if a branch has no enum or has a description.
func joinEnums(branches []*Merged) *Enum {
	var values []*normalize.Node
	for _, branch := range branches {
		if branch.Enum == nil || branch.Description != "" {
			return nil
		}
		values = append(values, branch.Enum.Values...)
	}
	return newEnum(values)
}

// splitTypes converts a type array to a union with one branch for each type.
func splitTypes(v *Merged) []*Merged {
	var branches []*Merged
	for one := range v.Types.IterateTypes() {
		branch := &Merged{
			Types: one, isBinary: v.isBinary, IsEncoded: v.IsEncoded, HasProperties: v.HasProperties,
			contentEncoding: v.contentEncoding, ContentSchema: v.ContentSchema,
			Object: v.Object, items: v.items, AdditionalProperties: v.AdditionalProperties, IsOpen: v.IsOpen, IsClosed: v.IsClosed,
			Keywords: slices.DeleteFunc(slices.Clone(v.Keywords), func(k Keyword) bool { return k.Name == "default" }),
		}
		branch.resolved = branch
		branches = append(branches, branch)
	}
	return branches
}

// ResolveItems returns the schema of the items of the array v. For a tuple it is the union of prefixItems.
func (set *Set) ResolveItems(v *Merged) *Merged {
	tuple := v.GetKeyword("prefixItems")
	if tuple == nil {
		if v.items == nil {
			return set.ResolveSchema(set.Unconstrained)
		}
		return set.ResolveSchema(v.items)
	}
	if v.tupleItems == nil {
		v.tupleItems = &Merged{Types: TypeAny, Union: tuple.Get("prefixItems")}
		if rest := tuple.Get("items"); rest.Kind() == normalize.Object && rest.Len() > 0 {
			// The union cannot include the schema of the remaining items, so allow any item.
			v.tupleItems.Union = nil
		}
	}
	return set.ResolveMerged(v.tupleItems)
}

// HasBranchDependentType reports whether the branches of v have different types.
func (v *Merged) HasBranchDependentType() bool {
	return len(v.Branches) > 0 && v.Types != TypeAny && v.Types.GetName() == ""
}

// UniteSchemas returns a union of a and b for advertising, or a itself if it allows the types of b.
func (set *Set) UniteSchemas(a, b *Conjunction) *Conjunction {
	first, second := set.ResolveSchema(a), set.ResolveSchema(b)
	if first.Types.ContainsAll(second.Types &^ TypeNull) {
		return a
	}
	united := &Merged{Types: first.Types | second.Types, IsTypeUnion: true, Branches: []*Merged{first}}
	if first.IsTypeUnion {
		united.Branches = slices.Clone(first.Branches)
	}
	additions := []*Merged{second}
	if second.IsTypeUnion {
		additions = second.Branches
	}
	for _, branch := range additions {
		if !first.Types.ContainsAll(branch.Types) {
			united.Branches = append(united.Branches, branch)
		}
	}
	united.resolved = united
	return &Conjunction{merged: united}
}

// ListBranchesAndItems returns v and, at any depth, its union branches and array items.
func (set *Set) ListBranchesAndItems(v *Merged) []*Merged {
	parts, seen := []*Merged{v}, map[*Merged]bool{v: true}
	for i := 0; i < len(parts); i++ {
		children := set.appendLeafBranches(nil, parts[i].Union, map[*Merged]bool{})
		if parts[i].Types.ContainsAll(TypeArray) {
			children = append(children, set.ResolveItems(parts[i]))
		}
		for _, child := range children {
			if child = set.ResolveMerged(child); !seen[child] {
				parts, seen[child] = append(parts, child), true
			}
		}
	}
	return parts
}
