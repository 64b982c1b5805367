package typescript

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The first segments of a path. That of the arguments is optional.
const (
	argumentsSegment = "args"
	responseSegment  = "response"
)

// getOffsetPattern matches the suffix of a path that skips children, as in "response[120:]".
var getOffsetPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*)\[(\d{1,9}):\]$`) })

// An UnknownPathError is documented at its public alias, openapi.UnknownPathError.
type UnknownPathError struct {
	Parent, Name string
	Candidates   []string
}

func (e *UnknownPathError) Error() string {
	return fmt.Sprintf("%s has no property %q", e.Parent, e.Name)
}

// joinPath omits argumentsSegment unless the result would be ambiguous.
func joinPath(parent, name string) string {
	if first, _, _ := strings.Cut(name, "."); parent == argumentsSegment && first != argumentsSegment && first != responseSegment {
		return name
	}
	return parent + "." + name
}

// selectPath returns the type at path, as a root with its own path set.
func selectPath(arguments, response *typeNode, path string) (*typeNode, error) {
	offset := 0
	if match := getOffsetPattern().FindStringSubmatch(path); match != nil {
		path = match[1]
		offset, _ = strconv.Atoi(match[2]) // at most nine digits
	}
	current, currentPath := arguments, argumentsSegment
	if rest, ok := cutSegment(path, responseSegment); ok {
		current, currentPath, path = response, responseSegment, rest
	} else if rest, ok := cutSegment(path, argumentsSegment); ok {
		path = rest
	}
	for path != "" {
		properties := listProperties(current)
		matches, rest := matchProperties(properties, path)
		if matches != nil {
			current, currentPath, path = newUnion(matches), joinPath(currentPath, matches[0].name), rest
		} else if rest, ok := cutSegment(path, "items"); ok && current.kind == kindArray {
			current, path = current.children[0], rest
		} else {
			return nil, newUnknownPathError(currentPath, path, properties)
		}
	}
	current.path, current.isProperty = currentPath, false
	if offset > 0 {
		list := findOutermostList(current)
		if count := len(list.listChildren()); offset >= count {
			return nil, fmt.Errorf("the offset %d is out of range; %s has %d entries", offset, currentPath, count)
		}
		list.children, list.identity = list.children[offset:], nil
		current.skippedCount = offset
	}
	return current, nil
}

// cutSegment removes name from the start of path, with any "[]" and the dot that follow it.
func cutSegment(path, name string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(path, name); !ok {
		return "", false
	}
	for strings.HasPrefix(rest, "[]") {
		rest = rest[len("[]"):]
	}
	if rest == "" {
		return "", true
	}
	return strings.CutPrefix(rest, ".")
}

// matchProperties returns the distinct properties with the longest name that starts path. A name may contain dots.
func matchProperties(properties []*typeNode, path string) (matches []*typeNode, rest string) {
	seen := map[any]bool{}
	for _, property := range properties {
		remainder, ok := cutSegment(path, property.name)
		if !ok || matches != nil && len(property.name) < len(matches[0].name) {
			continue
		}
		if matches != nil && len(property.name) > len(matches[0].name) {
			matches = nil
			clear(seen)
		}
		if !seen[property.merged] {
			seen[property.merged], property.isProperty = true, false
			matches, rest = append(matches, property), remainder
		}
	}
	return matches, rest
}

// listProperties returns the properties of the nearest objects in root, through arrays, maps, unions and intersections.
func listProperties(root *typeNode) (properties []*typeNode) {
	seen := map[any]bool{}
	for pending := []*typeNode{root}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if n.kind == kindEnum || n.identity != nil && seen[n.identity] {
			continue
		}
		seen[n.identity] = true
		if n.kind == kindObject {
			properties = append(properties, n.listChildren()...)
		} else {
			pending = append(pending, n.listChildren()...)
		}
	}
	return properties
}

// findOutermostList returns the object, union or enum that an offset applies to, or a scalar if n has none.
func findOutermostList(n *typeNode) *typeNode {
	for n.hasFixedChildren() {
		n = n.children[0]
	}
	return n
}

func newUnknownPathError(parent, rest string, properties []*typeNode) error {
	name, _, _ := strings.Cut(rest, ".")
	var candidates []string
	for _, property := range properties {
		candidates = append(candidates, property.name)
	}
	slices.Sort(candidates)
	return &UnknownPathError{Parent: parent, Name: name, Candidates: slices.Compact(candidates)}
}
