// Package decimal parses, compares and formats decimal numbers exactly, without float64.
package decimal
