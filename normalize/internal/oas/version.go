package oas

import "strings"

// Version is a minor version of OpenAPI.
type Version uint8

// The supported versions, in ascending order.
const (
	V20 Version = 20
	V30 Version = 30
	V31 Version = 31
	V32 Version = 32
)

// ParseVersion parses the value of "openapi" or "swagger". It returns 0 for an unsupported version.
func ParseVersion(declared string) Version {
	major, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(declared), "v"), ".")
	minor, _, _ := strings.Cut(rest, ".")
	switch {
	case major == "2":
		return V20
	case major != "3":
		return 0
	case minor == "" || minor == "0":
		return V30
	case minor == "1":
		return V31
	default:
		return V32 // later minor versions are backward compatible
	}
}
