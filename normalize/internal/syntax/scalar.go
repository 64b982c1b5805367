package syntax

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// parsePlainScalar resolves an unquoted scalar by the YAML 1.2 core schema, in which dates, NO and on are strings,
// and returns its kind and JSON form.
func parsePlainScalar(literal string) (Kind, string) {
	switch literal {
	case "", "~", "null", "Null", "NULL":
		return Null, "null"
	case "true", "True", "TRUE":
		return Bool, "true"
	case "false", "False", "FALSE":
		return Bool, "false"
	}
	if number, ok := toJSONNumber(literal); ok {
		return Number, number
	}
	return String, literal
}

var decimalPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\+|(-))?0*([0-9]*)(?:\.([0-9]*))?([eE][-+]?[0-9]+)?$`)
})

// toJSONNumber converts a YAML number, such as +1, .5, 007 or 0x1F, to a JSON literal without loss of precision.
func toJSONNumber(literal string) (string, bool) {
	digits := strings.TrimLeft(literal, "+-.")
	if digits == "" || digits[0] < '0' || digits[0] > '9' {
		return "", false
	}
	if literal[0] != '0' && strings.Trim(literal, "0123456789") == "" {
		return literal, true
	}
	if strings.HasPrefix(literal, "0x") || strings.HasPrefix(literal, "0o") {
		n, err := strconv.ParseUint(literal, 0, 64)
		return strconv.FormatUint(n, 10), err == nil
	}
	match := decimalPattern().FindStringSubmatch(literal)
	if match == nil {
		return "", false
	}
	sign, whole, fraction, exponent := match[1], cmp.Or(match[2], "0"), match[3], match[4]
	if fraction != "" {
		fraction = "." + fraction
	}
	return sign + whole + fraction + exponent, true
}

// The conversions below keep the key and position. They return a missing value if the conversion is ambiguous.

// ToString converts a number or boolean to its source literal.
func (v Value) ToString() Value {
	if v.Kind != String && v.Kind != Number && v.Kind != Bool {
		return Value{}
	}
	return v.NewString(v.Key, v.getLiteral())
}

// ToBool accepts true, yes, on and 1, and their opposites, in any case.
func (v Value) ToBool() Value {
	switch strings.ToLower(strings.TrimSpace(v.Scalar)) {
	case "true", "yes", "on", "1":
		return v.NewBool(v.Key, true)
	case "false", "no", "off", "0":
		return v.NewBool(v.Key, false)
	}
	return Value{}
}

// ToNumber parses a numeric string.
func (v Value) ToNumber() Value {
	if v.Kind == Number {
		return v
	}
	if number, ok := toJSONNumber(strings.TrimSpace(v.Scalar)); ok {
		return v.NewScalar(v.Key, Number, number)
	}
	return Value{}
}

// ToInteger is ToNumber for values without a fractional part.
func (v Value) ToInteger() Value {
	v = v.ToNumber()
	whole, fraction, _ := strings.Cut(v.Scalar, ".")
	if !strings.ContainsAny(v.Scalar, "eE") {
		if !v.IsPresent() || strings.Trim(fraction, "0") != "" {
			return Value{}
		}
		return v.NewScalar(v.Key, Number, whole)
	}
	if f, err := strconv.ParseFloat(v.Scalar, 64); err == nil {
		if plain := strconv.FormatFloat(f, 'f', -1, 64); !strings.Contains(plain, ".") {
			return v.NewScalar(v.Key, Number, plain)
		}
	}
	return Value{}
}

// ToNonNegativeInteger is ToInteger for values of at least 0.
func (v Value) ToNonNegativeInteger() Value {
	if v = v.ToInteger(); !v.IsPresent() || v.Scalar[0] == '-' {
		return Value{}
	}
	return v
}
