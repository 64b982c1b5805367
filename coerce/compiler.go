package coerce

import (
	"encoding/binary"
	"regexp"
	"slices"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/schemaref"
)

// A schemaCompiler interns nodes and schemas, so that a recursive schema is a finite graph. Callers must lock mu.
type schemaCompiler struct {
	mu        sync.Mutex
	documents schemaref.Registry
	nodes     map[nodeKey]*schemaNode
	schemas   map[string]*compiledSchema
	patterns  map[string]*regexp.Regexp

	numericDurations bool // Options.NumericDurations
}

// A schemaNode is one schema object in one dynamic scope.
type schemaNode struct {
	schemaref.Location
	scope *schemaref.DynamicScope
	id    int
}

type nodeKey struct {
	document *schemaref.Document
	offset   int32
	scope    *schemaref.DynamicScope
}

func (n *schemaNode) getKeyword(name string) *jsontape.Value { return n.GetProperty(n.Schema, name) }

func (c *schemaCompiler) internNode(loc schemaref.Location, outer *schemaref.DynamicScope) *schemaNode {
	key := nodeKey{loc.Document, loc.Schema.Start, outer.EnterResource(loc.Resource)}
	n := c.nodes[key]
	if n == nil {
		n = &schemaNode{Location: loc, scope: key.scope, id: len(c.nodes)}
		c.nodes[key] = n
	}
	return n
}

// getChildNode returns the node of the subschema v of n, or nil if v is nil.
func (c *schemaCompiler) getChildNode(n *schemaNode, v *jsontape.Value) *schemaNode {
	if v == nil {
		return nil
	}
	return c.internNode(n.LocateChild(v), n.scope)
}

// listChildNodes returns the nodes of an array of subschemas of n.
func (c *schemaCompiler) listChildNodes(n *schemaNode, array *jsontape.Value) []*schemaNode {
	nodes := make([]*schemaNode, len(n.GetItems(array)))
	for i := range nodes {
		nodes[i] = c.getChildNode(n, n.GetChild(array, i))
	}
	return nodes
}

// getChildSchema returns the compiled form of the subschema v of n, or nil if v is nil.
func (c *schemaCompiler) getChildSchema(n *schemaNode, v *jsontape.Value) *compiledSchema {
	if v == nil {
		return nil
	}
	return c.internSchema(c.getChildNode(n, v))
}

// resolveRef returns the target of a $ref or $dynamicRef in n, or nil.
func (c *schemaCompiler) resolveRef(n *schemaNode, ref string, dynamic bool) *schemaNode {
	loc, ok := c.documents.ResolveRef(n.Resource, ref)
	if !ok {
		return nil
	}
	if dynamic {
		loc = n.scope.ResolveDynamicRef(loc, ref)
	}
	return c.internNode(loc, n.scope)
}

// internSchema returns the conjunction of the non-nil nodes.
func (c *schemaCompiler) internSchema(nodes ...*schemaNode) *compiledSchema {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *schemaNode) bool { return n == nil })
	slices.SortFunc(nodes, func(a, b *schemaNode) int { return a.id - b.id })
	nodes = slices.Compact(nodes)
	var key []byte
	for _, n := range nodes {
		key = binary.AppendUvarint(key, uint64(n.id))
	}
	s := c.schemas[string(key)]
	if s == nil {
		s = &compiledSchema{compiler: c, nodes: nodes}
		c.schemas[string(key)] = s
	}
	return s
}

// compilePattern returns nil for an expression that Go cannot compile.
func (c *schemaCompiler) compilePattern(expression string) *regexp.Regexp {
	compiled, known := c.patterns[expression]
	if !known {
		compiled, _ = regexp.Compile(expression)
		c.patterns[expression] = compiled
	}
	return compiled
}
