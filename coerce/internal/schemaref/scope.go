package schemaref

import (
	"cmp"
	"maps"
)

// A DynamicScope binds each dynamic anchor to its outermost definition on the path to a schema.
type DynamicScope struct {
	anchors map[string]Location
	next    map[*Resource]*DynamicScope
}

// EnterResource returns the scope inside r.
func (s *DynamicScope) EnterResource(r *Resource) *DynamicScope {
	for anchor := range r.dynamicAnchors {
		if s.anchors[anchor].Schema != nil {
			continue
		}
		if s.next == nil {
			s.next = map[*Resource]*DynamicScope{}
		}
		if s.next[r] == nil {
			s.next[r] = &DynamicScope{anchors: map[string]Location{}}
			for name, schema := range r.dynamicAnchors {
				s.next[r].anchors[name] = Location{r, schema}
			}
			maps.Copy(s.next[r].anchors, s.anchors)
		}
		return s.next[r]
	}
	return s
}

// ResolveDynamicRef returns the target in s of the $dynamicRef ref, whose static target is loc.
func (s *DynamicScope) ResolveDynamicRef(loc Location, ref string) Location {
	if _, anchor := loc.SplitRef(ref); loc.dynamicAnchors[anchor] != nil {
		return cmp.Or(s.anchors[anchor], loc)
	}
	return loc
}
