package typescript

import (
	"cmp"
	"slices"
)

// maxRepeatedChildren is the most children of a type that is written again instead of being referenced by its path.
const maxRepeatedChildren = 4

// expansionState is the position of a revealed node, and how much of it is written.
type expansionState struct {
	parent *typeNode
	path   string
	// depth counts the enclosing objects, and sequence is the order of revelation.
	depth, rank, sequence int
	// isInRequiredValue is true if the nearest property is required.
	isInRequiredValue bool

	// skippedCount is the offset in the path of a root.
	skippedCount, revealedCount int
	comment                     string
	// original is an earlier occurrence of the type, which is referenced instead.
	original *typeNode
}

// isElided reports whether some children of a revealed node are not written.
func (n *typeNode) isElided() bool {
	return !n.hasFixedChildren() && n.original == nil && n.revealedCount < len(n.listChildren())
}

// A step reveals one more part of a node, if it fits.
type step struct {
	rank  int
	node  *typeNode
	apply func()
}

// An expander reveals the parts of type trees in the order of their ranks, until no further part fits.
type expander struct {
	remainingBytes int
	// steps is sorted, with the next step last.
	steps []step
	// nodes lists the revealed nodes.
	nodes        []*typeNode
	originals    map[occurrenceKey]*typeNode
	hasOmissions bool
	// buffer and shortenedNode are reused by measureNode.
	buffer        []byte
	shortenedNode typeNode
}

// An occurrenceKey separates arguments from responses, which omit different properties of one schema.
type occurrenceKey struct {
	identity   any
	isResponse bool
}

// expandRoots reveals as much of roots as remainingBytes allows. Their paths must be set.
func (e *expander) expandRoots(roots ...*typeNode) {
	e.originals = map[occurrenceKey]*typeNode{}
	for _, root := range roots {
		e.remainingBytes -= e.measureNode(root, 0)
		e.scheduleNode(root)
	}
	for len(e.steps) > 0 {
		next := e.steps[len(e.steps)-1]
		e.steps = e.steps[:len(e.steps)-1]
		next.apply()
	}
}

func (e *expander) addStep(added step) {
	index, _ := slices.BinarySearchFunc(e.steps, added, func(a, b step) int {
		return cmp.Or(b.rank-a.rank, b.node.sequence-a.node.sequence)
	})
	e.steps = slices.Insert(e.steps, index, added)
}

// scheduleNode adds the first steps of a node that has been revealed.
func (e *expander) scheduleNode(n *typeNode) {
	n.sequence, e.nodes = len(e.nodes), append(e.nodes, n)
	e.scheduleComment(n, detailConstraints)
	if !n.hasFixedChildren() {
		e.scheduleNextChild(n)
		return
	}
	for _, child := range n.children {
		child.isResponse = n.isResponse
		if n.description != "" && child.kind != kindScalar && child.kind != kindEnum || child.description == n.description {
			child.description = ""
		}
		attachChild(n, child, n.rank)
		e.scheduleNode(child)
	}
}

func attachChild(parent, child *typeNode, rank int) {
	child.parent, child.rank = parent, rank
	child.path, child.depth, child.isInRequiredValue = parent.path, parent.depth, parent.isInRequiredValue
	if child.isProperty {
		child.path, child.depth, child.isInRequiredValue = joinPath(parent.path, child.name), parent.depth+1, child.isRequired
	}
}

func (e *expander) scheduleComment(n *typeNode, detail detailLevel) {
	if detail > detailFull || n.merged == nil && n.description == "" && n.note == "" {
		return
	}
	e.addStep(step{getCommentRank(n, detail), n, func() {
		comment := n.formatComment(detail)
		if comment == n.comment || e.tryChange(n, func() { n.comment = comment }) {
			e.scheduleComment(n, detail+1)
		}
	}})
}

func (e *expander) scheduleNextChild(n *typeNode) {
	if !n.isElided() {
		return
	}
	child, rank := n.children[n.revealedCount], getChildRank(n, n.revealedCount)
	e.addStep(step{rank, n, func() {
		if original := e.findOriginal(n); original != nil {
			e.tryChange(n, func() { n.original = original })
			return
		}
		attachChild(n, child, rank)
		if e.tryChange(n, func() { n.revealedCount++ }) {
			e.originals[occurrenceKey{n.identity, n.isResponse}] = n
			e.scheduleNode(child)
			e.scheduleNextChild(n)
		}
	}})
}

// findOriginal returns the occurrence to reference instead of expanding n: an ancestor, or any other one of a large type.
func (e *expander) findOriginal(n *typeNode) *typeNode {
	if n.identity == nil || n.revealedCount > 0 {
		return nil
	}
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.identity == n.identity {
			return ancestor
		}
	}
	original := e.originals[occurrenceKey{n.identity, n.isResponse}]
	// The path of a union member does not identify it, and fixed properties are omitted from some occurrences only.
	if original == nil || len(n.children) <= maxRepeatedChildren || len(n.children) != len(original.children) || original.isUnionMember() {
		return nil
	}
	return original
}

func (n *typeNode) isUnionMember() bool { return n.parent != nil && n.parent.kind == kindUnion }

// tryChange applies change to the state of n, and reverts it if the output would exceed the budget.
func (e *expander) tryChange(n *typeNode, change func()) bool {
	// Only the last revealed child affects the growth, by its separator. Writing the others would take quadratic time.
	omittedCount := max(n.revealedCount-1, 0)
	previous, previousSize := n.expansionState, e.measureNode(n, omittedCount)
	change()
	growth := e.measureNode(n, omittedCount) - previousSize
	if growth > max(e.remainingBytes, 0) {
		n.expansionState, e.hasOmissions = previous, true
		return false
	}
	e.remainingBytes -= growth
	return true
}

// measureNode returns the size of n without its first omittedCount children, which must be revealed.
func (e *expander) measureNode(n *typeNode, omittedCount int) int {
	if omittedCount > 0 {
		e.shortenedNode = *n
		n = &e.shortenedNode
		n.children, n.revealedCount = n.children[omittedCount:], n.revealedCount-omittedCount
	}
	e.buffer = appendNode(e.buffer[:0], n)
	return len(e.buffer)
}
