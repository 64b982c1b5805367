package schemagen

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// An encodedEnum is the advertised form of the values of an enum that have certain types.
type encodedEnum struct {
	// keyword is the "enum" keyword, and sample the "examples" that replace it. Either may be nil.
	keyword, sample []byte
	note            string
}

type enumKey struct {
	enum  *schema.Enum
	types schema.TypeSet
}

// getEncodedEnum moves "" to the note, and the whole enum if it has an unsafe number. It caches the result for a long enum.
func (g *Generator) getEncodedEnum(enum *schema.Enum, types schema.TypeSet) *encodedEnum {
	const sampleCount = 3
	key := enumKey{enum, types}
	if cached := g.longEnums[key]; cached != nil {
		return cached
	}
	values, e := enum.Values, &encodedEnum{}
	if types.ContainsAll(schema.TypeString) && slices.ContainsFunc(values, isEmptyString) {
		values, e.note = slices.DeleteFunc(slices.Clone(values), isEmptyString), `May be "".`
	}
	e.keyword = slices.Clip(schema.EncodeValueArray("enum", values, types))
	switch {
	case e.keyword == nil && e.note != "":
		e.note = `Must be "".`
	case e.keyword != nil && slices.ContainsFunc(values, containsUnsafeNumber):
		e.keyword, e.note = nil, joinSentences(fmt.Sprintf("One of %s.", e.keyword[bytes.IndexByte(e.keyword, '['):]), e.note)
	case len(e.keyword) >= largeKeywordBytes:
		if sample := schema.EncodeValueArray("examples", values[:min(sampleCount, len(values))], types); len(sample) < largeKeywordBytes {
			e.sample = sample
		}
	}
	if len(e.keyword)+len(e.note) >= largeKeywordBytes {
		g.longEnums[key] = e
	}
	return e
}

func isEmptyString(value *normalize.Node) bool {
	return value.Kind() == normalize.String && value.Text() == ""
}
