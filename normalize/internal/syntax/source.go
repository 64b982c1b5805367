package syntax

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Source is one parsed file: a flat tape of tokens that index into Data. Neither contains a pointer, so the garbage
// collector never scans them, and values are created only on access.
type Source struct {
	Normalizer ChildNormalizer
	Name       string   // for messages: a path, or a URL without userinfo and query
	BaseURL    *url.URL // for resolving relative references; nil for a spec in memory

	SizeBytes int // with YAML aliases expanded
	// ExpansionBytes is what expanding the YAML aliases adds, including indentation.
	ExpansionBytes int64
	IsOverlay      bool // its references are resolved against the spec
	// HasMoreDocuments is set for a YAML file in which further documents follow the parsed one.
	HasMoreDocuments bool

	Data  string   // JSON: the file content. YAML: the decoded scalars.
	tape  []token  // in document order; a property is its key, then its value
	lines []uint32 // YAML only: the line of each token
	Refs  []uint32 // sorted token indexes of $ref values and YAML aliases

	newlinesOnce   sync.Once
	newlineOffsets []uint32 // JSON only
	indexOnce      sync.Once
	index          sourceIndex

	// ParameterCache maps the JSON encoding of a parameter to its normalized children.
	ParameterCache sync.Map
	// AliasCache maps a container that aliases may repeat to its normalized children.
	AliasCache sync.Map
	// InvalidUTF8Line is the first line on which invalid UTF-8 was replaced, or 0.
	InvalidUTF8Line int
}

// isRefKey reports whether the value of the property name is a reference.
func isRefKey(name string) bool { return name == "$ref" || name == "$dynamicRef" }

// skipValue returns the index of the first token after the value at tokenIndex.
func (s *Source) skipValue(tokenIndex uint32) uint32 {
	if t := s.tape[tokenIndex]; t.getKind() >= tokenArray {
		return tokenIndex + 1 + t.getSize()
	}
	return tokenIndex + 1
}

func (s *Source) isStringToken(tokenIndex uint32) bool {
	kind := s.tape[tokenIndex].getKind()
	return kind == tokenString || kind == tokenQuoted
}

func (s *Source) getRawToken(tokenIndex uint32) string {
	t := s.tape[tokenIndex]
	return s.Data[t.offset : t.offset+t.getSize()]
}

// decodeToken returns the unescaped content of a scalar token.
func (s *Source) decodeToken(tokenIndex uint32) string {
	raw := s.getRawToken(tokenIndex)
	if s.tape[tokenIndex].getKind() != tokenQuoted {
		return raw
	}
	if strings.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	// The only possible error is an unpaired surrogate, which becomes U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	return unsafeString(text)
}

// GetValue returns the value at tokenIndex with the given key. Index 0 is the root.
func (s *Source) GetValue(key string, tokenIndex uint32) Value {
	v := Value{Key: key, Source: s, TokenIndex: tokenIndex}
	switch t := s.tape[tokenIndex]; t.getKind() {
	case tokenAlias:
		return s.GetValue(key, t.offset)
	case tokenObject:
		v.Kind = Object
	case tokenArray:
		v.Kind = Array
	case tokenNull:
		v.Kind, v.Scalar = Null, "null"
	case tokenBool:
		v.Kind, v.Scalar = Bool, s.getRawToken(tokenIndex)
	case tokenNumber:
		v.Kind, v.Scalar = Number, s.getRawToken(tokenIndex)
	case tokenYAMLLiteral:
		v.Kind, v.Scalar = parsePlainScalar(s.getRawToken(tokenIndex))
	default:
		v.Kind, v.Scalar = String, s.decodeToken(tokenIndex)
	}
	return v
}

func (s *Source) countChildren(container uint32) int {
	n := 0
	for tokenIndex, end := container+1, s.skipValue(container); tokenIndex < end; tokenIndex = s.skipValue(tokenIndex) {
		n++
	}
	return n
}

func (s *Source) listItems(array uint32, buffer ValueList) ValueList {
	items := slices.Grow(buffer[:0], s.countChildren(array))
	for tokenIndex, end := array+1, s.skipValue(array); tokenIndex < end; tokenIndex = s.skipValue(tokenIndex) {
		items = append(items, s.GetValue("", tokenIndex))
	}
	return items
}

func (s *Source) listProperties(object uint32, buffer ValueList) (properties, duplicates ValueList) {
	properties = slices.Grow(buffer[:0], s.countChildren(object)/2)
	var merged ValueList
	for tokenIndex, end := object+1, s.skipValue(object); tokenIndex < end; tokenIndex = s.skipValue(tokenIndex + 1) {
		if s.tape[tokenIndex].getKind() == tokenMerge {
			merged = merged.MergeDefaults(listMergedProperties(s.GetValue("", tokenIndex+1)))
		} else {
			properties = append(properties, s.GetValue(s.decodeToken(tokenIndex), tokenIndex+1))
		}
	}
	properties, duplicates = properties.DeduplicateKeys()
	if merged != nil {
		properties, _ = append(merged, properties...).DeduplicateKeys()
	}
	return properties, duplicates
}

// listMergedProperties returns the properties of a YAML merge key (<<). Earlier mappings take precedence.
func listMergedProperties(from Value) ValueList {
	properties := from.ListProperties()
	for _, item := range from.ListItems() {
		properties = properties.MergeDefaults(item.ListProperties())
	}
	return properties
}

func (s *Source) getProperty(object uint32, key string) Value {
	var found uint32
	for tokenIndex, end := object+1, s.skipValue(object); tokenIndex < end; tokenIndex = s.skipValue(tokenIndex + 1) {
		if s.tape[tokenIndex].getKind() == tokenMerge {
			properties, _ := s.listProperties(object, nil)
			return properties.GetProperty(key)
		}
		if s.decodeToken(tokenIndex) == key {
			found = tokenIndex + 1
		}
	}
	if found == 0 {
		return Value{}
	}
	return s.GetValue(key, found)
}

// GetSelfContainedJSON returns the JSON of a container up to its last scalar. It returns "" for YAML, and for a
// container with a reference, whose target may depend on its position.
func (s *Source) GetSelfContainedJSON(tokenIndex uint32) string {
	if s.lines != nil || s.ContainsAnyToken(tokenIndex, s.Refs) {
		return ""
	}
	last := s.tape[s.skipValue(tokenIndex)-1]
	return s.Data[s.tape[tokenIndex].offset : last.offset+max(last.getSize(), 1)]
}

// GetLineNumber returns the 1-based line number of a token.
func (s *Source) GetLineNumber(tokenIndex uint32) int {
	if s.lines != nil {
		return int(s.lines[tokenIndex])
	}
	s.newlinesOnce.Do(func() {
		offset := 0
		for line := range strings.Lines(s.Data) {
			offset += len(line)
			s.newlineOffsets = append(s.newlineOffsets, uint32(offset-1))
		}
	})
	before, _ := slices.BinarySearch(s.newlineOffsets, s.tape[tokenIndex].offset)
	return before + 1
}

// ChildNormalizer applies the OpenAPI repair rules, which this package does not contain.
type ChildNormalizer interface {
	// NormalizeChildren returns the repaired children of the container v, in buffer if they fit. No child refers to the
	// returned slice.
	NormalizeChildren(v Value, buffer ValueList) ValueList
}
