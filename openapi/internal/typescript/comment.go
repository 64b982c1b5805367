package typescript

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A detailLevel selects the content of a comment. Each level includes the previous ones.
type detailLevel uint8

const (
	detailConstraints detailLevel = iota
	detailSummary
	detailFull
)

// maxKeywordBytes limits a default, pattern or example below detailFull. A longer one is omitted, because a prefix would mislead.
const maxKeywordBytes = 100

// impliedFormats add nothing to the TypeScript type.
var impliedFormats = []string{"int32", "int64", "float", "double"}

// formatComment returns the text of the comment of n, on one line.
func (n *typeNode) formatComment(detail detailLevel) string {
	var description string
	if detail > detailConstraints {
		description = plaintext.StripMarkup(n.description, plaintext.MaxDescriptionBytes)
	}
	if detail == detailSummary {
		description = plaintext.ExtractFirstSentence(description)
	}
	var tags []string
	if n.merged != nil {
		tags = n.listTags(detail)
	}
	if n.note != "" {
		description += "\n\n" + n.note
	}
	return collapseWhitespace(joinParagraphs(description) + " " + strings.Join(tags, " "))
}

// listTags returns the constraints and annotations of n as JSDoc tags. For a response only the format is of use.
func (n *typeNode) listTags(detail detailLevel) (tags []string) {
	v := n.merged
	if v.IsDeprecated {
		tags = append(tags, "@deprecated")
	}
	for _, keyword := range v.Keywords {
		name, value := keyword.Name, keyword.Value
		switch {
		case name == "format":
			if !slices.Contains(impliedFormats, value.Text()) {
				tags = append(tags, "@format "+value.Text())
			}
			continue
		case n.isResponse, schema.GetKeywordTypes(name)&v.Types == 0, name == "default" && !n.isUsefulDefault(value):
			continue
		case name == "examples":
			// The example of a date shows the layout that the backend reads.
			if value.Len() == 0 || detail < detailFull && !v.HasDateFormat() {
				continue
			}
			name, value = "example", getFirstItem(value)
		}
		if text := value.AppendJSON(nil); len(text) <= maxKeywordBytes || detail == detailFull && name != "example" {
			tags = append(tags, "@"+name+" "+string(text))
		}
	}
	return tags
}

// isUsefulDefault rejects the zero values that code generators give to required properties, items and objects.
func (n *typeNode) isUsefulDefault(value *normalize.Node) bool {
	isOmittable := !n.isRequired && (n.isProperty || n.parent == nil)
	isEmptyObject := value.Kind() == normalize.Object && value.Len() == 0
	return isOmittable && !isEmptyObject && n.merged.AllowsValue(value)
}

func getFirstItem(array *normalize.Node) *normalize.Node {
	for item := range array.Items() {
		return item
	}
	return nil
}

// joinParagraphs joins the paragraphs of text with a space, and ends each but the last with punctuation.
func joinParagraphs(text string) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs[:len(paragraphs)-1] {
		if paragraph != "" && ascii.IsAlphanumeric(paragraph[len(paragraph)-1]) {
			paragraphs[i] += "."
		}
	}
	return strings.Join(paragraphs, " ")
}

// collapseWhitespace removes every line terminator of TypeScript, U+2028 and U+2029 included, so that text cannot end a line comment.
func collapseWhitespace(text string) string { return strings.Join(strings.Fields(text), " ") }

// formatLineComment returns text as a comment that ends with a newline.
func formatLineComment(text string) string { return "// " + collapseWhitespace(text) + "\n" }

// formatBlockComment returns text as an inline comment.
func formatBlockComment(text string) string {
	return "/* " + strings.ReplaceAll(collapseWhitespace(text), "*/", `*\/`) + " */"
}
