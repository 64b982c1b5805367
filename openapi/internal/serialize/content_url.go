package serialize

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const schemeSize = len("data:")

// isContentURL is false for "data: 1" and "file: a", because a URL has no space after the scheme.
func isContentURL(text []byte) bool {
	return len(text) > schemeSize && text[schemeSize] > ' ' &&
		(bytes.EqualFold(text[:schemeSize], []byte("data:")) || bytes.EqualFold(text[:schemeSize], []byte("file:")))
}

// mayContainContentURL reports whether a quote in the JSON raw is followed by a data: or file: URL. It runs on every
// argument, so it tests 8 bytes at a time for a colon that does not end a property name.
func mayContainContentURL(raw []byte) bool {
	for ; len(raw) >= schemeSize+8; raw = raw[8:] {
		colons := matchBytes(raw[schemeSize:], ':') &^ matchBytes(raw[schemeSize-1:], '"')
		for ; colons != 0; colons &= colons - 1 {
			if i := bits.TrailingZeros64(colons) / 8; raw[i] == '"' && isContentURL(raw[i+1:]) {
				return true
			}
		}
	}
	for i, c := range raw {
		if c == '"' && isContentURL(raw[i+1:]) {
			return true
		}
	}
	return false
}

// matchBytes returns a word with bit 8i+7 set for each i below 8 where data[i] is c.
func matchBytes(data []byte, c byte) uint64 {
	const lowBits = 0x7f7f7f7f7f7f7f7f
	difference := binary.LittleEndian.Uint64(data) ^ 0x0101010101010101*uint64(c)
	return ^((difference&lowBits + lowBits) | difference | lowBits)
}
