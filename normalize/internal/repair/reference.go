package repair

import (
	"errors"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/fetch"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/refs"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

var errRecursiveInline = errors.New("a $ref is not allowed here, and inlining the target may recurse")

// repairReference handles a $ref outside a schema. It stays a reference if its target can be a component, and is
// inlined otherwise.
func (p Pass) repairReference(v, ref syntax.Value) syntax.Value {
	end, err := p.Spec.Links.FollowRefs(v)
	if err == nil && end.Kind != syntax.Object && v.NodeType.IsComponent() && v.NodeType != oas.Example {
		err = errors.New("the target is not an object")
	}
	if err != nil {
		return p.replaceBrokenReference(v, ref, err)
	}
	if local, target, _ := p.Spec.Links.LinkRef(ref, v.NodeType); local != "" {
		p.reportRootFallback(ref, target)
		if local == ref.Scalar {
			return v
		}
		properties := v.ListChildren()
		properties.SetProperty(ref.NewString("$ref", local))
		return v.WithChildren(properties)
	}
	if v.Flags&oas.InInlinedRef != 0 {
		return p.replaceBrokenReference(v, ref, errRecursiveInline)
	}
	end = p.Spec.Links.InlineRef(v)
	if v.Flags&oas.InRecursiveType != 0 {
		end.Flags |= oas.InInlinedRef
	}
	return end
}

// reportRootFallback reports a fragment-only reference in another file that was resolved against the entry file.
func (p Pass) reportRootFallback(ref, target syntax.Value) {
	if l := p.Spec.Links; l.GetBaseSource(ref.Source) != l.Entry && target.Source == l.Entry && !refs.IsExternal(ref) {
		p.Diagnostics.AddEntry(diagnostic.Repaired, ref, "$ref %q has no target in this file; the component of the entry file is used", ref.Scalar)
	}
}

// replaceBrokenReference returns the placeholder for an unresolved reference, or a missing value.
func (p Pass) replaceBrokenReference(v, ref syntax.Value, cause error) syntax.Value {
	p.Diagnostics.AddEntry(classifyRemoval(v.NodeType), ref, "cannot use $ref %q: %s", fetch.RedactRef(ref.Scalar), cause.Error())
	siblings := v.ListChildren()
	siblings.RemoveProperty("$ref")
	switch {
	case v.NodeType == oas.Response:
		return v.NewObject("", v.NewString("description", ""))
	case v.NodeType == oas.RequestBody:
		return v.NewObject("", newAnyJSONContent(v))
	case v.NodeType == oas.MediaType || !v.NodeType.IsComponent() && len(siblings) > 0:
		return v.WithChildren(siblings)
	default:
		return syntax.Value{}
	}
}

// repairReferenceObject removes every property but $ref, summary and description.
func (p Pass) repairReferenceObject(properties syntax.ValueList) syntax.ValueList {
	return properties.MapInPlace(func(v syntax.Value) syntax.Value {
		if v.Kind == syntax.String && (v.Key == "$ref" || v.Key == "summary" || v.Key == "description") {
			return v
		}
		p.Diagnostics.AddEntry(diagnostic.Ignored, v, "%s has no effect beside $ref", v.FormatKey())
		return syntax.Value{}
	})
}

// repairSchemaReference rewrites a schema's $ref to point into components.schemas. An unresolved $ref is removed, and
// the other keywords remain.
func (p Pass) repairSchemaReference(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	if dynamic := properties.RemoveProperty("$dynamicRef"); dynamic.IsPresent() {
		properties.AddIfAbsent(dynamic.WithKey("$ref"))
	}
	ref := properties.GetProperty("$ref")
	if !ref.IsPresent() {
		return properties
	}
	local, target, err := p.Spec.Links.LinkRef(ref, oas.Schema)
	if err == nil && local == "" && v.Flags&oas.InInlinedRef != 0 {
		err = errRecursiveInline
	}
	switch {
	case err != nil:
		p.Diagnostics.AddEntry(diagnostic.Omitted, ref, "cannot use $ref %q: %s; any value is accepted", fetch.RedactRef(ref.Scalar), err.Error())
		properties.RemoveProperty("$ref")
	case local == "":
		p.Diagnostics.AddEntry(diagnostic.Repaired, ref, "$ref %q does not point into components.schemas; its target is copied", ref.Scalar)
		properties.RemoveProperty("$ref")
		if inner := target.GetProperty("schema"); inner.IsPresent() {
			target = inner // the target is a parameter or a header
		}
		target.Flags |= oas.InInlinedRef
		properties.SetProperty(ref.NewArray("allOf", append(properties.GetProperty("allOf").ListItems(), target.WithKey(""))...))
	default:
		p.reportRootFallback(ref, target)
		if p.Diagnostics != nil && p.Spec.Links.NeedsCanonicalization(ref) {
			p.Diagnostics.AddEntry(diagnostic.Repaired, ref, "$ref %q has no target; read as %q", ref.Scalar, local)
		}
		properties.SetProperty(ref.NewString("$ref", local))
		if p.Spec.Version < oas.V31 && len(properties) > 1 {
			properties = p.dropIgnoredSiblings(properties)
		}
	}
	return properties
}

// dropIgnoredSiblings removes the constraints that are siblings of a $ref, which have no effect before OpenAPI 3.1.
// Annotations, nullable and properties remain.
func (p Pass) dropIgnoredSiblings(properties syntax.ValueList) syntax.ValueList {
	return properties.MapInPlace(func(v syntax.Value) syntax.Value {
		switch v.Key {
		case "$ref", "nullable", "properties":
			return v
		}
		if IsAnnotation(v.Key) {
			return v
		}
		if v.Key != "required" || v.Kind == syntax.Array { // a boolean was moved to the parent schema
			p.Diagnostics.AddEntry(diagnostic.Ignored, v, "%s has no effect beside $ref before OpenAPI 3.1", v.FormatKey())
		}
		return syntax.Value{}
	})
}

// repairDiscriminator rewrites the references in a mapping to point into components.schemas.
func (p Pass) repairDiscriminator(properties syntax.ValueList) syntax.ValueList {
	relink := func(ref syntax.Value) syntax.Value {
		if ref.Kind != syntax.String {
			return ref
		}
		local, _, err := p.Spec.Links.LinkRef(ref, oas.Schema)
		if err != nil || local == "" {
			p.Diagnostics.AddEntry(diagnostic.Ignored, ref, "the discriminator maps %s to %q, which is not a schema", ref.FormatKey(), fetch.RedactRef(ref.Scalar))
			return syntax.Value{}
		}
		if local == oas.GetComponentPrefix(oas.Schema)+ref.Scalar {
			return ref // a bare name is allowed here
		}
		return ref.NewString(ref.Key, local)
	}
	return properties.MapInPlace(func(v syntax.Value) syntax.Value {
		switch {
		case v.Key == "mapping" && v.Kind == syntax.Object:
			return v.WithChildren(v.ListChildren().MapInPlace(relink))
		case v.Key == "defaultMapping":
			return relink(v)
		default:
			return v
		}
	})
}
