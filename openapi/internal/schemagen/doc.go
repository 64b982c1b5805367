// Package schemagen generates JSON Schemas from a [binding.Layout]. Each output form is a method of [Generator]. The full forms
// are copied from the document (full.go, writer.go). The plain forms are built as a tree of merged schemas within a byte budget
// (prune.go), and then encoded in a separate step (encode.go).
package schemagen
