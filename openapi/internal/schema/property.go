package schema

import "slices"

// A Property is a property of an object.
type Property struct {
	Name       string
	Schema     *Conjunction
	IsRequired bool
	// IsUndeclared marks a name that is in "required" but not in "properties".
	IsUndeclared bool
}

// maxLinearProperties is the largest PropertySet without an index.
const maxLinearProperties = 32

// A PropertySet contains the properties of an object in document order.
type PropertySet struct {
	Ordered []Property
	// index is nil while a linear search of Ordered is fast.
	index map[string]int
}

// MergeProperties merges the "properties" and "required" keywords of all subschemas of v.
func (set *Set) MergeProperties(v *Merged) *PropertySet {
	source := v.Object
	if source == nil {
		source = set.Unconstrained
	}
	if source.properties != nil {
		return source.properties
	}
	nodes := source.ListNodes()
	size := source.Node.Get("properties").Len()
	fields := &PropertySet{Ordered: make([]Property, 0, size)}
	for _, node := range nodes {
		for name, property := range node.Get("properties").Members() {
			f := fields.ensureProperty(name)
			f.Schema = set.addConjunct(f.Schema, property)
		}
	}
	for _, node := range nodes {
		for name := range node.Get("required").Items() {
			f := fields.ensureProperty(name.Text())
			f.IsRequired = true
			if f.Schema == nil {
				f.Schema, f.IsUndeclared = set.Unconstrained, true
			}
		}
	}
	source.properties = fields
	return fields
}

// CollectDeclaredProperties returns the properties of v and, by name only, those of its branches at any depth or its
// subtypes.
func (set *Set) CollectDeclaredProperties(v *Merged) *PropertySet {
	hierarchy := set.GetHierarchy(v)
	if v.Union == nil && hierarchy == nil {
		return set.MergeProperties(v)
	}
	if v.declaredProperties == nil {
		v.declaredProperties = &PropertySet{}
		seen := map[*Merged]bool{}
		for pending := []*Merged{v}; len(pending) > 0; pending = pending[1:] {
			for _, f := range set.MergeProperties(pending[0]).Ordered {
				v.declaredProperties.addName(f.Name, f.IsUndeclared)
			}
			pending = set.appendLeafBranches(pending, pending[0].Union, seen)
		}
		if hierarchy != nil {
			for _, p := range hierarchy.Properties {
				v.declaredProperties.addName(p.Name, false)
			}
		}
	}
	return v.declaredProperties
}

// FindProperty returns the named property, or nil.
func (s *PropertySet) FindProperty(name string) *Property {
	i, found := s.index[name]
	if s.index == nil {
		i = slices.IndexFunc(s.Ordered, func(p Property) bool { return p.Name == name })
		found = i >= 0
	}
	if !found {
		return nil
	}
	return &s.Ordered[i]
}

// addName adds a property without a schema. It is undeclared only if it is so in every call.
func (s *PropertySet) addName(name string, isUndeclared bool) {
	previous := s.FindProperty(name)
	isUndeclared = isUndeclared && (previous == nil || previous.IsUndeclared)
	s.ensureProperty(name).IsUndeclared = isUndeclared
}

func (s *PropertySet) ensureProperty(name string) *Property {
	if p := s.FindProperty(name); p != nil {
		return p
	}
	if s.Ordered = append(s.Ordered, Property{Name: name}); len(s.Ordered) > maxLinearProperties {
		if s.index == nil {
			s.index = make(map[string]int, cap(s.Ordered))
		}
		for i := len(s.index); i < len(s.Ordered); i++ {
			s.index[s.Ordered[i].Name] = i
		}
	}
	return &s.Ordered[len(s.Ordered)-1]
}

// IsReadOnlyProperty reports whether the named property of v is readOnly. An undeclared one is if every branch declares it so.
func (set *Set) IsReadOnlyProperty(v *Merged, name string) bool {
	f := set.MergeProperties(v).FindProperty(name)
	if f == nil || !f.IsUndeclared {
		return f != nil && set.MergeSchema(f.Schema).IsReadOnly
	}
	branches := set.ResolveMerged(v).Branches
	return len(branches) > 0 && !slices.ContainsFunc(branches, func(branch *Merged) bool {
		f := set.MergeProperties(branch).FindProperty(name)
		return f == nil || !set.MergeSchema(f.Schema).IsReadOnly
	})
}
