// Package jsontape parses JSON into a reusable flat array of immutable values, with copy-on-write edits.
package jsontape
