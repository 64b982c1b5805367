// Package truncate shortens UTF-8 text without splitting a character.
package truncate

import "unicode/utf8"

// Ellipsis marks the position at which text was truncated.
const Ellipsis = "…"

// LimitBytes returns the longest prefix of text that has at most maxBytes bytes and ends at a character boundary.
func LimitBytes[Text ~string | ~[]byte](text Text, maxBytes int) Text {
	if len(text) <= maxBytes {
		return text
	}
	end := max(maxBytes, 0)
	for end > 0 && end > maxBytes-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// LimitRunes returns text, or its first maxRunes characters and [Ellipsis] if it is longer.
func LimitRunes(text string, maxRunes int) string {
	for offset := range text {
		if maxRunes--; maxRunes < 0 {
			return text[:offset] + Ellipsis
		}
	}
	return text
}
