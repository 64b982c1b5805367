package ascii

import (
	"strings"

	"golang.org/x/net/http/httpguts"
)

// IsWord reports whether text has only ASCII letters, digits and characters from punctuation.
func IsWord(text, punctuation string) bool {
	for i := range len(text) {
		if !IsAlphanumeric(text[i]) && strings.IndexByte(punctuation, text[i]) < 0 {
			return false
		}
	}
	return true
}

// IsAlphanumeric reports whether c is a letter or digit.
func IsAlphanumeric(c byte) bool { return IsLower(c) || IsUpper(c) || '0' <= c && c <= '9' }

// IsLower reports whether c is a lowercase letter.
func IsLower(c byte) bool { return 'a' <= c && c <= 'z' }

// IsUpper reports whether c is an uppercase letter.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsToken reports whether name is an HTTP token, as methods and header names must be.
func IsToken(name string) bool { return httpguts.ValidHeaderFieldName(name) }

// IsHeaderValue reports whether value is a valid HTTP header value.
func IsHeaderValue(value string) bool { return httpguts.ValidHeaderFieldValue(value) }

// FindClosingBracket returns the index of the bracket that closes one opened just before text, or -1. It skips nested pairs, as
// in {id:[0-9]{3}}.
func FindClosingBracket(text string, left, right byte) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case left:
			depth++
		case right:
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}
