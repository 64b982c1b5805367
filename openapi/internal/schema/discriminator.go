package schema

import (
	"cmp"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// A Tag is the discriminator property of an object, with the values that select that object.
type Tag struct {
	Name   string
	Values []string
	// IsMapped is true if the values come from a mapping, and false if they are schema names.
	IsMapped bool
}

// A Subtype is a schema that the discriminator of a base type can select.
type Subtype struct {
	Tag Tag
	// Properties lists the writable properties that the base type lacks.
	Properties []Property
}

// A SubtypeProperty is a property that one or more subtypes add.
type SubtypeProperty struct {
	Name string
	// Schema allows the types of every declaration.
	Schema    *Conjunction
	TagValues []string
}

// A Hierarchy contains the subtypes of a base type: an object with a discriminator but without a union.
type Hierarchy struct {
	TagName    string
	Subtypes   []Subtype
	Properties []SubtypeProperty
	members    map[*normalize.Node]bool
}

// A component is an entry of components.schemas.
type component struct {
	name string
	node *normalize.Node
}

// GetHierarchy returns the subtypes of v, or nil if v is not a base type that has some.
func (set *Set) GetHierarchy(v *Merged) *Hierarchy {
	base := v.discriminatorOwner
	if base == nil || v.Union != nil || IsPresent(base.Get("oneOf")) || IsPresent(base.Get("anyOf")) {
		return nil
	}
	merged := set.MergeSchema(set.InternNode(base))
	if merged.Object != v.Object {
		return nil
	}
	h := set.hierarchies[base]
	if h == nil {
		h = set.buildHierarchy(base, merged)
		set.hierarchies[base] = h
	}
	isSubtype := slices.ContainsFunc(v.allSubschemas.ListNodes(), func(node *normalize.Node) bool { return node != base && h.members[node] })
	if isSubtype || h.Subtypes == nil {
		return nil
	}
	return h
}

func (set *Set) buildHierarchy(base *normalize.Node, merged *Merged) *Hierarchy {
	discriminator := base.Get("discriminator")
	h := &Hierarchy{TagName: discriminator.Get("propertyName").Text(), members: map[*normalize.Node]bool{}}
	valuesByName, indexByName := groupMappedValues(discriminator), map[string]int{}
	for _, c := range set.listSubtypeComponents(base) {
		h.members[c.node] = true
		subtype := Subtype{Tag: newTag(h.TagName, c, valuesByName)}
		for _, f := range set.MergeProperties(set.MergeSchema(set.InternNode(c.node))).Ordered {
			if f.IsUndeclared || f.Name == h.TagName || set.MergeProperties(merged).FindProperty(f.Name) != nil || set.MergeSchema(f.Schema).IsReadOnly {
				continue
			}
			subtype.Properties = append(subtype.Properties, f)
			index, found := indexByName[f.Name]
			if !found {
				index, indexByName[f.Name] = len(h.Properties), len(h.Properties)
				h.Properties = append(h.Properties, SubtypeProperty{Name: f.Name, Schema: f.Schema})
			}
			p := &h.Properties[index]
			p.Schema, p.TagValues = set.widenSchema(p.Schema, f.Schema), append(p.TagValues, subtype.Tag.Values...)
		}
		h.Subtypes = append(h.Subtypes, subtype)
	}
	return h
}

// widenSchema returns a if both schemas are the same, and otherwise a schema that has only their types.
func (set *Set) widenSchema(a, b *Conjunction) *Conjunction {
	first, second := set.ResolveSchema(a), set.ResolveSchema(b)
	if first == second {
		return a
	}
	return NewTypeSchema(first.Types | second.Types)
}

// listSubtypeComponents returns the targets of the mapping of base, then the schemas that inherit from base at any depth.
func (set *Set) listSubtypeComponents(base *normalize.Node) (components []component) {
	schemas, seen := set.Doc.Root().Get("components").Get("schemas"), map[*normalize.Node]bool{}
	add := func(c component) {
		if c.node != nil && !seen[c.node] {
			components, seen[c.node] = append(components, c), true
		}
	}
	for _, target := range base.Get("discriminator").Get("mapping").Members() {
		name := GetLastSegment(target.Text())
		add(component{name, schemas.Get(name)})
	}
	for parent, index := base, 0; ; parent, index = components[index].node, index+1 {
		for _, child := range set.listChildComponents(parent) {
			add(child)
		}
		if index == len(components) {
			return components
		}
	}
}

// listChildComponents returns the schemas whose allOf references parent. The first call reads every named schema.
func (set *Set) listChildComponents(parent *normalize.Node) []component {
	if set.childrenByParent == nil {
		set.childrenByParent = map[*normalize.Node][]component{}
		for name, node := range set.Doc.Root().Get("components").Get("schemas").Members() {
			for part := range node.Get("allOf").Items() {
				if target := set.Doc.Resolve(part); target != nil {
					set.childrenByParent[target] = append(set.childrenByParent[target], component{name, node})
				}
			}
		}
	}
	return set.childrenByParent[parent]
}

// groupMappedValues returns the values of a discriminator's mapping by the name of their target.
func groupMappedValues(discriminator *normalize.Node) map[string][]string {
	valuesByName := map[string][]string{}
	for value, target := range discriminator.Get("mapping").Members() {
		name := GetLastSegment(target.Text())
		valuesByName[name] = append(valuesByName[name], value)
	}
	return valuesByName
}

// newTag returns the tag of c. Swagger 2.0 has no mapping, so its generators use extensions to override the schema name.
func newTag(tagName string, c component, valuesByName map[string][]string) Tag {
	if values := valuesByName[c.name]; values != nil {
		return Tag{Name: tagName, Values: values, IsMapped: true}
	}
	value := cmp.Or(c.node.Get("x-ms-discriminator-value").Text(), c.node.Get("x-discriminator-value").Text(), c.name)
	return Tag{Name: tagName, Values: []string{value}}
}

// FindBranchTag returns the tag of a branch of v, or nil if the union has no discriminator. An inline branch has no values.
func (set *Set) FindBranchTag(v, branch *Merged) *Tag {
	owner := v.discriminatorOwner
	discriminator := owner.Get("discriminator")
	tagName := discriminator.Get("propertyName").Text()
	if tagName == "" || !branch.Types.ContainsAll(TypeObject) || v.Union != owner.Get("oneOf") && v.Union != owner.Get("anyOf") {
		return nil
	}
	u := set.GetUnionInfo(v.Union)
	if u.tags == nil {
		u.tags = map[*Merged]*Tag{}
		valuesByName := groupMappedValues(discriminator)
		for _, node := range u.NonNullBranches {
			if target := set.Doc.Resolve(node); target != nil {
				c := component{GetLastSegment(node.Get("$ref").Text()), target}
				u.tags[set.MergeSchema(set.InternNode(node))] = new(newTag(tagName, c, valuesByName))
			}
		}
	}
	return cmp.Or(u.tags[branch], &Tag{Name: tagName})
}
