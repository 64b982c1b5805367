package overlay

import (
	"encoding/json"

	"github.com/theory/jsonpath/spec"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// mutableNode is a copy-on-write value. Only the ancestors of a target are materialized; the rest of the document
// stays on its tape.
type mutableNode struct {
	value     syntax.Value
	parent    *mutableNode
	children  []*mutableNode          // nil until loadChildren
	index     map[string]*mutableNode // children by key, built on demand
	cached    any                     // the result of getGoValue, until a descendant changes
	isRemoved bool
}

func (n *mutableNode) loadChildren() {
	if n.children != nil {
		return
	}
	n.children = []*mutableNode{}
	properties, _ := n.cached.(map[string]any)
	items, _ := n.cached.([]any)
	for i, v := range n.value.ListChildren() {
		child := &mutableNode{value: v, parent: n, cached: properties[v.Key]}
		if items != nil {
			child.cached = items[i]
		}
		n.children = append(n.children, child)
	}
}

func (n *mutableNode) getProperty(name string) *mutableNode {
	if n.loadChildren(); n.index == nil {
		n.index = make(map[string]*mutableNode, len(n.children))
		for _, child := range n.children {
			n.index[child.value.Key] = child
		}
	}
	return n.index[name]
}

func (n *mutableNode) getChild(step spec.NormalSelector) *mutableNode {
	if name, ok := step.(spec.Name); ok {
		return n.getProperty(string(name))
	}
	index, _ := step.(spec.Index)
	n.loadChildren()
	return n.children[index]
}

// getDepth returns the number of ancestors of n.
func (n *mutableNode) getDepth() int {
	if n.parent == nil {
		return 0
	}
	return n.parent.getDepth() + 1
}

func (n *mutableNode) invalidateCache() {
	for ; n != nil; n = n.parent {
		n.cached = nil
	}
}

func (n *mutableNode) appendChild(v syntax.Value) {
	n.loadChildren()
	child := &mutableNode{value: v, parent: n}
	n.children = append(n.children, child)
	if n.index != nil {
		n.index[v.Key] = child
	}
	n.invalidateCache()
}

// applyUpdate merges objects, appends to arrays and replaces scalars.
func (n *mutableNode) applyUpdate(update syntax.Value) error {
	switch {
	case n.value.Kind == syntax.Array && update.Kind != syntax.Array:
		n.appendChild(update.WithKey(""))
	case n.value.Kind != update.Kind && max(n.value.Kind, update.Kind) >= syntax.Array:
		return update.NewError("the update is %s, and cannot be merged into %s", update.FormatBrief(), n.value.FormatBrief())
	default:
		n.mergeValue(update)
	}
	return nil
}

func (n *mutableNode) mergeValue(update syntax.Value) {
	if n.value.Kind != update.Kind || update.Kind < syntax.Array {
		n.value, n.children, n.index = update.WithKey(n.value.Key), nil, nil
		n.invalidateCache()
		return
	}
	for _, v := range update.ListChildren() {
		if update.Kind == syntax.Object && n.getProperty(v.Key) != nil {
			n.getProperty(v.Key).mergeValue(v)
		} else {
			n.appendChild(v)
		}
	}
}

func (n *mutableNode) buildValue() syntax.Value {
	if n.children == nil {
		return n.value
	}
	children := make(syntax.ValueList, len(n.children))
	for i, child := range n.children {
		children[i] = child.buildValue()
	}
	return n.value.WithChildren(children)
}

// getGoValue returns the value as encoding/json would decode it, which the JSONPath library requires.
func (n *mutableNode) getGoValue() any {
	switch {
	case n.cached != nil:
	case n.children == nil:
		n.cached = toGoValue(n.value)
	case n.value.Kind == syntax.Array:
		items := make([]any, len(n.children))
		for i, child := range n.children {
			items[i] = child.getGoValue()
		}
		n.cached = items
	default:
		properties := make(map[string]any, len(n.children))
		for _, child := range n.children {
			properties[child.value.Key] = child.getGoValue()
		}
		n.cached = properties
	}
	return n.cached
}

func toGoValue(v syntax.Value) any {
	switch v.Kind {
	case syntax.Object:
		properties := map[string]any{}
		for _, property := range v.ListChildren() {
			properties[property.Key] = toGoValue(property)
		}
		return properties
	case syntax.Array:
		items := []any{}
		for _, item := range v.ListChildren() {
			items = append(items, toGoValue(item))
		}
		return items
	case syntax.String:
		return v.Scalar
	case syntax.Number:
		return json.Number(v.Scalar)
	case syntax.Bool:
		return v.IsTrue()
	default:
		return nil
	}
}
