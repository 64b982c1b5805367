package oas

// ContextFlags is a bit set that a value inherits from its ancestors.
type ContextFlags uint8

// The context flags.
const (
	InRecursiveType  ContextFlags = 1 << iota // inside a node type that can contain itself
	InInlinedRef                              // inside a reference that was inlined in a recursive type
	InCallback                                // path items are keyed by expressions
	HasFinalChildren                          // the children are not normalized again
)

// GetChildFlags returns the flags that a container of type t adds to its children.
func (t NodeType) GetChildFlags() ContextFlags {
	switch t {
	case Schema, Encoding:
		return InRecursiveType
	case Callback:
		return InRecursiveType | InCallback
	default:
		return 0
	}
}
