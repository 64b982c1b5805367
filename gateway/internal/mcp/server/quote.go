package server

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// shortEscapeFlag marks a byte whose JSON encoding is one or two bytes long: all except some control characters.
const shortEscapeFlag = 1 << 16

// getEscapeTable maps each byte to its encoded length (bits 24 and up), shortEscapeFlag and encoding (bits 0 to 15).
var getEscapeTable = sync.OnceValue(func() *[256]uint32 {
	var table [256]uint32
	for c := uint32(' '); c < 256; c++ {
		table[c] = 1<<24 | shortEscapeFlag | c
	}
	for c, letter := range map[byte]uint32{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'} {
		table[c] = 2<<24 | shortEscapeFlag | letter<<8 | '\\'
	}
	return &table
})

// appendQuoted is equivalent to jsontext.AppendQuote, and over twice as fast on a JSON response body. There every fifth byte
// is a quote, and branching on each took almost half the CPU time of a call.
func appendQuoted(dst []byte, text string) []byte {
	if utf8.ValidString(text) {
		if quoted, ok := appendEscaped(dst, text); ok {
			return quoted
		}
	}
	dst, _ = jsontext.AppendQuote(dst, text) // invalid UTF-8 becomes U+FFFD
	return dst
}

// appendEscaped returns false if a byte lacks shortEscapeFlag.
func appendEscaped(dst []byte, text string) ([]byte, bool) {
	dst = append(slices.Grow(dst, len(text)+len(text)/4), '"')
	var block [blockSize + 1]byte
	for table := getEscapeTable(); len(text) > 0; {
		chunk := text[:min(blockSize/2, len(text))]
		size, ok := escapeBlock(&block, chunk, table)
		if !ok {
			return nil, false
		}
		dst, text = append(dst, block[:size]...), text[len(chunk):]
	}
	return append(dst, '"'), true
}

const blockSize = 1024

// escapeBlock has a branch-free loop. The modulo does not change the index, but eliminates the bounds check.
func escapeBlock(block *[blockSize + 1]byte, chunk string, table *[256]uint32) (size uint32, ok bool) {
	all := uint32(shortEscapeFlag)
	escapeByte := func(c byte) {
		entry := table[c]
		binary.LittleEndian.PutUint16(block[size%blockSize:], uint16(entry))
		size += entry >> 24
		all &= entry
	}
	for ; len(chunk) >= 8; chunk = chunk[8:] { // unrolling saves a quarter of the time
		escapeByte(chunk[0])
		escapeByte(chunk[1])
		escapeByte(chunk[2])
		escapeByte(chunk[3])
		escapeByte(chunk[4])
		escapeByte(chunk[5])
		escapeByte(chunk[6])
		escapeByte(chunk[7])
	}
	for i := range len(chunk) {
		escapeByte(chunk[i])
	}
	return size, all != 0
}
