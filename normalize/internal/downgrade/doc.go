// Package downgrade converts a normalized document to OpenAPI 3.1 or 3.0, and reports each lossy conversion.
package downgrade
