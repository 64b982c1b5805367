// Package naming derives tool, argument and definition names that every client accepts.
package naming
