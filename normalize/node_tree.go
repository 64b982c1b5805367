package normalize

import (
	"strconv"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// nodeTree implements [validate.Tree] on the cached nodes of a document.
type nodeTree struct{ doc *Document }

func (t nodeTree) GetTargetName(v syntax.Value) string {
	return t.doc.Follow(&Node{value: v}).value.Key
}

func (t nodeTree) GetTargetProperty(v syntax.Value, key string) syntax.Value {
	if node := t.doc.Follow(&Node{value: v}).Get(key); node != nil {
		return node.value
	}
	return syntax.Value{}
}

func (t nodeTree) FindPath(path []string) (syntax.Value, int) {
	node := t.doc.Root()
	for length, name := range path {
		child := node.Get(name)
		if i, err := strconv.Atoi(name); err == nil && node.Kind() == Array && i < node.Len() {
			child = &node.listChildren(Array)[i]
		}
		if child == nil {
			return node.value, length
		}
		node = child
	}
	return node.value, len(path)
}
