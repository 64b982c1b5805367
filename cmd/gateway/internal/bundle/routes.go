package bundle

import (
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// variableSegment stands for a path segment that has a variable. No literal segment is empty.
const variableSegment = ""

// routeSet maps a method to the segments of each served path that has a variable.
type routeSet map[string][][]string

func newRouteSet(operations []*openapi.Operation) routeSet {
	routes := routeSet{}
	for _, operation := range operations {
		if strings.Contains(operation.Path, "{") {
			routes[operation.Method] = append(routes[operation.Method], splitTemplate(operation.Path))
		}
	}
	return routes
}

// canReach reports whether some path value of a served operation could make a router choose this route. It assumes the
// most permissive router, so it is true whenever the gateway would reject such a value.
func (routes routeSet) canReach(method, path string) bool {
	segments := splitTemplate(path)
	endsInVariable := len(segments) > 0 && segments[len(segments)-1] == variableSegment
	// FastAPI does not mark a last variable that spans segments; other specs use {+name}, {name*} or {name=**}.
	spansAnywhere := strings.ContainsAny(path, "+*=:")
	spansSegments := func(index int) bool {
		return segments[index] == variableSegment && (spansAnywhere || endsInVariable && index == len(segments)-1)
	}
	for _, served := range routes[method] {
		if matchTemplates(served, segments, spansSegments) {
			return true
		}
	}
	return false
}

// splitTemplate returns the non-empty segments of a path template, decoded and in lower case.
func splitTemplate(path string) []string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = strings.TrimSuffix(path[:end], "{")
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	segments := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' })
	for index, segment := range segments {
		if strings.ContainsAny(segment, "{}") {
			segments[index] = variableSegment
		}
	}
	return segments
}

// matchTemplates reports whether some path matches both templates. A variable of served matches any number of segments,
// since its value may contain slashes; one of other matches several if spansSegments is true for its index.
func matchTemplates(served, other []string, spansSegments func(index int) bool) bool {
	// matched[count] is true if the segments of served so far can match the first count segments of other.
	matched := make([]bool, len(other)+1)
	matched[0] = true
	for _, segment := range served {
		isVariable := segment == variableSegment
		diagonal := matched[0]
		matched[0] = matched[0] && isVariable
		hasMatch := matched[0]
		for index, otherSegment := range other {
			above := matched[index+1]
			matched[index+1] = diagonal && (segment == otherSegment || otherSegment == variableSegment) ||
				isVariable && (above || matched[index]) || above && spansSegments(index)
			diagonal, hasMatch = above, hasMatch || matched[index+1]
		}
		if !hasMatch {
			return false
		}
	}
	return matched[len(other)]
}
