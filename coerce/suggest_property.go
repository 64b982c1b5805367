package coerce

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// synonymGroups lists folded names that different APIs give to the same argument.
var synonymGroups = [][]string{
	{"limit", "perpage", "pagesize", "maxresults", "pagelen"},
	{"offset", "skip", "startat"},
	{"q", "query", "search", "keyword", "keywords"},
	{"sort", "sortby", "orderby", "ordering"},
}

// suggestProperties returns the names or dotted paths that the unknown property of object may stand for, or nil.
func (vd *validator) suggestProperties(owner *compiledSchema, object *jsontape.Value, name string, value *jsontape.Value) []string {
	known := owner.listPropertyNames()
	isAbsent := func(candidate string) bool { return vd.GetProperty(object, candidate) == nil }
	if synonym := findSynonym(name, known); synonym != "" && isAbsent(synonym) {
		return []string{synonym}
	}
	if paths := listNestedPaths(owner, name); len(paths) > 0 {
		return paths
	}
	if names := SuggestNames(name, known); len(names) > 0 && isAbsent(names[0]) {
		return names[:1]
	}
	missing := slices.DeleteFunc(slices.Clone(owner.object.properties), func(p *propertyRule) bool { return !p.required || !isAbsent(p.name) })
	if len(missing) == 1 && vd.checkBranch(missing[0].schema, value) != invalid {
		return []string{missing[0].name}
	}
	return nil
}

// findSynonym returns the first candidate in the synonym group of name, or "".
func findSynonym(name string, candidates []string) string {
	for _, group := range synonymGroups {
		if !slices.Contains(group, foldName(name)) {
			continue
		}
		if index := slices.IndexFunc(candidates, func(candidate string) bool { return slices.Contains(group, foldName(candidate)) }); index >= 0 {
			return candidates[index]
		}
	}
	return ""
}

// listNestedPaths returns "parent.name" for up to maxSuggestions properties of owner whose schema declares name.
func listNestedPaths(owner *compiledSchema, name string) (paths []string) {
	for _, p := range owner.object.properties {
		if len(paths) < maxSuggestions && p.schema.declaresProperty(name) {
			paths = append(paths, p.name+"."+name)
		}
	}
	return paths
}
