package binding

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/naming"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// ContentTypeArgument is the name of the argument that selects the media type of the body.
const ContentTypeArgument = "_content_type"

// patchSemantics describes each patch format to a model.
var patchSemantics = map[string]string{
	mediatype.StrategicMergePatch: "merges objects, and list items by their key",
	mediatype.MergePatch:          "merges objects, but replaces each list whole",
	mediatype.JSONPatch:           `"body" is a list of {op, path, value}`,
	mediatype.ApplyPatch:          `"body" is the complete configuration to apply`,
}

// DescribeContentTypes returns the description of ContentTypeArgument, for a layout that has ContentTypes.
func (l *Layout) DescribeContentTypes() string {
	sentences := []string{"Media type of the body. Default: " + l.ContentTypes[0] + "."}
	for _, contentType := range l.ContentTypes {
		if semantics := patchSemantics[contentType]; semantics != "" {
			sentences = append(sentences, schema.GetLastSegment(contentType)+": "+semantics+".")
		}
	}
	if l.uploadFields != nil {
		sentences = append(sentences, "A call with a file in "+strings.Join(l.uploadFields, " or ")+" uses "+mediatype.FormData+".")
	}
	return strings.Join(sentences, " ")
}

// getJSONPatchSchema returns the schema of an RFC 6902 document.
var getJSONPatchSchema = sync.OnceValue(func() *normalize.Node {
	const document = `{"openapi":"3.1.0","info":{"title":"JSON Patch","version":"1"},"paths":{},"components":{"schemas":{"Patch":
{"type":"array","items":{"type":"object","required":["op","path"],"properties":{
"op":{"type":"string","enum":["add","remove","replace","move","copy","test"]},
"path":{"type":"string"},"from":{"type":"string"},"value":{}}}}}}}`
	doc, _ := normalize.Parse(context.Background(), []byte(document), nil) // a valid constant
	return doc.Root().Get("components").Get("schemas").Get("Patch")
})

// listMediaChoices returns the entries of content that differ in meaning, with the default first. These are the patch formats,
// multipart with files and, where the body is opaque text or bytes, each concrete type.
func listMediaChoices(set *schema.Set, content *normalize.Node) []Media {
	preferred, ok := ChooseMedia(set, content)
	if !ok {
		return nil
	}
	choices := []Media{preferred}
	if content.Len() == 1 {
		return choices
	}
	for contentType, node := range content.Members() {
		m := readMedia(set, contentType, node)
		isListed := slices.ContainsFunc(choices, func(choice Media) bool { return choice.BaseType == m.BaseType })
		if isListed || !differsInMeaning(set, preferred, m) {
			continue
		}
		// Kubernetes gives every patch format the schema of an object.
		if m.BaseType == mediatype.JSONPatch && !set.ResolveSchema(m.Schema).Types.IsOnly(schema.TypeArray) {
			m.Schema = set.InternNode(getJSONPatchSchema())
		}
		choices = append(choices, m)
	}
	return choices
}

func differsInMeaning(set *schema.Set, preferred, other Media) bool {
	if other.BaseType == mediatype.FormData {
		return listFileFields(set, other.Schema) != nil
	}
	// ASP.NET lists JSON Patch beside application/json for every body, with the same schema.
	if other.BaseType == mediatype.JSONPatch && patchSemantics[preferred.BaseType] == "" {
		return !bytes.Equal(preferred.Node.Get("schema").AppendJSON(nil), other.Node.Get("schema").AppendJSON(nil))
	}
	isOpaque := func(m Media) bool {
		return (m.Kind == mediatype.KindText || m.Kind == mediatype.KindBinary) && !strings.Contains(m.BaseType, "*")
	}
	return patchSemantics[other.BaseType] != "" || isOpaque(preferred) && isOpaque(other)
}

// chooseBody sets l.Body, l.ContentTypes and l.otherBodies.
func (c *Config) chooseBody(set *schema.Set, source Source, l *Layout) {
	node := set.ResolveRefChain(source.Node.Get("requestBody"))
	choices := listMediaChoices(set, node.Get("content"))
	for i, m := range choices {
		b := readBody(set, node, m)
		// Skip a media type that would let a call set a fixed property.
		if i > 0 && c.FindUnenforceableProperty(set, b) != "" {
			continue
		}
		if i == 0 || m.BaseType == source.ContentType {
			l.Body = b
		} else {
			l.otherBodies = append(l.otherBodies, b)
		}
		if i > 0 && m.BaseType == mediatype.FormData {
			l.uploadFields = listFileFields(set, m.Schema)
		}
		if len(choices) > 1 {
			l.ContentTypes = append(l.ContentTypes, m.BaseType)
		}
	}
	if len(l.ContentTypes) == 1 {
		l.ContentTypes = nil
	}
}

// ListAllowedFileTypes lets the type of a file override the default media type, where the spec declares both.
func (l *Layout) ListAllowedFileTypes() string {
	if l.ContentTypes != nil && l.ContentTypes[0] == l.Body.BaseType {
		return l.Body.ContentType + "," + strings.Join(l.ContentTypes, ",")
	}
	return l.Body.ContentType
}

// ListAdvertisedBindings returns the bindings of l, widened so that a client which validates arguments accepts the body of every
// media type.
func (l *Layout) ListAdvertisedBindings(set *schema.Set) []Binding {
	if l.otherBodies == nil {
		return l.Bindings
	}
	bindings := slices.Clone(l.Bindings)
	for _, other := range l.otherBodies {
		additions := other.appendBindings(nil, set)
		for i := range bindings {
			b := &bindings[i]
			requiresSameTarget := func(a Binding) bool { return a.Required && a.hasSameTarget(b.Argument) }
			b.Required = b.Required && (b.In != InBody || slices.ContainsFunc(additions, requiresSameTarget))
		}
		for _, addition := range additions {
			bindings = mergeBinding(set, bindings, addition, other.BaseType)
		}
	}
	return bindings
}

// mergeBinding adds a binding of the media type baseType to bindings, or widens the one that has its name.
func mergeBinding(set *schema.Set, bindings []Binding, addition Binding, baseType string) []Binding {
	index := slices.IndexFunc(bindings, func(b Binding) bool { return b.hasSameTarget(addition.Argument) || b.Name == addition.WireName })
	switch {
	case index < 0 && naming.IsArgumentName(addition.WireName):
		addition.Name, addition.Required = addition.WireName, false
		if !addition.IsFile || baseType != mediatype.FormData {
			addition.Note = strings.TrimSpace(addition.Note + " Only with " + ContentTypeArgument + " " + baseType + ".")
		}
		return append(bindings, addition)
	case index >= 0 && bindings[index].In == InBody:
		b := &bindings[index]
		b.Schema = set.UniteSchemas(b.Schema, addition.Schema)
		if addition.IsFile && b.IsBinary {
			b.Note = addition.Note
		}
	}
	return bindings
}
