package normalize

import (
	"errors"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// maxAliasExcessBytes limits what YAML aliases add to a spec that is expanded in memory, beyond 4 times the file
// size. Serving expands only the nodes that a tool uses, so only the 256 MB limit applies to it.
const maxAliasExcessBytes = 8 << 20

var errExpansionLimit = errors.New("expanding its YAML aliases adds more than the limit of 8 MB plus 4 times the file size; use $ref in place of aliases")

// CheckExpansion returns an [*Error] if YAML aliases make the document too large to expand in memory.
// Call it before converting or writing the whole of a document from an untrusted source.
func (d *Document) CheckExpansion() error {
	if d.aliasExcessBytes > maxAliasExcessBytes {
		return &Error{File: d.spec.Links.Entry.Name, Err: errExpansionLimit}
	}
	return nil
}

// maxUnsharedAliasBytes is the expansion of a file's aliases above which their occurrences share child nodes.
const maxUnsharedAliasBytes = 1 << 20

// isRepeatedByAliases reports whether v is a schema, a container of schemas or plain data in a file with a large expansion.
func isRepeatedByAliases(v syntax.Value) bool {
	return v.Source != nil && v.Source.ExpansionBytes > maxUnsharedAliasBytes && v.Rebuilt == nil &&
		(v.NodeType == oas.Any || v.NodeType&^(oas.MapOf|oas.ArrayOf) == oas.Schema)
}

// getAliasedChildNodes returns the same child nodes for every alias of v, which keeps the node count linear in the file size.
func getAliasedChildNodes(v syntax.Value) *childNodes {
	key := containerKey{v.GetContainerID(), v.NodeType, v.Flags}
	c, ok := v.Source.AliasCache.Load(key)
	if !ok {
		c, _ = v.Source.AliasCache.LoadOrStore(key, newChildNodes(v))
	}
	return c.(*childNodes)
}

// A containerKey identifies a container in one role.
type containerKey struct {
	syntax.ContainerID
	nodeType oas.NodeType
	flags    oas.ContextFlags
}

// newVisitFilter returns a filter for [repair.Pass.WalkTree]. If the document exceeds the expansion limit, the filter
// accepts an anchored container only once for each node type.
func (d *Document) newVisitFilter() func(syntax.Value) bool {
	if d.CheckExpansion() == nil {
		return func(syntax.Value) bool { return true }
	}
	visited := map[containerKey]bool{}
	return func(v syntax.Value) bool {
		// The result for a path item depends on its path, and a rebuilt container has a new ContainerID.
		if v.Rebuilt != nil || v.NodeType == oas.PathItem {
			return true
		}
		key := containerKey{v.GetContainerID(), v.NodeType, v.Flags}
		isFirstVisit := !visited[key]
		visited[key] = true
		return isFirstVisit
	}
}
