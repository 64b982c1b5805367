package syntax

import (
	"slices"
	"strings"
)

// MayContainKey reports false only if the container v has no property name at any depth.
func MayContainKey(v Value, name string) bool {
	if v.Rebuilt != nil {
		return true
	}
	for tokenIndex, end := v.TokenIndex, v.Source.skipValue(v.TokenIndex); tokenIndex < end; tokenIndex++ {
		if v.Source.tape[tokenIndex].getKind() == tokenAlias || v.Source.isStringToken(tokenIndex) && strings.Trim(v.Source.getRawToken(tokenIndex), `"`) == name {
			return true
		}
	}
	return false
}

// FilterRefs returns the sorted token indexes of the $ref strings for which isSelected returns true,
// and of the YAML aliases whose anchors contain one.
func (s *Source) FilterRefs(isSelected func(ref string) bool) []uint32 {
	var selected []uint32
	for _, tokenIndex := range s.Refs {
		t := s.tape[tokenIndex]
		if t.getKind() == tokenAlias && s.ContainsAnyToken(t.offset, selected) {
			selected = append(selected, tokenIndex)
		} else if ref := s.GetValue("", tokenIndex); ref.Kind == String && isSelected(ref.Scalar) {
			selected = append(selected, tokenIndex)
		}
	}
	return selected
}

// ContainsAnyToken reports whether the value at tokenIndex contains one of sortedIndexes.
func (s *Source) ContainsAnyToken(tokenIndex uint32, sortedIndexes []uint32) bool {
	i, _ := slices.BinarySearch(sortedIndexes, tokenIndex)
	return i < len(sortedIndexes) && sortedIndexes[i] < s.skipValue(tokenIndex)
}
