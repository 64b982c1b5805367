// Package mediatype classifies media types by their encoding.
package mediatype
