package pagination

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// parseLink returns the target of the first link of a relation in Link headers (RFC 8288).
func parseLink(headers []string, relation string) string {
	for _, header := range headers {
		for link := range strings.SplitSeq(header, "<") {
			target, parameters, _ := strings.Cut(link, ">")
			for parameter := range strings.SplitSeq(strings.ToLower(parameters), ";") {
				name, value, _ := strings.Cut(parameter, "=")
				if strings.TrimSpace(name) == "rel" && slices.Contains(strings.Fields(strings.Trim(value, "\"', \t")), relation) {
					return strings.TrimSpace(target)
				}
			}
		}
	}
	return ""
}

// findLinkChanges returns the argument changes that make the operation request link. It returns nil if they would fetch
// the same page again, because the link's position parameter is not an argument.
func (f *pageFinder) findLinkChanges(link string) []argumentChange {
	target, err := url.Parse(link)
	if err != nil {
		return nil
	}
	target.RawQuery = strings.ReplaceAll(target.RawQuery, ";", "%3B") // Query would drop the pair
	sentQuery, arguments := f.response.URL.Query(), f.listArguments()
	changes := findPathChanges(f.operation.Path, target.Path, arguments)
	query, areAllArguments := target.Query(), true
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if sentQuery.Has(name) && slices.Equal(sentQuery[name], query[name]) {
			continue
		}
		if argument, ok := findArgument(arguments, "query", name); ok && !slices.ContainsFunc(query[name], isMasked) {
			changes = append(changes, argumentChange{argument, query[name]})
		} else {
			areAllArguments = false
		}
	}
	changes = slices.DeleteFunc(changes, func(c argumentChange) bool { return !f.isChanged(c) })
	if !areAllArguments && !slices.ContainsFunc(changes, func(c argumentChange) bool { return isPaginationName(normalizeName(c.argument.WireName)) }) {
		return nil
	}
	return changes
}

// findPathChanges reads a pagination argument from the path, as in /items/{page}. path may start with a base path, so
// it is aligned with the end of template.
func findPathChanges(template, path string, arguments []openapi.Argument) []argumentChange {
	templateSegments := strings.Split(strings.Trim(template, "/"), "/")
	pathSegments := strings.Split(strings.Trim(path, "/"), "/")
	if len(pathSegments) < len(templateSegments) {
		return nil
	}
	var changes []argumentChange
	for i, segment := range pathSegments[len(pathSegments)-len(templateSegments):] {
		argument, ok := findArgument(arguments, "path", strings.Trim(templateSegments[i], "{}"))
		switch {
		case !strings.Contains(templateSegments[i], "{") && segment != templateSegments[i]:
			return nil
		case ok && segment != "" && !isMasked(segment) && strings.HasPrefix(templateSegments[i], "{") && isPaginationName(normalizeName(argument.WireName)):
			changes = append(changes, argumentChange{argument, []string{segment}})
		}
	}
	return changes
}

// isMasked reports whether a secret was removed from value, which therefore must not be sent back.
func isMasked(value string) bool { return strings.Contains(value, credential.Mask) }

func findArgument(arguments []openapi.Argument, in, wireName string) (openapi.Argument, bool) {
	for _, argument := range arguments {
		if argument.In == in && argument.WireName == wireName {
			return argument, true
		}
	}
	return openapi.Argument{}, false
}
