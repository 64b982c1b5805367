package normalize

import (
	"io"
	"iter"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// Kind is the JSON type of a [Node].
type Kind uint8

// The kinds of node. Missing is the kind of a nil *Node.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String returns the kind's name in lower case.
func (k Kind) String() string { return syntax.Kind(k).String() }

// Node is one value of a normalized document. It is read-only and safe for concurrent use. Each position in the
// document always has the same *Node, so pointers can be cache keys. Every method accepts a nil receiver, which
// represents a missing value.
type Node struct {
	value    syntax.Value
	children atomic.Pointer[childNodes] // nil until the first access to a child
}

type childNodes struct {
	nodes []Node
	index map[string]int // only for objects with more than syntax.MaxLinearSearchLength properties
}

// Kind returns the node's JSON type.
func (n *Node) Kind() Kind {
	if n == nil {
		return Missing
	}
	return Kind(n.value.Kind)
}

// Text returns the value of a string or the exact literal of a number, else "".
func (n *Node) Text() string {
	if kind := n.Kind(); kind != String && kind != Number {
		return ""
	}
	return n.value.Scalar
}

// Bool reports whether the node is the boolean true.
func (n *Node) Bool() bool { return n != nil && n.value.IsTrue() }

// Len returns the number of properties or items, else 0.
func (n *Node) Len() int {
	if n.Kind() < Array {
		return 0
	}
	return len(n.loadChildren().nodes)
}

// Get returns the property key of an object, or nil.
func (n *Node) Get(key string) *Node {
	if n.Kind() != Object {
		return nil
	}
	c := n.loadChildren()
	if c.index != nil {
		if i, ok := c.index[key]; ok {
			return &c.nodes[i]
		}
		return nil
	}
	for i := range c.nodes {
		if c.nodes[i].value.Key == key {
			return &c.nodes[i]
		}
	}
	return nil
}

// Members yields the properties of an object in document order. Keys are unique.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		nodes := n.listChildren(Object)
		for i := range nodes {
			if !yield(nodes[i].value.Key, &nodes[i]) {
				return
			}
		}
	}
}

// Items yields an array's items in order.
func (n *Node) Items() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		nodes := n.listChildren(Array)
		for i := range nodes {
			if !yield(&nodes[i]) {
				return
			}
		}
	}
}

// AppendJSON appends the node as compact JSON. A nil node is written as null.
func (n *Node) AppendJSON(dst []byte) []byte {
	if n == nil {
		return append(dst, "null"...)
	}
	return syntax.AppendJSON(dst, n.value)
}

func (n *Node) listChildren(kind Kind) []Node {
	if n.Kind() != kind {
		return nil
	}
	return n.loadChildren().nodes
}

// loadChildren normalizes one level. Among concurrent callers the first result is kept, which keeps pointers stable
// without a lock.
func (n *Node) loadChildren() *childNodes {
	if c := n.children.Load(); c != nil {
		return c
	}
	n.children.CompareAndSwap(nil, getSharedChildNodes(n.value))
	return n.children.Load()
}

// getSharedChildNodes returns the same child nodes for parameters with identical JSON, so that they share one entry
// in every cache. Generated specs repeat a parameter thousands of times.
func getSharedChildNodes(v syntax.Value) *childNodes {
	if isRepeatedByAliases(v) {
		return getAliasedChildNodes(v)
	}
	if v.NodeType != oas.Parameter || v.Rebuilt != nil || v.Flags != 0 {
		return newChildNodes(v)
	}
	text := v.Source.GetSelfContainedJSON(v.TokenIndex)
	if text == "" {
		return newChildNodes(v)
	}
	c, ok := v.Source.ParameterCache.Load(text)
	if !ok {
		c, _ = v.Source.ParameterCache.LoadOrStore(text, newChildNodes(v))
	}
	return c.(*childNodes)
}

func newChildNodes(v syntax.Value) *childNodes {
	c := &childNodes{}
	v.BorrowNormalizedChildren(func(children syntax.ValueList) {
		c.nodes = make([]Node, len(children))
		for i, child := range children {
			c.nodes[i].value = child
		}
		if v.Kind == syntax.Object && len(children) > syntax.MaxLinearSearchLength {
			c.index = children.BuildIndex()
		}
	})
	return c
}

// WriteJSON writes the node as indented JSON with a trailing newline.
func (n *Node) WriteJSON(w io.Writer) error {
	data, err := jsontext.AppendFormat(nil, n.AppendJSON(nil), jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	_, err = w.Write(append(data, '\n'))
	return err
}

// WriteYAML writes the node as YAML that has the same meaning in YAML 1.1 and 1.2.
func (n *Node) WriteYAML(w io.Writer) error {
	if n == nil {
		return syntax.WriteYAML(w, syntax.Value{Kind: syntax.Null, Scalar: "null"})
	}
	return syntax.WriteYAML(w, n.value)
}
