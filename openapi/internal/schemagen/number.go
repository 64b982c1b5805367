package schemagen

import (
	"math"
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// maxSafeInteger is the limit up to which JavaScript represents every integer.
const maxSafeInteger = 1 << 53

// containsUnsafeNumber reports whether value is or contains a number beyond ±2^53.
func containsUnsafeNumber(value *normalize.Node) bool {
	if value.Kind() == normalize.Number {
		return isUnsafeNumber(value.Text())
	}
	for item := range value.Items() {
		if containsUnsafeNumber(item) {
			return true
		}
	}
	for _, member := range value.Members() {
		if containsUnsafeNumber(member) {
			return true
		}
	}
	return false
}

func isUnsafeNumber(literal string) bool {
	const maxSafeDigits = 15
	if len(literal) <= maxSafeDigits && !strings.ContainsAny(literal, "eE") {
		return false
	}
	if integer, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return integer > maxSafeInteger || integer < -maxSafeInteger
	}
	return parseMagnitude(literal) > maxSafeInteger
}

// isTypeRange reports whether a bound is at least as wide as int64, and so only restates the range of a machine type.
func isTypeRange(literal string) bool { return parseMagnitude(literal) >= math.MaxInt64 }

func parseMagnitude(literal string) float64 {
	number, _ := strconv.ParseFloat(literal, 64) // infinite if out of range
	return math.Abs(number)
}
