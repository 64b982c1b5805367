// Package diagnostic collects the diagnostics of a document traversal, each with its JSON Pointer.
package diagnostic
