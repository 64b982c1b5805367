// Package rawjson reads and edits JSON without decoding it, which preserves property order and literals.
//
// Returned values are subslices of the input. Iteration yields nothing for a value of the wrong kind, and stops at the
// first syntax error.
package rawjson
