// Package oas describes the structure of the OpenAPI Specification: its versions, its node types, and the
// fields of each node type.
package oas
