package openapi

import (
	"iter"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// OutputSchema returns a plain schema of the response, or nil unless every success response is the same JSON object. It has
// properties, types and descriptions, but no constraints that an actual response could violate.
func (o *Operation) OutputSchema() []byte {
	g := o.api.acquireGenerator()
	defer o.api.releaseGenerator(g)
	var response *schema.Merged
	for content := range o.iterateSuccessContent() {
		m, ok := binding.ChooseMedia(g.Set, content)
		if !ok || m.Kind != mediatype.KindJSON {
			return nil
		}
		v := g.Set.ResolveSchema(m.Schema)
		if !v.Types.IsOnly(schema.TypeObject) || response != nil && v.Object != response.Object {
			return nil
		}
		response = v
	}
	if response == nil {
		return nil
	}
	return g.GenerateOutputSchema(response)
}

// DeclaresOnlyJSON reports whether the success responses declare at least one media type, and all of them are JSON.
func (o *Operation) DeclaresOnlyJSON() bool {
	declared := false
	for content := range o.iterateSuccessContent() {
		for contentType := range content.Members() {
			if !mediatype.IsJSON(contentType) {
				return false
			}
			declared = true
		}
	}
	return declared
}

// iterateSuccessContent yields the content map of each 2xx response, or else of the default one.
func (o *Operation) iterateSuccessContent() iter.Seq[*normalize.Node] {
	return func(yield func(*normalize.Node) bool) {
		responses, found := o.node.Get("responses"), false
		for status, response := range responses.Members() {
			if strings.HasPrefix(status, "2") {
				if found = true; !yield(o.api.doc.Follow(response).Get("content")) {
					return
				}
			}
		}
		if fallback := responses.Get("default"); !found && schema.IsPresent(fallback) {
			yield(o.api.doc.Follow(fallback).Get("content"))
		}
	}
}

// buildAcceptHeader returns a JSON type if a success response declares one, and otherwise all declared types.
func (o *Operation) buildAcceptHeader() string {
	var types []string
	for content := range o.iterateSuccessContent() {
		for contentType := range content.Members() {
			major, minor, _ := strings.Cut(mediatype.StripParameters(contentType), "/")
			if ascii.IsToken(major) && ascii.IsToken(minor) && ascii.IsHeaderValue(contentType) && !slices.Contains(types, contentType) {
				types = append(types, contentType)
			}
		}
	}
	if slices.Contains(types, mediatype.JSON) {
		return mediatype.JSON
	}
	for _, contentType := range types {
		if mediatype.IsJSON(contentType) && !strings.Contains(contentType, "*") {
			return contentType
		}
	}
	return strings.Join(types, ", ")
}
