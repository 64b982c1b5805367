package downgrade

import (
	"context"
	"mime"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/validate"
)

// converter rewrites a normalized document for an older version.
type converter struct {
	target      oas.Version
	spec        *repair.Spec
	tree        validate.Tree
	schemeTypes map[string]string // by security scheme name
	losses      *diagnostic.Collector
	lossCount   int
}

// ConvertTo31 returns root as OpenAPI 3.1, and a diagnostic for each lossy conversion.
func ConvertTo31(doc *repair.Spec, tree validate.Tree, root syntax.Value) (syntax.Value, []diagnostic.Entry) {
	c := &converter{target: oas.V31, spec: doc, tree: tree, losses: &diagnostic.Collector{}}
	root = c.convertValue(root)
	return root, c.losses.Entries
}

// ConvertTo30 returns root as OpenAPI 3.0.3, and a diagnostic for each lossy conversion.
func ConvertTo30(ctx context.Context, doc *repair.Spec, tree validate.Tree, root syntax.Value) (syntax.Value, []diagnostic.Entry) {
	c := &converter{target: oas.V30, spec: doc, tree: tree, losses: &diagnostic.Collector{}, schemeTypes: listSchemeTypes(tree)}
	info := doc.Links.Root.GetProperty("info")
	for _, stripped := range (syntax.ValueList{info.GetProperty("summary"), info.GetProperty("license").GetProperty("identifier"), doc.Links.Root.GetProperty("jsonSchemaDialect")}) {
		if stripped.IsPresent() {
			c.reportLoss(stripped, "%s is removed: it needs OpenAPI 3.1", stripped.FormatKey())
		}
	}
	root = c.removeInvalidExamples(ctx, c.convertValue(root))
	return root, c.losses.Entries
}

// removeInvalidExamples removes the examples and defaults that do not match their schemas.
func (c *converter) removeInvalidExamples(ctx context.Context, root syntax.Value) syntax.Value {
	messages := validate.FindInvalidExamples(ctx, c.tree, root)
	if len(messages) == 0 {
		return root
	}
	return c.losses.RebuildTree(root, func(_ syntax.Value, children syntax.ValueList) syntax.ValueList {
		pointer := diagnostic.FormatPointer(c.losses.Path)
		return children.MapInPlace(func(child syntax.Value) syntax.Value {
			message, ok := messages[validate.PropertyLocation{Pointer: pointer, Name: child.Key}]
			if !ok {
				return child
			}
			c.reportLoss(child, "%s is removed, since its schema rejects it: %s", child.FormatKey(), message)
			return syntax.Value{}
		})
	})
}

func (c *converter) reportLoss(position syntax.Value, format string, args ...string) {
	c.lossCount++
	c.losses.AddEntry(diagnostic.Lost, position, format, args...)
}

func (c *converter) convertValue(v syntax.Value) syntax.Value {
	children := c.dropNewFields(v, v.ListNormalizedChildren())
	c.losses.VisitChildren(v, children, func(child *syntax.Value) {
		before := c.lossCount
		*child = c.convertValue(*child)
		if v.NodeType == oas.Schema && child.Key == "not" && c.lossCount > before {
			c.reportLoss(*child, `"not" is removed, since a less strict subschema would reject valid values`)
			*child = syntax.Value{}
		}
	})
	children = children.RemoveMissing()
	if v.NodeType == oas.Root && (c.target == oas.V30 || c.spec.Version == oas.V32) {
		children.SetProperty(v.NewString("openapi", map[oas.Version]string{oas.V30: "3.0.3", oas.V31: "3.1.0"}[c.target]))
	}
	if v.NodeType == oas.Response && !children.HasKey("$ref") {
		children.AddIfAbsent(v.NewString("description", ""))
	}
	if c.target == oas.V30 {
		children = c.convertObjectTo30(v, children)
	}
	return v.WithFinalChildren(children)
}

// dropNewFields removes the fields that c.target does not define. convertSchemaTo30 handles schemas.
func (c *converter) dropNewFields(v syntax.Value, children syntax.ValueList) syntax.ValueList {
	if v.NodeType == oas.Schema {
		return children
	}
	if v.NodeType == oas.Example {
		children.AddIfAbsent(children.RemoveProperty("dataValue").WithKey("value"))
	}
	if v.NodeType == oas.Response && !children.HasKey("description") {
		children.AddIfAbsent(children.RemoveProperty("summary").WithKey("description"))
	}
	names, isReference := children.BuildIndex(), children.HasKey("$ref")
	return children.MapInPlace(func(child syntax.Value) syntax.Value {
		f, known := v.NodeType.FindField(child.Key)
		subject := child.FormatKey()
		switch {
		case !known && c.target == oas.V30 && !isReference:
			return c.renameToExtension(child, names)
		case f.Since > c.target:
		case child.NodeType == oas.Parameter && c.tree.GetTargetProperty(child, "in").EqualsString("querystring"):
			subject = "a querystring parameter"
		case v.NodeType == oas.Parameter && child.Key == "style" && child.EqualsString("cookie"):
			subject = `style "cookie"`
		default:
			return child
		}
		c.reportLoss(child, "%s is removed: it needs OpenAPI 3.2", subject)
		return syntax.Value{}
	})
}

// renameToExtension adds the prefix x- to a property that OpenAPI does not define.
func (c *converter) renameToExtension(v syntax.Value, siblings map[string]int) syntax.Value {
	name := "x-" + v.Key
	if _, taken := siblings[name]; taken {
		c.reportLoss(v, "%s is removed: OpenAPI 3.0 has no such field", v.FormatKey())
		return syntax.Value{}
	}
	c.losses.AddEntry(diagnostic.Lost, v, "%s is now %q: OpenAPI 3.0 has no such field", v.FormatKey(), name)
	return v.WithKey(name)
}

func (c *converter) convertObjectTo30(v syntax.Value, children syntax.ValueList) syntax.ValueList {
	for i, child := range children {
		if child.NodeType == oas.Schema && v.NodeType != oas.Schema {
			children[i] = expandBooleanSchema(child)
		}
	}
	switch {
	case v.NodeType == oas.Schema:
		return c.convertSchemaTo30(v, children)
	case v.NodeType.IsComponent() && children.GetProperty("$ref").Kind == syntax.String && len(children) > 1:
		c.reportLoss(v, "the summary or description beside a $ref is removed")
		return syntax.ValueList{children.GetProperty("$ref")}
	case v.NodeType == oas.Operation && len(children.GetProperty("responses").ListProperties()) == 0:
		children.SetProperty(v.NewObject("responses", v.NewObject("default", v.NewString("description", ""))))
	case v.NodeType == oas.MediaType && !children.HasKey("schema") && isBinaryMediaType(v.Key) && c.spec.Version >= oas.V31:
		children.SetProperty(v.NewObject("schema", v.NewString("type", "string"), v.NewString("format", "binary")))
	case v.NodeType == oas.MapOf|oas.SecurityScheme:
		return c.dropMutualTLS(children)
	case v.NodeType == oas.SecurityRequirement:
		return c.convertRequirementTo30(children)
	}
	return children
}

// isBinaryMediaType reports whether mediaType denotes binary content.
func isBinaryMediaType(mediaType string) bool {
	name, _, _ := mime.ParseMediaType(mediaType)
	kind, subtype, _ := strings.Cut(name, "/")
	switch kind {
	case "image", "audio", "video", "font":
		return true
	case "application":
		return !strings.Contains(subtype, "json") && !strings.HasSuffix(subtype, "xml") && !strings.HasSuffix(subtype, "yaml") && name != repair.FormMediaType
	default:
		return false
	}
}
