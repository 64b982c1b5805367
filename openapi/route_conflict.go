package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/serialize"
)

// variableMark replaces a variable in a path shape.
const variableMark = "{}"

// A pathMatcher matches the decoded paths that a router could dispatch to one operation.
type pathMatcher struct {
	operation *Operation
	// shape is the result of getPathShape, and segments its parts between slashes.
	shape    string
	segments []string
	// isExcluded is true for an operation that is hidden, filtered out, or removed by an overlay.
	isExcluded bool
	// getPattern returns an expression with one group for each variable.
	getPattern func() *regexp.Regexp
}

// getPathShape returns a path template with variableMark for each variable, and without query or fragment.
func getPathShape(path string) string {
	var shape strings.Builder
	for _, p := range binding.ParsePathTemplate(path).Path {
		if p.IsVariable {
			shape.WriteString(variableMark)
		} else {
			shape.WriteString(p.Text)
		}
	}
	return shape.String()
}

// getPathMatchers returns a matcher for each operation of the unfiltered spec that has the method.
func (a *API) getPathMatchers(method string) []*pathMatcher {
	a.matchersOnce.Do(func() {
		a.matchersByMethod = map[string][]*pathMatcher{}
		for i, o := range append(a.listAllOperations(), a.listRemovedOperations()...) {
			m := &pathMatcher{operation: o, shape: getPathShape(o.Path), isExcluded: i >= len(a.Operations) || a.isFilteredOut(o)}
			m.segments = strings.Split(strings.TrimRight(m.shape, "/"), "/")
			m.getPattern = sync.OnceValue(m.compilePattern)
			a.matchersByMethod[o.Method] = append(a.matchersByMethod[o.Method], m)
		}
	})
	return a.matchersByMethod[method]
}

// listRemovedOperations returns an operation, with a method and a path only, for each route that an overlay removed.
func (a *API) listRemovedOperations() (removed []*Operation) {
	remains := map[normalize.Route]bool{}
	for _, o := range a.listAllOperations() {
		remains[normalize.Route{Method: o.Method, Path: o.Path}] = true
	}
	for _, route := range a.doc.RoutesBeforeOverlays {
		if !remains[route] {
			removed = append(removed, &Operation{Method: route.Method, Path: route.Path, api: a})
		}
	}
	return removed
}

func (a *API) isFilteredOut(o *Operation) bool {
	return a.options.IsFilteredOut != nil && a.options.IsFilteredOut(o)
}

// compilePattern allows trailing slashes, which routers ignore or redirect. For an excluded operation it also assumes the most
// permissive router: one that ignores case and merges repeated slashes.
func (m *pathMatcher) compilePattern() *regexp.Regexp {
	flags, slash := "(?s)", "/"
	if m.isExcluded {
		flags, slash = "(?is)", "/+"
	}
	mayEndInPath := m.isExcluded && m.operation.api.getBackendBehavior().omitsPathConverters
	tokens := binding.ParsePathTemplate(m.operation.Path).Path
	var expression strings.Builder
	for i, p := range tokens {
		isLast := i == len(tokens)-1
		switch {
		case p.IsVariable && (p.SpansSegments() || isLast && mayEndInPath):
			expression.WriteString("(.+)")
		case p.IsVariable:
			expression.WriteString("([^/]+)")
		default:
			literal := strings.ToValidUTF8(unescapePath(p.Text), "\uFFFD")
			if isLast {
				literal = strings.TrimRight(literal, "/")
			}
			expression.WriteString(strings.ReplaceAll(regexp.QuoteMeta(literal), "/", slash))
		}
	}
	// Quoted literals fail to compile only past the size limit of regexp, which no routable path reaches.
	pattern, _ := regexp.Compile(flags + "^" + expression.String() + "/*$")
	return pattern
}

// unescapePath returns text unchanged if it has an invalid escape.
func unescapePath(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// conflictCandidates contains the other operations that the path values of one operation could reach.
type conflictCandidates struct {
	// all applies to an empty value, and forbidden, its subset by mustNotReach, to a value with a slash.
	all, forbidden []*pathMatcher
	// sameDepth is the subset of forbidden that any other value can reach.
	sameDepth []*pathMatcher
}

func (o *Operation) findConflictCandidates() (found conflictCandidates) {
	shape := getPathShape(o.Path)
	if !strings.Contains(shape, variableMark) {
		return found
	}
	segments := strings.Split(strings.TrimRight(shape, "/"), "/")
	for _, m := range o.api.getPathMatchers(o.Method) {
		if m.shape == shape || !m.sharesPrefix(segments) {
			continue
		}
		if found.all = append(found.all, m); !o.mustNotReach(m) {
			continue
		}
		found.forbidden = append(found.forbidden, m)
		if slices.EqualFunc(segments, m.segments, segmentsOverlap) {
			found.sameDepth = append(found.sameDepth, m)
		}
	}
	return found
}

// selectForValues returns the candidates that apply to the values at spans of the escaped path.
func (c *conflictCandidates) selectForValues(path []byte, spans []serialize.ValueSpan) []*pathMatcher {
	selected := c.sameDepth
	for _, span := range spans {
		switch value := path[span.Start:span.End]; {
		case len(value) == 0:
			return c.all
		case bytes.ContainsAny(value, "/%"):
			selected = c.forbidden
		}
	}
	return selected
}

// sharesPrefix compares the segments that precede the first variable of either path.
func (m *pathMatcher) sharesPrefix(segments []string) bool {
	for i := range min(len(segments), len(m.segments)) {
		if strings.Contains(segments[i], variableMark) || strings.Contains(m.segments[i], variableMark) {
			break
		}
		if !segmentsOverlap(segments[i], m.segments[i]) {
			return false
		}
	}
	return true
}

func segmentsOverlap(a, b string) bool {
	return strings.Contains(a, variableMark) || strings.Contains(b, variableMark) || strings.EqualFold(unescapePath(a), unescapePath(b))
}

// mustNotReach is false only where one read may reach another that the caller could have called directly.
func (o *Operation) mustNotReach(m *pathMatcher) bool {
	other := m.operation
	return m.isExcluded || !o.GetEffect().IsRead() || !other.GetEffect().IsRead() || o.IsTrustedRead() && !other.IsTrustedRead() ||
		o.api.getBackendBehavior().decodesPathBeforeRouting
}

// checkRouteConflicts rejects a path in which a value supplies a literal or a slash of another operation's template, or in which
// an empty value produces the path of another operation.
func (c *conflictCandidates) checkRouteConflicts(path []byte, spans []serialize.ValueSpan) error {
	candidates := c.selectForValues(path, spans)
	if len(candidates) == 0 {
		return nil
	}
	escaped := string(path)
	decoded := unescapePath(escaped)
	getDecodedOffset := func(offset int) int { return offset - 2*strings.Count(escaped[:offset], "%") }
	for _, m := range candidates {
		groups := m.findVariableRanges(decoded)
		if groups == nil {
			continue
		}
		for _, span := range spans {
			if !isCoveredByGroups(getDecodedOffset(span.Start), getDecodedOffset(span.End), groups) {
				return serialize.NewArgumentError(span.ArgumentName, m.describeConflict())
			}
		}
	}
	return nil
}

// findVariableRanges returns the start and end offset of each variable in path, or nil if path does not match.
func (m *pathMatcher) findVariableRanges(path string) []int {
	if pattern := m.getPattern(); pattern != nil {
		if offsets := pattern.FindStringSubmatchIndex(path); offsets != nil {
			return offsets[2:]
		}
	}
	return nil
}

// isCoveredByGroups reports whether the range is non-empty and lies inside one group.
func isCoveredByGroups(start, end int, groups []int) bool {
	for group := range slices.Chunk(groups, 2) {
		if start < end && group[0] <= start && end <= group[1] {
			return true
		}
	}
	return false
}

// describeConflict does not name an excluded operation.
func (m *pathMatcher) describeConflict() error {
	if m.isExcluded {
		return errors.New("has a value that would route the request to another operation, which is not available")
	}
	o := m.operation
	return fmt.Errorf("has a value that would route the request to another operation, %s %s; call %s for that", o.Method, o.Path, o.Name)
}
