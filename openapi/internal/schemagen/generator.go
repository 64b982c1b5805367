package schemagen

import (
	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A Generator writes JSON Schemas, and reuses its caches and buffers between them. It is not safe for concurrent use.
type Generator struct {
	Set           *schema.Set
	descriptions  map[string]*plainDescription
	oversized     map[expansionKey]bool
	longEnums     map[enumKey]*encodedEnum
	spareEntries  []schemaEntry
	buffer        []byte
	keywordBuffer [largeKeywordBytes]byte
}

// NewGenerator returns a generator for the schemas of doc.
func NewGenerator(doc *normalize.Document) *Generator {
	return &Generator{
		Set: schema.NewSet(doc), descriptions: map[string]*plainDescription{}, oversized: map[expansionKey]bool{},
		longEnums: map[enumKey]*encodedEnum{},
	}
}

// A detailLevel selects how much of a description is included.
type detailLevel uint8

const (
	detailNone detailLevel = iota
	detailSummary
	detailFull
)

// A plainDescription is a description without markup, and its first sentence.
type plainDescription struct{ full, summary string }

func (p *plainDescription) getText(d detailLevel) string {
	return [...]string{"", p.summary, p.full}[d]
}

func (g *Generator) getDescription(description string) *plainDescription {
	p := g.descriptions[description]
	if p == nil {
		p = &plainDescription{full: plaintext.StripMarkup(description, plaintext.MaxDescriptionBytes)}
		p.summary = plaintext.ExtractFirstSentence(p.full)
		g.descriptions[description] = p
	}
	return p
}

// joinSentences joins the non-empty parts, adding a period where one ends without punctuation.
func joinSentences(parts ...string) (text string) {
	for _, part := range parts {
		switch {
		case part == "":
		case text == "":
			text = part
		case ascii.IsAlphanumeric(text[len(text)-1]):
			text += ". " + part
		default:
			text += " " + part
		}
	}
	return text
}

func appendDescription(dst []byte, parts ...string) []byte {
	text := joinSentences(parts...)
	if text == "" {
		return dst
	}
	return jsonenc.AppendString(jsonenc.AppendKey(dst, "description"), text)
}

func appendLocalArguments(dst []byte, arguments []binding.LocalArgument) []byte {
	for _, argument := range arguments {
		dst = append(jsonenc.AppendKey(dst, argument.Name), argument.Schema...)
	}
	return dst
}

// appendContentTypeProperty appends the schema of binding.ContentTypeArgument, if l has several content types. If it has
// more than maxCount, the first maxCount become examples.
func appendContentTypeProperty(dst []byte, l *binding.Layout, maxCount int) []byte {
	if l.ContentTypes == nil {
		return dst
	}
	keyword, values := "enum", l.ContentTypes
	if len(values) > maxCount {
		keyword, values = "examples", values[:maxCount]
	}
	dst = jsonenc.AppendStringArray(append(jsonenc.AppendKey(dst, binding.ContentTypeArgument), `{"type":"string"`...), keyword, values)
	return append(appendDescription(dst, l.DescribeContentTypes()), '}')
}
