package binding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A Body is the request body of an operation in one media type.
type Body struct {
	Media
	Merged     *schema.Merged
	IsRequired bool
	// IsFlat is true if the properties are top-level arguments, and IsOpen if undeclared arguments are properties too.
	IsFlat, IsOpen bool
	description    string
}

const (
	fileNote        = "A file: its text, a data: URL, or a file: path."
	untypedPartNote = "To upload a file, give a data: URL or a file: path."
)

// DanglingNameNote describes a property for which [schema.Set.IsDanglingName] is true.
const DanglingNameNote = "The spec lists this field as required but does not define it."

func readBody(set *schema.Set, node *normalize.Node, m Media) *Body {
	b := &Body{Media: m, Merged: set.ResolveSchema(m.Schema), IsRequired: node.Get("required").Bool(), description: node.Get("description").Text()}
	if b.Kind != mediatype.KindJSON && b.Kind != mediatype.KindMultipart && b.Merged.IsFile() {
		b.Kind = mediatype.KindBinary
	}
	// A discriminator on a base type allows the properties of its subtypes.
	if b.Merged.Union == nil && schema.IsPresent(set.ResolveRefChain(m.Node.Get("schema")).Get("discriminator")) {
		b.Merged = new(*b.Merged)
		b.Merged.IsOpen = true
	}
	b.IsFlat = b.Kind.IsStructured() && hasKnownProperties(set, b.Merged)
	b.IsOpen = b.IsFlat && !b.Merged.IsClosed && (b.Merged.IsOpen || slices.ContainsFunc(b.Merged.Conditions, HasPatternProperties))
	return b
}

// IsMergePatch reports whether b, which may be nil, is a JSON or strategic merge patch.
func (b *Body) IsMergePatch() bool {
	return b != nil && (b.BaseType == mediatype.MergePatch || b.BaseType == mediatype.StrategicMergePatch)
}

// HasPatternProperties reports whether node has a non-empty "patternProperties".
func HasPatternProperties(node *normalize.Node) bool { return node.Get("patternProperties").Len() > 0 }

// hasKnownProperties reports whether v is an object with a known set of properties, to which no union branch adds any.
func hasKnownProperties(set *schema.Set, v *schema.Merged) bool {
	if !v.Types.IsOnly(schema.TypeObject) {
		return false
	}
	if !v.HasProperties {
		return v.IsClosed && v.Union == nil && !slices.ContainsFunc(v.Conditions, HasPatternProperties)
	}
	known := set.MergeProperties(v)
	for _, branch := range v.Branches {
		if branch.IsClosed || branch.Union != nil {
			return false
		}
		for _, f := range set.MergeProperties(branch).Ordered {
			if known.FindProperty(f.Name) == nil {
				return false
			}
		}
	}
	return true
}

func (b *Body) appendBindings(bindings []Binding, set *schema.Set) []Binding {
	if !b.IsFlat {
		return append(bindings, b.bindWholeBody(set))
	}
	for _, f := range set.MergeProperties(b.Merged).Ordered {
		v := set.ResolveSchema(f.Schema)
		arg := Binding{
			Argument: Argument{WireName: f.Name, In: InBody, Required: f.IsRequired && !v.IsReadOnly},
			Schema:   f.Schema, IsReadOnly: v.IsReadOnly, IsBinary: len(v.Branches) == 0 && set.ContainsFiles(v),
		}
		if !f.IsUndeclared && b.IsUntypedPart(set, v) {
			arg.Note = untypedPartNote
		}
		if f.IsUndeclared && set.IsDanglingName(b.Merged, f.Name) {
			arg.Required, arg.Note = false, DanglingNameNote
		}
		if b.Kind != mediatype.KindJSON && b.IsFilePart(set, f.Name, v) {
			arg.IsFile, arg.Note = true, fileNote
			// The length constraints apply to the content, not to a URL that references it.
			if v.IsFile() && len(v.Keywords) > 0 {
				arg.Schema, arg.Description = schema.NewTypeSchema(schema.TypeString), v.Description
			}
		}
		bindings = append(bindings, arg)
	}
	return bindings
}

// countBindings returns how many bindings appendBindings adds. b may be nil.
func (b *Body) countBindings(set *schema.Set) int {
	switch {
	case b == nil:
		return 0
	case b.IsFlat:
		return len(set.MergeProperties(b.Merged).Ordered)
	}
	return 1
}

// IsFilePart reports whether the property is sent as a file. Since OpenAPI 3.1 the contentType of its encoding can imply that.
func (b *Body) IsFilePart(set *schema.Set, name string, v *schema.Merged) bool {
	if set.ContainsFiles(v) {
		return true
	}
	if v.Types.IsOnly(schema.TypeArray) {
		v = set.ResolveItems(v)
	}
	contentType := b.Node.Get("encoding").Get(name).Get("contentType").Text()
	isUnencoded := v.Types == schema.TypeAny || v.Types.IsOnly(schema.TypeString) && !v.IsEncoded
	return isUnencoded && b.Kind == mediatype.KindMultipart && contentType != "" &&
		mediatype.GetKind(mediatype.StripParameters(contentType)) == mediatype.KindBinary
}

// IsUntypedPart reports whether v is a multipart property, or an array of them, that allows any value. OpenAPI 3.1 declares a
// file that way.
func (b *Body) IsUntypedPart(set *schema.Set, v *schema.Merged) bool {
	if b.Kind != mediatype.KindMultipart {
		return false
	}
	if v.Types.IsOnly(schema.TypeArray) {
		v = set.ResolveItems(v)
	}
	return v.Types == schema.TypeAny && v.Enum == nil && len(v.Branches) == 0
}

// bindWholeBody returns the single argument for a body that is not flat.
func (b *Body) bindWholeBody(set *schema.Set) Binding {
	arg := Binding{
		Argument:    Argument{WireName: "body", In: InBody, Required: b.IsRequired},
		Schema:      b.Schema,
		Description: cmp.Or(b.description, b.Merged.Description),
	}
	scalar := b.Merged.Types != schema.TypeAny && b.Merged.Types&(schema.TypeObject|schema.TypeArray) == 0
	switch {
	case b.Kind == mediatype.KindBinary:
		arg.Schema, arg.IsFile, arg.Note = schema.NewTypeSchema(schema.TypeString), true, fileNote
	case b.Kind == mediatype.KindMultipart && set.ContainsFiles(b.Merged):
		arg.IsFile, arg.Note = true, fileNote
	case b.Kind == mediatype.KindXML:
		arg.Schema, arg.Note = schema.NewTypeSchema(schema.TypeString), b.describeXMLDocument(set)
	case b.BaseType == mediatype.ApplyPatch:
		// JSON is valid YAML, so an object needs no conversion.
		arg.Schema = schema.NewTypeSchema(schema.TypeObject | schema.TypeString)
	case b.Kind == mediatype.KindText && !scalar:
		arg.Schema, arg.Note = schema.NewTypeSchema(schema.TypeString), "Text of type "+b.BaseType+"."
	case b.Kind != mediatype.KindJSON && b.Merged.Types == schema.TypeAny && len(b.Merged.Branches) == 0:
		arg.Schema = schema.NewTypeSchema(schema.TypeObject)
	}
	return arg
}

// describeXMLDocument returns a note with the root element and the property names.
func (b *Body) describeXMLDocument(set *schema.Set) string {
	note := "An XML document, as text."
	node := b.Node.Get("schema")
	ref := node.Get("$ref").Text()
	root := cmp.Or(node.Get("xml").Get("name").Text(), set.Doc.Resolve(node).Get("xml").Get("name").Text(), schema.GetLastSegment(ref))
	if root != "" {
		note += " Root element: " + root + "."
	}
	var names []string
	for _, f := range set.MergeProperties(b.Merged).Ordered {
		names = append(names, cmp.Or(f.Schema.Node.Get("xml").Get("name").Text(), f.Name))
	}
	if names != nil {
		note += " Fields: " + strings.Join(names, ", ") + "."
	}
	return plaintext.TruncateText(note, plaintext.MaxDescriptionBytes/4)
}

// IsCondition reports whether the keyword constrains several properties of the body.
func (b *Body) IsCondition(key string, value *normalize.Node) bool {
	switch key {
	case "not", "if", "then", "else", "dependentRequired", "dependentSchemas":
		return true
	}
	// Other unions are already merged into the properties.
	return value == b.Merged.Union
}
