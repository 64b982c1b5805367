package schemagen

import (
	"cmp"
	"strconv"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/naming"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// stubSchema replaces a definition that exceeds the budget.
const stubSchema = `{"description":"Omitted due to length."}`

// A definitionSet contains the $defs of the schema being written.
type definitionSet struct {
	// queue is in order of first use, which is breadth first.
	queue []queuedDefinition
	names map[definitionKey]string
	// nameCounts counts the definitions that requested each name.
	nameCounts map[string]int
	// reservedBytes is the total size of the stubs for the unwritten definitions.
	reservedBytes int
	// firstOccurrences maps the first keyword of each written schema to that schema. It is nil unless the document's YAML aliases
	// are too large to expand; the occurrences of an aliased schema then share their keyword nodes.
	firstOccurrences map[*normalize.Node]*normalize.Node
	// currentTarget is the target of the definition that is about to be written.
	currentTarget *normalize.Node
}

// A definitionKey identifies a $ref target specialized for referrer, or shared if referrer is nil. For the rules of
// subtypes, only hierarchy is set.
type definitionKey struct {
	target               *normalize.Node
	referrer             *schema.Merged
	omitsFixedProperties bool
	hierarchy            *schema.Hierarchy
}

type queuedDefinition struct {
	definitionKey
	name  string
	scope *schemaScope // nil if it is shared
}

func (w *schemaWriter) exceedsLimit() bool { return len(w.out)+w.reservedBytes > w.maxBytes }

// queueDefinition queues use, specialized for scope unless that is nil, and returns its reference. It keeps the last segment
// of ref as the name if possible, because a discriminator may depend on it.
func (w *schemaWriter) queueDefinition(use definitionKey, ref string, scope *schemaScope) string {
	if scope != nil {
		use.referrer, use.omitsFixedProperties = scope.merged, scope.fixedProperties != nil
	}
	name, ok := w.names[use]
	if !ok {
		base := cmp.Or(naming.SanitizeDefinitionName(schema.GetLastSegment(ref)), "schema")
		if scope != nil {
			base += "_part"
		}
		for name = base; w.nameCounts[name] > 0; name = base + "_" + strconv.Itoa(w.nameCounts[base]) {
			w.nameCounts[base]++
		}
		w.nameCounts[name]++
		w.names[use], w.queue = name, append(w.queue, queuedDefinition{use, name, scope})
		w.reservedBytes += w.getStubSize(name)
	}
	return "#/$defs/" + name
}

func (w *schemaWriter) getStubSize(name string) int {
	if !w.allowsStubs {
		return 0
	}
	return len(`,"":`) + len(name) + len(stubSchema)
}

// rewriteRef returns the new $ref of node, or "" if node has none.
func (w *schemaWriter) rewriteRef(node *normalize.Node, scope *schemaScope) string {
	target := w.Set.Doc.Resolve(node)
	if target == nil {
		return ""
	}
	return w.queueTarget(target, node.Get("$ref").Text(), scope)
}

func (w *schemaWriter) queueTarget(target *normalize.Node, ref string, scope *schemaScope) string {
	if !w.needsOwnCopy(scope, target) {
		scope = nil
	}
	return w.queueDefinition(definitionKey{target: target}, ref, scope)
}

// findRepeatedSchema returns a reference to use in place of node if an alias of it was already written, or "".
func (w *schemaWriter) findRepeatedSchema(node *normalize.Node, scope *schemaScope) string {
	isDefinition := node == w.currentTarget
	if w.currentTarget = nil; w.firstOccurrences == nil || isDefinition || schema.IsPresent(node.Get("$ref")) {
		return ""
	}
	for _, keyword := range node.Members() {
		if first := w.firstOccurrences[keyword]; first != nil {
			return w.queueTarget(first, "alias", scope)
		}
		w.firstOccurrences[keyword] = node
		break
	}
	return ""
}

// longChainLength is the subschema count above which copying each subschema is cheaper than merging each with its successors.
const longChainLength = 256

// needsOwnCopy reports whether scope would change a shared definition of target: by overriding a type, adding properties to an
// object that restricts them, making a required property readOnly, or declaring one.
func (w *schemaWriter) needsOwnCopy(scope *schemaScope, target *normalize.Node) bool {
	if w.isInCondition {
		return false
	} else if scope.merged.SubschemaCount > longChainLength || scope.fixedProperties != nil {
		return true
	}
	v := w.Set.MergeSchema(w.Set.InternNode(target))
	restrictsProperties := v.IsClosed || v.AdditionalProperties != nil
	if scope.merged.ConflictsWithTypes(v.Types) ||
		restrictsProperties && len(w.Set.CollectDeclaredProperties(v).Ordered) < len(w.Set.CollectDeclaredProperties(scope.merged).Ordered) {
		return true
	}
	if v.Object == scope.merged.Object && scope.outer == nil {
		return false
	}
	for _, f := range w.Set.MergeProperties(v).Ordered {
		if w.hasTypeConflict(scope, f.Name, f.Schema) || f.IsRequired && w.isReadOnly(scope, f.Name) && !w.Set.IsReadOnlyProperty(v, f.Name) ||
			f.IsUndeclared && w.isDanglingName(scope, f.Name) != w.Set.IsDanglingName(v, f.Name) {
			return true
		}
	}
	return false
}

func (w *schemaWriter) writeDefinition(d queuedDefinition) {
	w.currentTarget = d.target
	switch {
	case d.hierarchy != nil:
		w.out = append(w.out, '{')
		w.writeSubtypeRules(d.hierarchy, d.hierarchy.TagName, func(string) bool { return true })
		w.out = append(w.out, '}')
	case d.scope == nil:
		w.writeAlternative(d.target, nil)
	default:
		w.writeInPlace(d.target, d.scope)
	}
}

// writeDefinitions writes $defs. Writing a definition may queue others.
func (w *schemaWriter) writeDefinitions() {
	if len(w.queue) == 0 {
		return
	}
	w.out = append(w.out, `,"$defs":{`...)
	for i := 0; i < len(w.queue) && !w.exceedsLimit(); i++ {
		d := w.queue[i]
		w.out = jsonenc.AppendKey(w.out, d.name)
		w.reservedBytes -= w.getStubSize(d.name)
		size, queued, reservedBytes := len(w.out), len(w.queue), w.reservedBytes
		w.writeDefinition(d)
		if w.allowsStubs && w.exceedsLimit() {
			for _, dropped := range w.queue[queued:] {
				delete(w.names, dropped.definitionKey)
			}
			w.out, w.queue, w.reservedBytes = append(w.out[:size], stubSchema...), w.queue[:queued], reservedBytes
		}
	}
	w.out = append(w.out, '}')
}
