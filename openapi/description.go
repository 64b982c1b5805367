package openapi

import (
	"cmp"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/typescript"
)

const paragraphGap = "\n\n"

// Description returns the tool description: plain text of under 2,000 characters that ends with the method and path.
func (o *Operation) Description() string {
	o.descriptionOnce.Do(func() {
		route := plaintext.TruncateText(o.Method+" "+o.Path, plaintext.MaxDescriptionBytes/4)
		if o.Deprecated {
			route += " (deprecated)"
		}
		summary := o.Summary
		if o.getOverride("description") != "" {
			summary = ""
		}
		o.description = route
		if text := plaintext.JoinParagraphs(plaintext.MaxDescriptionBytes-len(paragraphGap)-len(route), summary, o.Details()); text != "" {
			o.description = text + paragraphGap + route
		}
	})
	return o.description
}

// Details returns the description as written in the spec, including markup.
func (o *Operation) Details() string {
	return cmp.Or(o.getOverride("description"), o.node.Get("description").Text(), o.item.Get("description").Text())
}

// ToolDescription returns [Operation.Description] with a line before the route that names the top level of the first
// JSON response, if the spec declares one. It has under 2,000 characters, and is not cached.
func (o *Operation) ToolDescription() string {
	g := o.api.acquireGenerator()
	defer o.api.releaseGenerator(g)
	for _, media := range o.listResponseMedia(g.Set) {
		if shape := typescript.FormatShape(g.Set, media); shape != "" {
			text, route := o.splitDescription()
			footer := "Returns " + shape + "\n" + route
			if text == "" {
				return footer
			}
			return plaintext.TruncateText(text, plaintext.MaxDescriptionBytes-len(paragraphGap)-len(footer)) + paragraphGap + footer
		}
	}
	return o.Description()
}

// splitDescription separates the route, which is the last paragraph of the description, from the text before it.
func (o *Operation) splitDescription() (text, route string) {
	description := o.Description()
	if index := strings.LastIndex(description, paragraphGap+o.Method+" "); index >= 0 {
		return description[:index], description[index+len(paragraphGap):]
	}
	return "", description
}
