package repair

import (
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// coerceToExpectedType converts v to the JSON type that its node type requires. It returns a missing value if v must
// be removed.
func (p Pass) coerceToExpectedType(v syntax.Value) syntax.Value {
	switch v.NodeType {
	case oas.Any:
		return v
	case oas.String:
		return p.coerceScalar(v, v.ToString(), "a string")
	case oas.Boolean:
		return p.coerceScalar(v, v.ToBool(), "true or false")
	case oas.Number:
		return p.coerceScalar(v, v.ToNumber(), "a number")
	case oas.NonNegativeInteger:
		return p.coerceScalar(v, v.ToNonNegativeInteger(), "a non-negative integer")
	case oas.Schema:
		return p.coerceSchema(v).WithContextOf(v)
	default:
		return p.coerceContainer(v)
	}
}

func (p Pass) coerceContainer(v syntax.Value) syntax.Value {
	if ref := v.GetProperty("$ref"); ref.Kind == syntax.String {
		if v = p.repairReference(v, ref).WithContextOf(v); !v.IsPresent() {
			return v
		}
	}
	if v.NodeType.IsArray() {
		return p.coerceArray(v).WithContextOf(v)
	}
	return p.coerceObject(v).WithContextOf(v)
}

func (p Pass) coerceScalar(v, converted syntax.Value, expected string) syntax.Value {
	switch {
	case !converted.IsPresent():
		p.Diagnostics.AddEntry(diagnostic.Ignored, v, "%s is %s, not %s", v.FormatKey(), v.FormatBrief(), expected)
	case converted.Kind != v.Kind && p.Diagnostics != nil:
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "%s is %s; read as %s", v.FormatKey(), v.FormatBrief(), converted.FormatBrief())
	}
	return converted
}

func (p Pass) coerceArray(v syntax.Value) syntax.Value {
	switch {
	case v.Kind == syntax.Array:
		return v
	case v.Kind == syntax.Null || v.Kind == syntax.Object && v.IsEmpty():
		p.Diagnostics.AddEntry(diagnostic.Ignored, v, "%s is empty, not an array", v.FormatKey())
		if v.NodeType == oas.ArrayOf|oas.String {
			return v.NewArray("") // a security requirement without scopes still applies
		}
		return syntax.Value{}
	}
	p.Diagnostics.AddEntry(diagnostic.Repaired, v, "%s is %s; read as an array of one item", v.FormatKey(), v.FormatBrief())
	return v.NewArray("", v.WithKey(""))
}

// getShorthandProperty returns the property to which a scalar is assigned where an object of type t is expected, or
// "".
func getShorthandProperty(t oas.NodeType) string {
	switch t {
	case oas.Server, oas.ExternalDocs:
		return "url"
	case oas.Tag, oas.License, oas.Contact:
		return "name"
	case oas.Response:
		return "description"
	case oas.Discriminator:
		return "propertyName"
	case oas.ServerVariable:
		return "default"
	default:
		return ""
	}
}

// mayBeEmpty reports whether null or [] means {} for an object of type t.
func mayBeEmpty(t oas.NodeType) bool {
	return t == oas.Response || t != oas.SecurityRequirement && t != oas.RequestBody && getShorthandProperty(t) == ""
}

func (p Pass) coerceObject(v syntax.Value) syntax.Value {
	empty := v.Kind == syntax.Null || v.Kind == syntax.Array && v.IsEmpty()
	switch {
	case v.NodeType == oas.Example && v.Kind != syntax.Object:
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "example %s is a bare value", v.FormatKey())
		return v.NewObject("", v.WithKey("value"))
	case v.Kind == syntax.Object:
		return v
	case empty && mayBeEmpty(v.NodeType):
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "%s is empty; read as {}", v.FormatKey())
		return v.NewObject("")
	case empty:
		p.Diagnostics.AddEntry(diagnostic.Ignored, v, "%s is empty, not an object", v.FormatKey())
		return syntax.Value{}
	case v.Kind == syntax.String && v.NodeType == oas.SecurityRequirement:
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "security requirement %s is a bare name", v.FormatBrief())
		return v.NewObject("", v.NewArray(v.Scalar))
	case v.Kind < syntax.Array && getShorthandProperty(v.NodeType) != "":
		if v.NodeType != oas.Discriminator || p.Spec.Version != oas.V20 {
			p.Diagnostics.AddEntry(diagnostic.Repaired, v, "%s is %s; read as its %s", v.FormatKey(), v.FormatBrief(), getShorthandProperty(v.NodeType))
		}
		return v.NewObject("", v.WithKey(getShorthandProperty(v.NodeType)))
	}
	p.Diagnostics.AddEntry(classifyRemoval(v.NodeType), v, "%s is %s, not an object", v.FormatKey(), v.FormatBrief())
	return syntax.Value{}
}

// classifyRemoval returns Omitted for a node type that requests depend on, and Ignored for documentation.
func classifyRemoval(t oas.NodeType) diagnostic.Kind {
	switch t &^ (oas.ArrayOf | oas.MapOf) {
	case oas.String, oas.Any, oas.Info, oas.Contact, oas.License, oas.ExternalDocs, oas.Tag, oas.XML, oas.Example, oas.Link:
		return diagnostic.Ignored
	default:
		return diagnostic.Omitted
	}
}

func (p Pass) coerceSchema(v syntax.Value) syntax.Value {
	if v.Kind == syntax.Object || v.Kind == syntax.Bool {
		return v
	}
	if name, _ := canonicalizeType(v.Scalar); v.Kind == syntax.String && name != "" {
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "the schema of %s is the bare type %s", v.FormatKey(), v.FormatBrief())
		return v.NewObject("", v.WithKey("type"))
	}
	if flag := v.ToBool(); flag.IsPresent() && v.Key == "additionalProperties" {
		return p.coerceScalar(v, flag, "true or false")
	}
	p.Diagnostics.AddEntry(diagnostic.Repaired, v, "the schema of %s is %s; any value is accepted", v.FormatKey(), v.FormatBrief())
	return v.NewObject("")
}
