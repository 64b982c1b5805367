package syntax

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v4"
)

// An alias remains one token: its expansion is measured, never performed. Aliases are linked on the joined tape,
// because an anchor may be in another chunk.

// nodeBytes is the estimated overhead of an expanded node: quotes, separators and indentation.
const nodeBytes = 16

// ErrAliasBomb is the error for YAML aliases whose expansion exceeds MaxBytes.
var ErrAliasBomb = errors.New("with its YAML aliases expanded, the spec is larger than the limit of 256 MB")

// unlinkedAliases is a plugin that makes the library accept any alias.
type unlinkedAliases struct{}

func (u unlinkedAliases) NewAliasDataContext(yaml.AliasDataServices) (yaml.AliasDataContext, error) {
	return u, nil
}
func (unlinkedAliases) BeginDocument() error                  { return nil }
func (unlinkedAliases) EndDocument() error                    { return nil }
func (unlinkedAliases) DefineAnchor(string, *yaml.Node) error { return nil }
func (unlinkedAliases) ResolveAlias(string) (*yaml.Node, bool, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, true, nil
}

// anchorLabel is the name of the anchor or the alias at a token.
type anchorLabel struct {
	tokenIndex uint32
	name       string
}

// expandedSize is the size of a node with its aliases expanded.
type expandedSize struct {
	bytes, depth int
	// nodeCount includes the node itself; depthSum is the sum of the depths of those nodes relative to it.
	nodeCount, depthSum int64
}

type anchorTarget struct {
	tokenIndex   uint32
	expandedSize // zero until the node is complete
}

// aliasLinker links aliases in one pass over a tape.
type aliasLinker struct {
	*yamlTape
	tokenIndex uint32 // the next token, or the one that caused an error
	anchors    map[string]*anchorTarget
}

// linkAliases points each alias to its anchor, and enforces the size and depth limits.
func (b *yamlTape) linkAliases() *Error {
	if len(b.labels) == 0 {
		return nil
	}
	l := aliasLinker{yamlTape: b, anchors: map[string]*anchorTarget{}}
	if _, err := l.linkNode(0, false); err != nil {
		return &Error{Line: int(b.lines[l.tokenIndex]), Err: err}
	}
	return nil
}

func (l *aliasLinker) linkNode(depth int, isKey bool) (size expandedSize, err error) {
	if len(l.labels) == 0 || l.labels[0].tokenIndex != l.tokenIndex {
		return l.linkChildren(depth)
	}
	name := l.labels[0].name
	l.labels = l.labels[1:]
	if l.tape[l.tokenIndex].getKind() == tokenAlias {
		return l.linkAlias(name, depth, isKey)
	}
	a := &anchorTarget{tokenIndex: l.tokenIndex}
	l.anchors[name] = a
	a.expandedSize, err = l.linkChildren(depth)
	return a.expandedSize, err
}

func (l *aliasLinker) linkChildren(depth int) (expandedSize, error) {
	t := l.tape[l.tokenIndex]
	if l.tokenIndex++; t.getKind() < tokenArray {
		return expandedSize{bytes: nodeBytes + int(t.getSize()), nodeCount: 1}, nil
	}
	size := expandedSize{bytes: nodeBytes, depth: 1, nodeCount: 1}
	for i, end := 0, l.tokenIndex+t.getSize(); l.tokenIndex < end; i++ {
		child, err := l.linkNode(depth+1, t.getKind() == tokenObject && i%2 == 0)
		if err != nil {
			return expandedSize{}, err
		}
		size = expandedSize{
			bytes: size.bytes + child.bytes, depth: max(size.depth, child.depth+1),
			nodeCount: size.nodeCount + child.nodeCount, depthSum: size.depthSum + child.depthSum + child.nodeCount,
		}
	}
	return size, nil
}

func (l *aliasLinker) linkAlias(name string, depth int, isKey bool) (expandedSize, error) {
	target := l.anchors[name]
	if target == nil {
		return expandedSize{}, fmt.Errorf("invalid YAML: the alias *%s has no preceding anchor; quote a string that starts with *", TruncateString(name))
	}
	l.aliasedBytes += target.bytes
	l.expansionBytes += int64(target.bytes) + target.depthSum + target.nodeCount*int64(depth)
	switch t := l.tape[target.tokenIndex]; {
	case target.bytes == 0:
		return expandedSize{}, fmt.Errorf("the YAML alias *%s is inside its own anchor; use $ref for recursion", TruncateString(name))
	case len(l.data)+l.aliasedBytes > MaxBytes:
		return expandedSize{}, ErrAliasBomb
	case depth+target.depth > MaxDepth:
		return expandedSize{}, ErrTooDeep
	case !isKey:
		l.tape[l.tokenIndex].offset = target.tokenIndex
	case t.getKind() >= tokenArray:
		return expandedSize{}, errContainerKey
	default:
		l.tape[l.tokenIndex] = newToken(tokenString, int(t.offset), int(t.getSize()))
	}
	l.tokenIndex++
	return target.expandedSize, nil
}
