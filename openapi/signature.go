package openapi

import (
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/typescript"
)

// An UnknownPathError reports a segment of a signature's path that names no property. Its field Parent is the longest valid
// prefix of the path, Name is the segment that follows, and Candidates lists the properties of Parent, sorted.
type UnknownPathError = typescript.UnknownPathError

// FormatSignature returns a TypeScript declaration of the arguments and the response, of at most maxBytes if that is 1,000 or more.
// Required arguments come first, and parts that do not fit are elided. A path other than "", such as "spec.template" or
// "response.items", selects one part; the suffix "[N:]" skips its first N properties or values. The error for a name that the
// schema lacks is an [*UnknownPathError].
func (o *Operation) FormatSignature(path string, maxBytes int) (string, error) {
	g := o.api.acquireGenerator()
	defer o.api.releaseGenerator(g)
	input := typescript.Operation{Name: o.Name, IsRead: o.GetEffect().IsRead(), Layout: o.buildLayout(g.Set), Responses: o.listResponseMedia(g.Set)}
	input.Description, input.Route = o.splitDescription()
	return typescript.FormatSignature(g.Set, input, path, maxBytes)
}

// listResponseMedia returns the preferred media type of each success response that has a body.
func (o *Operation) listResponseMedia(set *schema.Set) (responses []binding.Media) {
	for content := range o.iterateSuccessContent() {
		if media, ok := binding.ChooseMedia(set, content); ok {
			responses = append(responses, media)
		}
	}
	return responses
}
