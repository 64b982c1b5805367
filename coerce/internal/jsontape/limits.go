package jsontape

import (
	"errors"
	"fmt"
)

// Input limits.
const (
	maxPooledBytes = 4 << 20 // keeps one large call from retaining its buffers in a pool
	MaxNesting     = 128
	MaxQuoteLayers = 3         // of nested JSON string encoding
	maxInputBytes  = 256 << 20 // keeps tape offsets within 32 bits
	MaxValues      = 5_000_000 // including property names; about 32 MB of short records, or 120 MB on a tape
)

// A LimitError reports input that may be well-formed but is too large.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// Limit errors.
const (
	ErrNesting     LimitError = "nesting may be at most 128 levels deep"
	ErrNumberSize  LimitError = "a number may have at most 1,000 characters or digits"
	ErrQuoteLayers LimitError = "a value may have at most three layers of quoting"
	errInputSize   LimitError = "the input may be at most 256 MB"
)

func newValueCountError(limit int) LimitError {
	return LimitError(fmt.Sprintf("there may be at most %g million values and names", float64(limit)/1e6))
}

// MeasureDepth returns the nesting depth of v, which edits may have increased.
func (t *Tape) MeasureDepth(v *Value) (levels int) {
	children := t.GetChildren(v)
	for i := range children {
		if children[i].Kind&ContainerTypes != 0 {
			levels = max(levels, t.MeasureDepth(&children[i]))
		}
	}
	return levels + 1
}

// IsLimitError reports whether err is or wraps a LimitError.
func IsLimitError(err error) bool {
	_, ok := errors.AsType[LimitError](err)
	return ok
}
