package oas

import "strings"

// SanitizeComponentName replaces each character that OpenAPI does not allow in a component name with an underscore.
func SanitizeComponentName(name string) string {
	if name == "" {
		return "_"
	}
	return strings.Map(func(c rune) rune {
		if IsNameCharacter(c) {
			return c
		}
		return '_'
	}, name)
}

// IsNameCharacter reports whether OpenAPI allows c in a component name.
func IsNameCharacter(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '.' || c == '-' || c == '_'
}
