// Package overlay applies OpenAPI Overlay 1.0 and 1.1 documents to a spec before it is normalized.
package overlay
