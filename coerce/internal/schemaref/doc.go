// Package schemaref loads JSON Schema documents and resolves $ref and $dynamicRef.
package schemaref
