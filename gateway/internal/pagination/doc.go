// Package pagination derives the arguments of the call that fetches the next page of a response.
//
// It reads a rel="next" Link header, and otherwise a cursor, page number, offset or URL in the headers or the JSON body.
// Without one, it computes the next offset or page number from the item count. The body of a single call is parsed only
// if the operation has a pagination argument. A [Joiner] joins consecutive pages, and detects those that repeat.
package pagination
