// Package render converts a decoded response to the content blocks of a tool result.
//
// The first block of a [Result] is the body, unchanged if it is text within the size limit. The second block contains
// notes: those of the response, what was truncated and how to fetch it, and the arguments for the next page. A response
// without a body has only the notes block.
//
// The body is parsed only to apply _jq, to truncate it, to rewrite a validation error, or to build structured content.
package render
