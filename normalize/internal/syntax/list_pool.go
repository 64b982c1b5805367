package syntax

import (
	"iter"
	"sync"
)

// listPool holds buffers for lists of children that are read once. Allocating them would be a fifth of the memory
// that building a tool list takes.
var listPool = sync.Pool{New: func() any { return new(ValueList) }}

// IterateChildren yields the result of ListChildren, if v has the given kind, without allocating.
func (v Value) IterateChildren(kind Kind) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind != kind {
			return
		}
		buffer := listPool.Get().(*ValueList)
		defer listPool.Put(buffer)
		*buffer, _ = v.ListChildrenAndDuplicates(*buffer)
		for _, child := range *buffer {
			if !yield(child) {
				return
			}
		}
	}
}

// ContainsItem reports whether v is an array with an item for which isMatch returns true.
func (v Value) ContainsItem(isMatch func(Value) bool) bool {
	for item := range v.IterateChildren(Array) {
		if isMatch(item) {
			return true
		}
	}
	return false
}

// BorrowNormalizedChildren calls read with the result of ListNormalizedChildren. read must not retain the slice.
func (v Value) BorrowNormalizedChildren(read func(children ValueList)) {
	buffer := listPool.Get().(*ValueList)
	defer listPool.Put(buffer)
	*buffer = v.normalizeChildren(*buffer)
	read(*buffer)
}
