package coerce

import (
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A pathNode is one level of the value that flattened keys such as rows[0].text describe.
type pathNode struct {
	leaf     *jsontape.Value
	names    []string // of the children, in order of appearance
	children map[string]*pathNode
	isArray  bool
}

// A pathSegment is a property name or an array index of a flattened key.
type pathSegment struct {
	name    string
	isIndex bool
}

// nestFlattenedKeys replaces the forbidden properties of v whose names are paths into a declared property by that
// property. It returns v if two keys conflict or an array would have a gap.
func (vd *validator) nestFlattenedKeys(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	parseKey := func(name *jsontape.Value) []pathSegment {
		if vd.findPropertyRule(s, name, 0) != nil || !vd.forbidsName(s, name) {
			return nil
		}
		if path := parseFlattenedKey(vd.GetString(name)); len(path) > 1 && s.object.byName[path[0].name] != nil && !s.declaresProperty(vd.GetString(name)) {
			return path
		}
		return nil
	}
	hasPath := false
	for name := range vd.IterateProperties(v) {
		hasPath = hasPath || parseKey(name) != nil
	}
	if !hasPath || vd.checkValue(s, v) != invalid {
		return v
	}
	root := &pathNode{}
	for name, propertyValue := range vd.IterateProperties(v) {
		path := parseKey(name)
		if path == nil {
			path = []pathSegment{{name: vd.GetString(name)}}
		}
		if vd.steps += len(path); !root.insertLeaf(path, propertyValue) {
			return v
		}
	}
	if nested := vd.buildNestedValue(root, v); nested != nil {
		return nested
	}
	return v
}

// parseFlattenedKey splits a.b[0][c] into its segments. It returns nil for malformed syntax.
func parseFlattenedKey(key string) (path []pathSegment) {
	for key != "" && len(path) < jsontape.MaxNesting {
		var segment pathSegment
		if rest, isBracketed := strings.CutPrefix(key, "["); isBracketed && path != nil {
			var isClosed bool
			if segment.name, key, isClosed = strings.Cut(rest, "]"); !isClosed {
				return nil
			}
			segment.isIndex = strings.Trim(segment.name, "0123456789") == ""
		} else {
			rest, hasDot := strings.CutPrefix(key, ".")
			if hasDot != (path != nil) {
				return nil
			}
			end := strings.IndexAny(rest, ".[")
			if end < 0 {
				end = len(rest)
			}
			segment.name, key = rest[:end], rest[end:]
		}
		if segment.name == "" {
			return nil
		}
		path = append(path, segment)
	}
	if key != "" {
		return nil
	}
	return path
}

// insertLeaf reports false if path is in use, passes through a leaf, or mixes indexes and names at one level.
func (n *pathNode) insertLeaf(path []pathSegment, leaf *jsontape.Value) bool {
	for _, segment := range path {
		if n.leaf != nil || n.children != nil && n.isArray != segment.isIndex {
			return false
		}
		if n.children == nil {
			n.children, n.isArray = map[string]*pathNode{}, segment.isIndex
		}
		if n.children[segment.name] == nil {
			n.children[segment.name], n.names = &pathNode{}, append(n.names, segment.name)
		}
		n = n.children[segment.name]
	}
	isFree := n.leaf == nil && n.children == nil
	n.leaf = leaf
	return isFree
}

// buildNestedValue returns the value of n as a replacement for old, or nil if the indexes of an array are not 0 to
// its length.
func (vd *validator) buildNestedValue(n *pathNode, old *jsontape.Value) *jsontape.Value {
	if n.leaf != nil {
		return n.leaf
	}
	kind := jsontape.ObjectType
	var children []jsontape.Value
	for i, name := range n.names {
		if n.isArray {
			kind, name = jsontape.ArrayType, strconv.Itoa(i)
		} else {
			children = append(children, *vd.ReplaceWithString(&jsontape.Value{}, 0, []byte(name)))
		}
		child := n.children[name]
		if child == nil {
			return nil
		}
		childValue := vd.buildNestedValue(child, &jsontape.Value{Edits: editNested})
		if childValue == nil {
			return nil
		}
		children = append(children, *childValue)
	}
	return vd.NewContainer(old, kind, children...)
}
