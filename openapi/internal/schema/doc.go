// Package schema analyzes the JSON Schemas of a document, independently of any output format. A [Set] interns nodes as a
// [Conjunction], and merges one level at a time into a [Merged].
package schema
