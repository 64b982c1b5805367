package repair

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// resolvedParameter is an item of a parameters array and the target of its $ref.
type resolvedParameter struct {
	entry    syntax.Value // the array item, which may be a reference
	target   syntax.Value
	name, in string
}

func (p Pass) readParameter(entry syntax.Value) resolvedParameter {
	target, _ := p.Spec.Links.FollowRefs(entry)
	return resolvedParameter{entry, target, target.GetProperty("name").ToString().Scalar, canonicalizeLocation(target.GetProperty("in").Scalar)}
}

// canonicalizeLocation returns the canonical form of the "in" value of a parameter, or "" if it is unknown.
func canonicalizeLocation(in string) string {
	for _, known := range []string{"query", "path", "header", "cookie", "querystring", "body", "formData"} {
		if strings.EqualFold(strings.TrimSpace(in), known) {
			return known
		}
	}
	return ""
}

func (param resolvedParameter) isBody() bool { return param.in == "body" || param.in == "formData" }
func (param resolvedParameter) isUsable() bool {
	return param.name != "" && param.in != "" && !param.isBody()
}

func (param resolvedParameter) matchesTemplate(template string) bool {
	return param.name == template || param.name == stripTemplateModifiers(template)
}

// withNameAndLocation returns an inlined copy of the parameter with the given name and in.
func (param resolvedParameter) withNameAndLocation(name, in string) resolvedParameter {
	param.name, param.in = name, in
	return param.withProperties(param.target.NewString("name", name), param.target.NewString("in", in))
}

// withProperties returns an inlined copy of the parameter with overrides set.
func (param resolvedParameter) withProperties(overrides ...syntax.Value) resolvedParameter {
	properties := param.target.ListChildren()
	for _, override := range overrides {
		properties.SetProperty(override)
	}
	param.target = param.target.WithChildren(properties).WithKey("")
	param.entry = param.target
	return param
}

// applyRefDescription applies a description that is a sibling of a parameter's $ref. Since OpenAPI 3.1 it overrides
// the target's.
func (p Pass) applyRefDescription(param resolvedParameter) resolvedParameter {
	if p.Spec.Version < oas.V31 || param.entry.GetProperty("$ref").Kind != syntax.String || param.entry.GetProperty("description").Kind != syntax.String {
		return param
	}
	return param.withProperties(p.repairReferenceObject(param.entry.ListChildren()).GetProperty("description"))
}

// applyMCPExtension applies an x-mcp that is a sibling of a parameter's $ref. OpenAPI ignores such a property, which
// would expose a parameter that its author hid.
func (param resolvedParameter) applyMCPExtension(entry syntax.Value) resolvedParameter {
	if extension := entry.GetProperty("x-mcp"); extension.IsPresent() && entry.GetProperty("$ref").Kind == syntax.String {
		return param.withProperties(extension)
	}
	return param
}

// listNonBodyEntries returns the entries of params, excluding body and formData parameters.
func listNonBodyEntries(params []resolvedParameter) syntax.ValueList {
	array := make(syntax.ValueList, 0, len(params))
	for _, param := range params {
		if !param.isBody() {
			array = append(array, param.entry)
		}
	}
	return array
}

// resolveParameters returns the valid parameters in array, deduplicated by location and name.
func (p Pass) resolveParameters(array syntax.Value, flags oas.ContextFlags, pathInfo pathContext) []resolvedParameter {
	if !array.IsPresent() {
		return nil
	}
	array.NodeType, array.Flags = oas.ArrayOf|oas.Parameter, flags
	array = p.coerceToExpectedType(array)
	params := make([]resolvedParameter, 0, array.CountItems())
	seen := make(map[[2]string]int, cap(params))
	for entry := range array.IterateChildren(syntax.Array) {
		param, ok := p.checkParameter(p.readParameter(entry), pathInfo)
		if !ok {
			continue
		}
		param = p.applyRefDescription(param).applyMCPExtension(entry)
		key := [2]string{param.in, param.name}
		if i, repeated := seen[key]; repeated {
			p.Diagnostics.AddEntry(diagnostic.Repaired, entry, "%s parameter %q is listed twice; the last one is used", param.in, param.name)
			params[i] = param
			continue
		}
		seen[key] = len(params)
		params = append(params, param)
	}
	return params
}

func (p Pass) checkParameter(param resolvedParameter, pathInfo pathContext) (resolvedParameter, bool) {
	inPath := slices.ContainsFunc(pathInfo.templates, param.matchesTemplate)
	switch {
	case !param.target.IsPresent():
		_, err := p.Spec.Links.FollowRefs(param.entry)
		param.entry.NodeType = oas.Parameter
		p.replaceBrokenReference(param.entry, param.entry.GetProperty("$ref"), err)
	case param.name == "" && param.in != "body":
		p.Diagnostics.AddEntry(diagnostic.Omitted, param.entry, "a parameter has no name")
	case param.in == "" && inPath:
		p.Diagnostics.AddEntry(diagnostic.Repaired, param.entry, "parameter %q has no location; the path has its name", param.name)
		return param.withNameAndLocation(param.name, "path"), true
	case param.in == "":
		p.Diagnostics.AddEntry(diagnostic.Omitted, param.entry, "parameter %q is not in the path, query, header or cookie", param.name)
	case param.in != "path" || inPath || pathInfo.isCallback:
		return param, true
	default:
		if i := slices.IndexFunc(pathInfo.templates, func(template string) bool { return isSimilarName(template, param.name) }); i >= 0 {
			p.Diagnostics.AddEntry(diagnostic.Repaired, param.entry, "path parameter %q is {%s} in the path", param.name, pathInfo.templates[i])
			return param.withNameAndLocation(stripTemplateModifiers(pathInfo.templates[i]), "path"), true
		}
		p.Diagnostics.AddEntry(diagnostic.Ignored, param.entry, "path parameter %q is not in the path", param.name)
	}
	return param, false
}

// isSimilarName compares a and b, ignoring case and separators.
func isSimilarName(a, b string) bool {
	plain := strings.NewReplacer("_", "", "-", "", " ", "", "{", "", "}", "")
	return strings.EqualFold(plain.Replace(a), plain.Replace(b))
}

// repairParameter repairs a parameter or a header.
func (p Pass) repairParameter(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	in := "header"
	if declaredValue := properties.GetProperty("in"); v.NodeType == oas.Parameter && declaredValue.IsPresent() {
		if in = canonicalizeLocation(declaredValue.Scalar); in != declaredValue.Scalar {
			p.Diagnostics.AddEntry(diagnostic.Repaired, declaredValue, "location %s is read as %q", declaredValue.FormatBrief(), in)
			properties.SetProperty(declaredValue.NewString("in", in))
		}
	}
	if v.NodeType == oas.Header {
		properties.RemoveProperty("name")
		properties.RemoveProperty("in")
	}
	if !properties.HasAnyKey("schema", "content") {
		if p.Spec.Version != oas.V20 {
			p.Diagnostics.AddEntry(diagnostic.Repaired, v, "%s %q has no schema; one is built from its keywords", in, syntax.SelectFirstPresent(properties.GetProperty("name"), v.NewString("", v.Key)).Scalar)
		}
		properties = p.convertSwaggerParameter(v, properties, in)
	}
	if flag := properties.GetProperty("schema").GetProperty("required"); flag.Kind == syntax.Bool && v.NodeType == oas.Parameter {
		p.Diagnostics.AddEntry(diagnostic.Repaired, flag, `"required" belongs on the parameter, not in its schema`)
		properties.AddIfAbsent(flag)
	}
	if in == "path" && !properties.GetProperty("required").ToBool().IsTrue() {
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "path parameter %q is always required", properties.GetProperty("name").Scalar)
		properties.SetProperty(v.NewBool("required", true))
	}
	if style := properties.GetProperty("style"); style.EqualsString("simple") && in == "query" {
		p.Diagnostics.AddEntry(diagnostic.Repaired, style, `style "simple" is not valid for a query parameter; read as "form" with commas`)
		properties.SetProperty(style.NewString("style", "form"))
		properties.AddIfAbsent(style.NewBool("explode", false))
	} else if style.IsPresent() && !slices.Contains(listAllowedStyles(in), style.Scalar) {
		p.Diagnostics.AddEntry(diagnostic.Ignored, style, "style %s is not valid for a %s parameter; the default is used", style.FormatBrief(), in)
		properties.RemoveProperty("style")
	}
	return properties
}

func listAllowedStyles(in string) []string {
	switch in {
	case "path":
		return []string{"simple", "label", "matrix"}
	case "query":
		return []string{"form", "spaceDelimited", "pipeDelimited", "deepObject"}
	case "cookie":
		return []string{"form", "cookie"}
	default:
		return []string{"simple"}
	}
}
