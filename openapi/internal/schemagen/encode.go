package schemagen

import (
	"bytes"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

func (sp *schemaPruner) beginRoot() []byte { return append(sp.buffer[:0], `{"type":"object"`...) }

// finishRoot closes the root object and returns the buffers to the generator.
func (sp *schemaPruner) finishRoot(out []byte) []byte {
	out = append(out, '}')
	sp.spareEntries, sp.buffer = sp.entries, out
	return bytes.Clone(out)
}

func getDescriptionSize(text string) int {
	if text == "" {
		return 0
	}
	return len(`,"description":""`) + len(text) + strings.Count(text, "\n") + strings.Count(text, `"`) + strings.Count(text, `\`)
}

// getMinimalSize returns the encoded size of e without its description and children.
func (sp *schemaPruner) getMinimalSize(e *schemaEntry) int {
	keywords := sp.getEncodedKeywords(e.merged)
	size := len(`,"":{}`) + len(e.name) + len(keywords.small) + len(keywords.enumSample) + getDescriptionSize(e.note) + getDescriptionSize(e.getNullNote())
	if !sp.isResponse {
		size += getDescriptionSize(keywords.smallNote)
	}
	if e.role != roleProperty {
		size += len("additionalProperties")
	}
	if e.isRequired {
		size += len(`,""`) + len(e.name)
	}
	if e.merged.HasBranchDependentType() {
		size += len(`,"anyOf":[{"type":"object"},{"type":"array","items":{}}]`)
	}
	return size
}

func (e *schemaEntry) getNullNote() string {
	if e.isInJSONBody && e.role == roleProperty && e.merged.Types != schema.TypeAny && e.merged.Types.ContainsAll(schema.TypeNull) {
		return nullNote
	}
	return ""
}

func (sp *schemaPruner) appendEntry(dst []byte, i int) []byte {
	e := &sp.entries[i]
	if e.lastChild != 0 && sp.entries[e.lastChild].role == roleBranch {
		return sp.appendUnion(dst, e)
	}
	dst = sp.appendKeywords(append(dst, '{'), e)
	dst = appendDescription(dst, e.description.getText(e.detail), e.note, sp.getKeywordNote(e), e.getNullNote())
	if e.isExpanded && e.merged.Object != nil && sp.showsProperties(e.merged) {
		dst = sp.appendProperties(dst, i, nil)
	}
	if !sp.isResponse && (!e.isExpanded || e.isPartial) && e.merged.HasBranchDependentType() {
		dst = appendTypeBranches(dst, e.merged.Types)
	}
	return append(sp.appendSubschemas(dst, i), '}')
}

// appendUnion appends an entry whose branches are expanded. Model APIs reject a type beside anyOf, so each branch is complete.
func (sp *schemaPruner) appendUnion(dst []byte, e *schemaEntry) []byte {
	dst = jsonenc.AppendEncodedProperties(append(dst, '{'), sp.getEncodedKeywords(e.merged).annotations)
	dst = appendDescription(dst, e.description.getText(e.detail), e.note, e.getNullNote())
	dst = append(jsonenc.AppendKey(dst, "anyOf"), '[')
	for c := e.firstChild; c != 0; c = sp.entries[c].next {
		if sp.entries[c].role == roleBranch {
			dst = sp.appendEntry(jsonenc.AppendComma(dst), c)
		}
	}
	return append(dst, "]}"...)
}

func (sp *schemaPruner) getKeywordNote(e *schemaEntry) string {
	keywords := sp.getEncodedKeywords(e.merged)
	switch {
	case sp.isResponse:
		return ""
	case e.showsLargeKeywords:
		return joinSentences(keywords.smallNote, keywords.largeNote)
	}
	return keywords.smallNote
}

func (sp *schemaPruner) appendKeywords(dst []byte, e *schemaEntry) []byte {
	v, keywords := e.merged, sp.getEncodedKeywords(e.merged)
	switch {
	// Clients validate responses, which often violate their schemas. So emit only types, and none for a nullable value.
	case sp.isResponse && (v.IsTypeInferred || v.Types.ContainsAll(schema.TypeNull) || v.Types.GetName() == ""):
		return dst
	case sp.isResponse:
		return jsonenc.AppendString(jsonenc.AppendKey(dst, "type"), v.Types.GetName())
	case e.showsLargeKeywords:
		return jsonenc.AppendEncodedProperties(jsonenc.AppendEncodedProperties(dst, keywords.small), keywords.large)
	}
	return jsonenc.AppendEncodedProperties(jsonenc.AppendEncodedProperties(dst, keywords.small), keywords.enumSample)
}

// appendProperties appends the "properties" and "required" of entry i, including the encoded properties in more.
func (sp *schemaPruner) appendProperties(dst []byte, i int, more []byte) []byte {
	var required []string
	dst = append(jsonenc.AppendKey(dst, "properties"), '{')
	for c := sp.entries[i].firstChild; c != 0; c = sp.entries[c].next {
		if child := &sp.entries[c]; child.role == roleProperty {
			dst = sp.appendEntry(jsonenc.AppendKey(dst, child.name), c)
			if child.isRequired {
				required = append(required, child.name)
			}
		}
	}
	return jsonenc.AppendStringArray(append(jsonenc.AppendEncodedProperties(dst, more), '}'), "required", required)
}

// appendSubschemas appends the items and additionalProperties of entry i.
func (sp *schemaPruner) appendSubschemas(dst []byte, i int) []byte {
	for c := sp.entries[i].firstChild; c != 0; c = sp.entries[c].next {
		switch sp.entries[c].role {
		case roleProperty, roleBranch:
		case roleItems:
			dst = sp.appendEntry(jsonenc.AppendKey(dst, "items"), c)
		case roleAdditionalProperties:
			dst = sp.appendEntry(jsonenc.AppendKey(dst, "additionalProperties"), c)
		}
	}
	return dst
}

// appendTypeBranches appends a type-only replacement for branches that exceed the budget.
func appendTypeBranches(dst []byte, types schema.TypeSet) []byte {
	dst = append(jsonenc.AppendKey(dst, "anyOf"), '[')
	for one := range types.IterateTypes() {
		dst = jsonenc.AppendString(append(jsonenc.AppendComma(dst), `{"type":`...), one.GetName())
		if one == schema.TypeArray {
			dst = append(dst, `,"items":{}`...)
		}
		dst = append(dst, '}')
	}
	return append(dst, ']')
}
