// Package jsonenc appends JSON tokens to a byte slice, preserving property order and number literals.
package jsonenc
