// Package caller passes the identity of an HTTP client from authentication to the tool call through a context.
package caller
