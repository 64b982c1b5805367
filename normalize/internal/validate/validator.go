package validate

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// Tree gives access to the cached nodes of a normalized document.
type Tree interface {
	// GetTargetName returns the component name at the end of the reference chain that starts at v.
	GetTargetName(v syntax.Value) string
	// GetTargetProperty returns the normalized property key of the end of that chain, or a missing value.
	GetTargetProperty(v syntax.Value, key string) syntax.Value
	// FindPath returns the value at the longest prefix of path that exists, and the length of that prefix.
	FindPath(path []string) (syntax.Value, int)
}

// CheckDocument returns the errors that kin-openapi finds in root, the root of tree.
func CheckDocument(ctx context.Context, tree Tree, root syntax.Value) []diagnostic.Entry {
	v := newValidator(ctx, tree, root)
	v.runWithRecover(func() {
		skeleton := v.diagnostics.RebuildTree(root, func(container syntax.Value, properties syntax.ValueList) syntax.ValueList {
			return v.extractPathItem(container, v.extractSchemas(container, properties))
		})
		v.checkExamples(func(s exampleValue, cause string) {
			v.reportInvalid(s.path, s.property, "%s does not match its schema: %s", s.name, cause)
		})
		v.schemas, v.componentSchemas, v.examples = nil, nil, nil
		v.checkSkeleton(skeleton)
	})
	return v.diagnostics.Entries
}

// validator works around two behaviors of kin-openapi: it stops at the first error in a schema, and it validates a
// schema again for every reference to it. Each schema is therefore validated once in isolation, and then the document
// without its schemas.
type validator struct {
	diagnostics      *diagnostic.Collector
	tree             Tree
	ctx              context.Context
	root             syntax.Value
	schemas          []*openapi3.SchemaRef       // indexed by the value of placeholderKey
	componentSchemas map[string]*openapi3.Schema // by component name
	examples         []exampleValue
	paths            map[string][]byte // the JSON of each path item, without its schemas
}

// placeholderKey is the only property of the placeholder that replaces an extracted schema.
const placeholderKey = "x-schema-number"

func newValidator(ctx context.Context, tree Tree, root syntax.Value) *validator {
	return &validator{
		diagnostics: &diagnostic.Collector{}, tree: tree, ctx: ctx, root: root,
		componentSchemas: map[string]*openapi3.Schema{}, paths: map[string][]byte{},
	}
}

func (v *validator) reportInvalid(path []string, position syntax.Value, format string, args ...string) {
	v.diagnostics.Path = path
	v.diagnostics.AddEntry(diagnostic.Invalid, position, format, args...)
}

// runWithRecover calls checks, and converts a panic in kin-openapi to a diagnostic.
func (v *validator) runWithRecover(checks func()) {
	defer func() {
		if cause := recover(); cause != nil {
			v.reportInvalid(nil, v.root, "kin-openapi failed on this document: %s", fmt.Sprint(cause))
		}
	}()
	checks()
}

// extractSchemas removes the schemas and examples from container. It must be called in post-order.
func (v *validator) extractSchemas(container syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if container.NodeType != oas.Schema && container.NodeType.IsComponent() && properties.GetProperty("$ref").Kind == syntax.String {
		// kin-openapi's loader takes quadratic time on a reference chain, so the $ref points to the final target.
		properties.SetProperty(properties.GetProperty("$ref").NewString("$ref", oas.GetComponentPrefix(container.NodeType)+v.tree.GetTargetName(container)))
	}
	switch container.NodeType {
	case oas.Schema:
		ref := &openapi3.SchemaRef{}
		v.loadSchema(container, v.extractExamples(ref, properties), ref)
		v.schemas = append(v.schemas, ref)
		return syntax.ValueList{container.NewString(placeholderKey, strconv.Itoa(len(v.schemas)-1))}
	case oas.Parameter, oas.Header, oas.MediaType:
		if properties.HasKey("example") && properties.HasKey("examples") {
			v.diagnostics.AddEntry(diagnostic.Invalid, properties.GetProperty("example"), "example and examples are mutually exclusive")
		}
		schema := v.getExtractedSchema(properties.GetProperty("schema").GetProperty(placeholderKey).Scalar)
		if container.NodeType == oas.MediaType && !properties.HasKey("encoding") {
			properties.RemoveProperty("schema") // the schema is optional, and a placeholder takes 1 KB
		}
		return v.extractExamples(schema, properties)
	default:
		return properties
	}
}

func (v *validator) getExtractedSchema(number string) *openapi3.SchemaRef {
	if i, err := strconv.Atoi(number); err == nil {
		return v.schemas[i]
	}
	return nil
}

func (v *validator) getComponentSchema(name string) *openapi3.Schema {
	if v.componentSchemas[name] == nil {
		v.componentSchemas[name] = &openapi3.Schema{}
	}
	return v.componentSchemas[name]
}

// loadSchema validates a schema while its subschemas are placeholders, then replaces them with the loaded subschemas.
func (v *validator) loadSchema(position syntax.Value, properties syntax.ValueList, into *openapi3.SchemaRef) {
	into.Value = &openapi3.Schema{}
	if path := v.diagnostics.Path; len(path) == 3 && path[0] == "components" && path[1] == "schemas" {
		into.Value = v.getComponentSchema(path[2])
	}
	ref := properties.RemoveProperty("$ref").Scalar
	if len(properties) > 0 && v.ctx.Err() == nil {
		err := into.Value.UnmarshalJSON(syntax.AppendJSON(nil, position.WithFinalChildren(properties)))
		if err == nil {
			err = into.Value.Validate(v.ctx, openapi3.IsOpenAPI31OrLater(), openapi3.IsOpenAPI32OrLater())
		}
		if err != nil {
			v.diagnostics.AddEntry(diagnostic.Invalid, position, "%s", err.Error())
		}
		_ = into.WalkSubtree(v.linkSubschema) // linkSubschema returns only SkipSubtree
	}
	if name, ok := strings.CutPrefix(ref, oas.GetComponentPrefix(oas.Schema)); ok {
		target := openapi3.NewSchemaRef(ref, v.getComponentSchema(name))
		if into.Value.AllOf = append(into.Value.AllOf, target); len(properties) == 0 {
			*into = *target
		}
	}
}

func (v *validator) linkSubschema(pointer string, subschema *openapi3.SchemaRef) error {
	if pointer == "" {
		return nil
	}
	number, _ := subschema.Value.Extensions[placeholderKey].(string)
	if loaded := v.getExtractedSchema(number); loaded != nil {
		*subschema = *loaded
	}
	return openapi3.SkipSubtree
}
