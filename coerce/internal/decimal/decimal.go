package decimal

import (
	"bytes"
	"cmp"
	"strconv"
)

// MaxLength limits the characters of a literal, and its digits when written without an exponent.
const MaxLength = 1000

// A Decimal is the exact number 0.<head><tail> times 10^point. head and tail are slices of the literal before and
// after its decimal point, without leading or trailing zeros. Both are empty for zero.
type Decimal struct {
	head, tail []byte
	point      int64
	negative   bool
}

// A Literal holds the lexical parts of a decimal number.
type Literal struct {
	IntegerDigits, fraction []byte
	exponent                []byte // including "e" and the sign
	negative                bool
}

// ParseLiteral accepts JSON numbers and also "+1", "007", ".5" and "5.".
func ParseLiteral(text []byte) (n Literal, ok bool) {
	n.negative, text = cutSign(text)
	n.IntegerDigits, text = CutDigits(text)
	if len(text) > 0 && text[0] == '.' {
		n.fraction, text = CutDigits(text[1:])
	}
	if len(text) > 0 {
		_, unsigned := cutSign(text[1:])
		if digits, rest := CutDigits(unsigned); text[0]|0x20 != 'e' || len(digits) == 0 || len(rest) > 0 {
			return n, false
		}
		n.exponent = text
	}
	return n, len(n.IntegerDigits)+len(n.fraction) > 0
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

// CutDigits splits text after its leading ASCII digits.
func CutDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && IsDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// AppendJSON appends n as a JSON number, changing the literal only where JSON requires it.
func (n *Literal) AppendJSON(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	if digits := bytes.TrimLeft(n.IntegerDigits, "0"); len(digits) > 0 {
		dst = append(dst, digits...)
	} else {
		dst = append(dst, '0')
	}
	if len(n.fraction) > 0 {
		dst = append(append(dst, '.'), n.fraction...)
	}
	return append(dst, n.exponent...)
}

// ToDecimal returns the value of n.
func (n *Literal) ToDecimal() Decimal {
	d := Decimal{head: bytes.TrimLeft(n.IntegerDigits, "0"), tail: n.fraction, negative: n.negative}
	d.point = int64(len(d.head))
	if len(d.head) == 0 {
		d.tail = bytes.TrimLeft(d.tail, "0")
		d.point = int64(len(d.tail) - len(n.fraction))
	}
	if d.tail = bytes.TrimRight(d.tail, "0"); len(d.tail) == 0 {
		d.head = bytes.TrimRight(d.head, "0")
	}
	if d.countDigits() == 0 {
		return Decimal{}
	}
	if len(n.exponent) > 0 {
		// On overflow ParseInt saturates, and the saturated value also exceeds every limit.
		exponent, _ := strconv.ParseInt(string(n.exponent[1:]), 10, 48)
		d.point += exponent
	}
	return d
}

// ParseFixedPoint parses a short JSON number without an exponent in units of 0.000001, for fast comparison.
func ParseFixedPoint(json []byte) (n int64, ok bool) {
	if len(json) > 12 {
		return 0, false
	}
	negative, digits := cutSign(json)
	scale, fraction := int64(1e6), false
	for _, c := range digits {
		switch {
		case c == '.':
			fraction = true
			continue
		case !IsDigit(c) || scale == 1:
			return 0, false
		case fraction:
			scale /= 10
		}
		n = 10*n + int64(c-'0')
	}
	if negative {
		return -n * scale, true
	}
	return n * scale, true
}

// ParseJSON parses a valid JSON number.
func ParseJSON(json []byte) Decimal {
	n, _ := ParseLiteral(json)
	return n.ToDecimal()
}

func (d Decimal) countDigits() int64 { return int64(len(d.head) + len(d.tail)) }

func (d Decimal) getDigit(i int64) byte {
	switch {
	case i < int64(len(d.head)):
		return d.head[i]
	case i < d.countDigits():
		return d.tail[i-int64(len(d.head))]
	}
	return '0'
}

// IsInteger reports whether d has no fractional part.
func (d Decimal) IsInteger() bool { return d.countDigits() <= d.point }

// IsTooLong reports whether d has more than MaxLength digits when written without an exponent.
func (d Decimal) IsTooLong() bool {
	return max(d.point, 0)+max(d.countDigits()-d.point, 0) > MaxLength
}

// GetSign returns -1, 0 or 1.
func (d Decimal) GetSign() int {
	switch {
	case d.countDigits() == 0:
		return 0
	case d.negative:
		return -1
	}
	return 1
}

// CompareTo returns -1, 0 or 1 if d is less than, equal to or greater than e.
func (d Decimal) CompareTo(e Decimal) int {
	if d.GetSign() != e.GetSign() {
		return cmp.Compare(d.GetSign(), e.GetSign())
	}
	order := cmp.Compare(d.point, e.point)
	for i := int64(0); order == 0 && i < max(d.countDigits(), e.countDigits()); i++ {
		order = cmp.Compare(d.getDigit(i), e.getDigit(i))
	}
	return order * d.GetSign()
}

// AppendInteger appends the digits of d, which must be an integer and not too long.
func (d Decimal) AppendInteger(dst []byte) []byte {
	if d.negative {
		dst = append(dst, '-')
	}
	for i := range max(d.point, 1) {
		dst = append(dst, d.getDigit(i))
	}
	return dst
}

// AppendCanonical appends a JSON number that is identical for all literals equal to d.
func (d Decimal) AppendCanonical(dst []byte) []byte {
	if d.countDigits() == 0 {
		return append(dst, '0')
	}
	if d.negative {
		dst = append(dst, '-')
	}
	dst = append(append(dst, d.head...), d.tail...)
	return strconv.AppendInt(append(dst, 'e'), d.point-d.countDigits(), 10)
}
