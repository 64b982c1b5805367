package syntax

import (
	"iter"
	"net/url"
	"slices"
	"strings"
)

// sourceIndex is built on demand, for references that use $id, $anchor or embedded definitions.
type sourceIndex struct {
	parents []uint32              // the parent container of each token
	anchors map[anchorName]uint32 // the first object with each $anchor
	ids     map[string]uint32     // the object of each absolute $id or $self
	bases   map[uint32]*url.URL   // the inverse of ids
}

// anchorName is an $anchor within an $id, or within anyID.
type anchorName struct{ id, name string }

const anyID = "#" // no $id has a fragment

func (s *Source) getIndex() *sourceIndex {
	s.indexOnce.Do(func() {
		s.index = sourceIndex{
			parents: make([]uint32, len(s.tape)), anchors: map[anchorName]uint32{}, ids: map[string]uint32{}, bases: map[uint32]*url.URL{},
		}
		for tokenIndex := range uint32(len(s.tape)) {
			for child, end := tokenIndex+1, s.skipValue(tokenIndex); child < end; child = s.skipValue(child) {
				s.index.parents[child] = tokenIndex
			}
			if s.tape[tokenIndex].getKind() == tokenObject {
				s.indexIdentifiers(tokenIndex)
			}
		}
	})
	return &s.index
}

func (s *Source) indexIdentifiers(object uint32) {
	var anchors []string
	for tokenIndex, end := object+1, s.skipValue(object); tokenIndex < end; tokenIndex = s.skipValue(tokenIndex + 1) {
		key := s.decodeToken(tokenIndex)
		if !slices.Contains([]string{"$id", "$self", "$anchor", "$dynamicAnchor"}, key) {
			continue
		}
		name := s.GetValue("", tokenIndex+1)
		if name.Kind != String {
			continue
		}
		if text, isFragment := strings.CutPrefix(name.Scalar, "#"); isFragment || key == "$anchor" || key == "$dynamicAnchor" {
			anchors = append(anchors, text)
		} else if id, err := url.Parse(strings.TrimSuffix(text, "#")); err == nil {
			id = s.index.getBaseURI(object).ResolveReference(id)
			s.index.ids[id.String()], s.index.bases[object] = object, id
		}
	}
	for _, name := range anchors {
		for _, key := range []anchorName{{s.index.getBaseURI(object).String(), name}, {anyID, name}} {
			if _, taken := s.index.anchors[key]; !taken {
				s.index.anchors[key] = object
			}
		}
	}
}

// getBaseURI returns the nearest enclosing $id of a token, or an empty URL.
func (x *sourceIndex) getBaseURI(tokenIndex uint32) *url.URL {
	for ; x.bases[tokenIndex] == nil; tokenIndex = x.parents[tokenIndex] {
		if tokenIndex == 0 {
			return &url.URL{}
		}
	}
	return x.bases[tokenIndex]
}

// FindAnchor returns the object with the anchor name, preferring one with the same base URI as the token at refIndex.
// It returns a missing value if there is none.
func (s *Source) FindAnchor(name string, refIndex uint32) Value {
	for _, id := range []string{s.getIndex().getBaseURI(refIndex).String(), anyID} {
		if tokenIndex, ok := s.getIndex().anchors[anchorName{id, name}]; ok {
			return s.GetValue(name, tokenIndex)
		}
	}
	return s.GetValue("", 0).GetProperty(name) // a JSON Pointer without its leading slash
}

// IterateAncestors yields the containers that enclose a token, innermost first.
func (s *Source) IterateAncestors(tokenIndex uint32) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for tokenIndex != 0 {
			if tokenIndex = s.getIndex().parents[tokenIndex]; !yield(s.GetValue("", tokenIndex)) {
				return
			}
		}
	}
}

// FindID returns the token index of the object whose $id or $self is uri, resolved against the
// base URI of ref.
func (s *Source) FindID(uri *url.URL, ref Value) (uint32, bool) {
	tokenIndex, ok := s.getIndex().ids[ref.Source.getIndex().getBaseURI(ref.TokenIndex).ResolveReference(uri).String()]
	return tokenIndex, ok
}
