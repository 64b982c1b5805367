package syntax

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf16"
)

// The YAML library rejects two constructs that YAML 1.2 allows and common tools emit. Both are rewritten before
// parsing, preserving line numbers.

// commentOutDirective converts a leading %YAML 1.x directive to a comment.
func commentOutDirective(data []byte) []byte {
	offset := 0
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte("%YAML 1.")) {
			data = bytes.Clone(data)
			data[offset] = '#'
		}
		if text := bytes.TrimSpace(line); len(text) > 0 && text[0] != '#' {
			break
		}
		offset += len(line)
	}
	return data
}

// joinSurrogates converts a JSON surrogate pair such as \uD83D\uDE00 to \U0001F600.
func joinSurrogates(data []byte) []byte {
	pairs := regexp.MustCompile(`\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)
	return pairs.ReplaceAllFunc(data, func(escape []byte) []byte {
		if escape[1] != 'u' {
			return escape // an escaped backslash
		}
		high, _ := strconv.ParseInt(string(escape[2:6]), 16, 32)
		low, _ := strconv.ParseInt(string(escape[8:]), 16, 32)
		return fmt.Appendf(nil, `\U%08X`, utf16.DecodeRune(rune(high), rune(low)))
	})
}
