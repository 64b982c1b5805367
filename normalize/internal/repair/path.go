package repair

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// repairPaths adds a missing leading slash to each path and converts colon templates.
func (p Pass) repairPaths(properties syntax.ValueList) syntax.ValueList {
	var index map[string]int // built for the first path that changes
	for i, item := range properties {
		path := item.Key
		if item.IsExtension() {
			continue
		}
		if path = strings.TrimSpace(path); !strings.HasPrefix(path, "/") {
			path = "/" + path
		}
		if strings.Contains(path, "/:") {
			path = p.convertColonTemplates(path, item)
		}
		if path == item.Key {
			continue
		}
		if index == nil {
			index = properties.BuildIndex()
		}
		if _, taken := index[path]; taken {
			p.Diagnostics.AddEntry(diagnostic.Omitted, item, "path %s is a duplicate of %q, which is used", item.FormatKey(), path)
			properties[i] = syntax.Value{}
			continue
		}
		p.Diagnostics.AddEntry(diagnostic.Repaired, item, "path %s is read as %q", item.FormatKey(), path)
		properties[i].Key, index[path] = path, i
	}
	return properties.RemoveMissing()
}

// convertColonTemplates converts /:id to /{id} if id is a declared path parameter.
func (p Pass) convertColonTemplates(path string, item syntax.Value) string {
	declared := map[string]bool{}
	for _, container := range append(item.ListProperties(), item) {
		for _, entry := range container.GetProperty("parameters").ListItems() {
			if param := p.readParameter(entry); param.in == "path" {
				declared[":"+param.name] = true
			}
		}
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if declared[segment] {
			segments[i] = "{" + segment[1:] + "}"
		}
	}
	return strings.Join(segments, "/")
}

// listTemplateNames returns the template expressions in path, excluding the query expansions of RFC 6570.
func listTemplateNames(path string) []string {
	var names []string
	for {
		_, rest, opens := strings.Cut(path, "{")
		name, rest, closes := strings.Cut(rest, "}")
		if !opens || !closes {
			return names
		}
		if name != "" && !strings.ContainsAny(name[:1], "?&") {
			names = append(names, name)
		}
		path = rest
	}
}

// stripTemplateModifiers returns the variable name in {+name}, {name*}, {name+}, {name=things/*} or {name:path}.
func stripTemplateModifiers(template string) string {
	if i := strings.IndexAny(template, "=:"); i > 0 {
		template = template[:i]
	}
	return strings.Trim(template, "+*")
}

// pathContext is the state that the operations of a path item share.
type pathContext struct {
	templates         []string
	requiredTemplates []string // those before any ? or #, which require a path parameter
	sharedParameters  []resolvedParameter
	unresolvedRefs    syntax.ValueList // the unresolved references among the shared parameters
	isCallback        bool             // the path is a runtime expression and has no templates
}

func (p Pass) repairPathItem(v syntax.Value, properties syntax.ValueList) syntax.ValueList {
	pathInfo := pathContext{isCallback: v.Flags&oas.InCallback != 0}
	if !pathInfo.isCallback {
		pathInfo.templates = listTemplateNames(v.Key)
		pathInfo.requiredTemplates = pathInfo.templates
		if i := strings.IndexAny(v.Key, "?#"); i >= 0 {
			pathInfo.requiredTemplates = listTemplateNames(v.Key[:i])
		}
	}
	if array := properties.GetProperty("parameters"); array.IsPresent() {
		pathInfo.sharedParameters = p.resolveParameters(array, v.Flags, pathInfo)
		pathInfo.unresolvedRefs = p.findUnresolvedParameters(array, len(pathInfo.sharedParameters), pathInfo)
		properties.SetProperty(array.NewArray("parameters", listNonBodyEntries(pathInfo.sharedParameters)...))
	}
	for i, property := range properties {
		f, known := oas.PathItem.FindField(property.Key)
		if lower := strings.ToLower(property.Key); !known && !properties.HasKey(lower) {
			if f, _ = oas.PathItem.FindField(lower); f.NodeType == oas.Operation {
				p.Diagnostics.AddEntry(diagnostic.Repaired, property, "method %s is read as %q", property.FormatKey(), lower)
				property.Key = lower
			}
		}
		if f.NodeType == oas.Operation {
			properties[i] = p.bindOperation(property, v.Flags, pathInfo)
		} else if f.NodeType == oas.MapOf|oas.Operation && property.Kind == syntax.Object {
			properties[i] = property.WithChildren(property.ListChildren().MapInPlace(func(op syntax.Value) syntax.Value { return p.bindOperation(op, v.Flags, pathInfo) }))
		}
	}
	return properties
}

// bindOperation applies the repairs that depend on both an operation and its path item: path parameters, and the body
// and formData parameters of Swagger 2.0.
func (p Pass) bindOperation(op syntax.Value, flags oas.ContextFlags, pathInfo pathContext) syntax.Value {
	op.NodeType, op.Flags = oas.Operation, flags
	if op = p.coerceToExpectedType(op); !op.IsPresent() {
		return op
	}
	array := op.GetProperty("parameters")
	own := p.resolveParameters(array, op.Flags, pathInfo)
	unresolved := slices.Concat(pathInfo.unresolvedRefs, p.findUnresolvedParameters(array, len(own), pathInfo), p.findUnresolvedRef(op.GetProperty("requestBody")))
	hasParameter := func(isMatch func(resolvedParameter) bool) bool {
		return slices.ContainsFunc(pathInfo.sharedParameters, isMatch) || slices.ContainsFunc(own, isMatch)
	}
	for _, template := range pathInfo.requiredTemplates {
		if !hasParameter(func(param resolvedParameter) bool { return param.in == "path" && param.matchesTemplate(template) }) {
			p.Diagnostics.AddEntry(diagnostic.Repaired, op, "{%s} in the path has no parameter; a string parameter is added", template)
			own = append(own, newPathParameter(op, stripTemplateModifiers(template)))
		}
	}
	properties, duplicates := op.ListChildrenAndDuplicates(nil)
	p.reportDuplicates(duplicates)
	if kept := listNonBodyEntries(own); array.IsPresent() || len(kept) > 0 {
		properties.SetProperty(syntax.SelectFirstPresent(array, op).NewArray("parameters", kept...))
	}
	if hasParameter(resolvedParameter.isBody) {
		properties.AddIfAbsent(p.buildSwaggerBody(op, slices.Concat(pathInfo.sharedParameters, own)))
	}
	if len(unresolved) > 0 {
		properties.SetProperty(op.NewArray(UnresolvedRefsExtension, unresolved...))
	}
	return op.WithChildren(properties)
}

func newPathParameter(position syntax.Value, name string) resolvedParameter {
	entry := position.NewObject("", position.NewString("name", name), position.NewString("in", "path"), position.NewBool("required", true),
		position.NewObject("schema", position.NewString("type", "string")))
	return resolvedParameter{entry: entry, target: entry, name: name, in: "path"}
}
