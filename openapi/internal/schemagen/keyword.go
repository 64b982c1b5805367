package schemagen

import (
	"fmt"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// encodedKeywords caches the JSON of the keywords of a plain schema that have no subschemas.
type encodedKeywords struct {
	// small is always included.
	small []byte
	// large is a long enum, pattern or default, included if the budget allows.
	large []byte
	// smallNote and largeNote state in words the keywords that some client rejects.
	smallNote, largeNote string
	// annotations is the part of small that may appear beside anyOf.
	annotations []byte
	// enumSample replaces a long enum that exceeds the budget.
	enumSample []byte
	// isBase64 caches [schema.Merged.IsBase64String].
	isBase64 bool
	// description is set on first use.
	description *plainDescription
}

// largeKeywordBytes is the minimum size of a keyword that is subject to the budget.
const largeKeywordBytes = 120

// maxPortableLength is the largest maxLength that is advertised. llama.cpp compiles it to a repetition, whose count is limited.
const maxPortableLength = 1999

// noteFormats has the sentence for each keyword whose number may be too large to advertise.
var noteFormats = map[string]string{
	"minimum": "At least %s.", "maximum": "At most %s.", "exclusiveMinimum": "Greater than %s.", "exclusiveMaximum": "Less than %s.",
	"minLength": "At least %s characters.", "maxLength": "At most %s characters.", "minItems": "At least %s items.",
	"maxItems": "At most %s items.", "minProperties": "At least %s fields.", "maxProperties": "At most %s fields.",
	"multipleOf": "A multiple of %s.", "default": "Default: %s.",
}

func (g *Generator) getEncodedKeywords(v *schema.Merged) *encodedKeywords {
	if cached, ok := v.Memo.(*encodedKeywords); ok {
		return cached
	}
	ek := &encodedKeywords{}
	v.Memo = ek
	if name := v.Types.GetName(); name != "" {
		ek.addEncoded(jsonenc.AppendString(jsonenc.AppendKey(g.keywordBuffer[:0], "type"), name))
	}
	if v.Enum != nil {
		ek.addEnum(g.getEncodedEnum(v.Enum, v.Types))
	}
	ek.isBase64 = v.IsBase64String()
	for _, k := range v.Keywords {
		// A type union has its constraints in the branches.
		if schema.GetKeywordTypes(k.Name)&v.Types != 0 && (k.Name == "default" || !v.IsTypeUnion) {
			ek.addKeyword(g.keywordBuffer[:0], k, v)
		}
	}
	if v.IsDeprecated {
		ek.addAnnotation([]byte(`"deprecated":true`), v)
	}
	if v.HasOnlyRequiredBranches() {
		ek.addNote(describeRequiredBranches(g.Set, v))
	}
	return ek
}

func (ek *encodedKeywords) addEncoded(encoded []byte) {
	if len(encoded) < largeKeywordBytes {
		ek.small = jsonenc.AppendEncodedProperties(ek.small, encoded)
	} else {
		ek.large = jsonenc.AppendEncodedProperties(ek.large, encoded)
	}
}

func (ek *encodedKeywords) addAnnotation(encoded []byte, v *schema.Merged) {
	if ek.addEncoded(encoded); len(v.Branches) > 0 && len(encoded) < largeKeywordBytes {
		ek.annotations = jsonenc.AppendEncodedProperties(ek.annotations, encoded)
	}
}

func (ek *encodedKeywords) addNote(note string) {
	if len(note) < largeKeywordBytes {
		ek.smallNote = joinSentences(ek.smallNote, note)
	} else {
		ek.largeNote = joinSentences(ek.largeNote, note)
	}
}

func (ek *encodedKeywords) addEnum(e *encodedEnum) {
	if ek.addNote(e.note); len(e.keyword) < largeKeywordBytes {
		ek.addEncoded(e.keyword)
	} else {
		ek.large, ek.enumSample = e.keyword, e.sample
	}
}

// addKeyword adds k as a keyword, or as a note if a client rejects it, or not at all if it contradicts v.
func (ek *encodedKeywords) addKeyword(buffer []byte, k schema.Keyword, v *schema.Merged) {
	text := k.Value.Text()
	switch {
	case k.Name == "examples":
		ek.addEncoded(appendExample(buffer, k.Value, v))
	case k.Name == "default" && (!v.AllowsValue(k.Value) || v.Enum != nil && isEmptyString(k.Value)):
	case ek.isBase64 && isStringConstraint(k.Name):
		// A client that validates arguments would apply the keyword to a data: or file: URL.
		if k.Name != "pattern" && text != "0" && !isTypeRange(text) {
			ek.addNote(fmt.Sprintf(noteFormats[k.Name], k.Value.AppendJSON(nil)))
		}
	case k.Name == "pattern" && !isPortablePattern(text):
		if text != "" && text != ".*" {
			ek.addNote(describePattern(text))
		}
	case containsUnsafeNumber(k.Value), k.Name == "maxLength" && parseMagnitude(text) > maxPortableLength:
		if k.Name == "default" || !isTypeRange(text) {
			ek.addNote(fmt.Sprintf(noteFormats[k.Name], k.Value.AppendJSON(nil)))
		}
	case k.Name == "default":
		ek.addAnnotation(k.Value.AppendJSON(jsonenc.AppendKey(buffer, k.Name)), v)
	default:
		ek.addEncoded(k.Value.AppendJSON(jsonenc.AppendKey(buffer, k.Name)))
	}
}

// getLargeSize returns the encoded size of the keywords and notes that are subject to the budget.
func (ek *encodedKeywords) getLargeSize() int {
	return len(ek.large) + getDescriptionSize(ek.largeNote)
}

// appendExample appends the first example of a string without an enum, if it is short, to show the expected format.
func appendExample(dst []byte, examples *normalize.Node, v *schema.Merged) []byte {
	for example := range examples.Items() {
		text := example.Text()
		if example.Kind() == normalize.String && v.Types.IsOnly(schema.TypeString) && v.Enum == nil && text != "" && len(text) < largeKeywordBytes/2 {
			return jsonenc.AppendStringArray(dst, "examples", []string{text})
		}
		break
	}
	return dst
}
