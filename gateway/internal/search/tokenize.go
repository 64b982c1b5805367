package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

// splitWords splits natural language and identifiers at punctuation, at case changes and around digits: "listSSHKeys2"
// yields list, SSH, Keys, 2. In scripts written without spaces, each character is a word.
func splitWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, classSeparator
		for i, c := range text {
			class := classifyCharacter(c)
			split := class != previous && (previous != classUpper || class != classLower) || class == classIdeograph ||
				class == classUpper && startsNewWord(text[i:])
			if split {
				if previous != classSeparator && i > start && !yield(text[start:i]) {
					return
				}
				start = i
			}
			previous = class
		}
		if previous != classSeparator {
			yield(text[start:])
		}
	}
}

// joinPhrasalVerbs joins each phrasal verb and the particle that follows it into one word.
func (v *vocabulary) joinPhrasalVerbs(words iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		pendingWord := ""
		for word := range words {
			if joined, ok := v.lookupPhrasalVerb(strings.ToLower(pendingWord), strings.ToLower(word)); ok {
				word = joined
			} else if pendingWord != "" && !yield(pendingWord) {
				return
			}
			pendingWord = word
		}
		if pendingWord != "" {
			yield(pendingWord)
		}
	}
}

type characterClass uint8

const (
	classSeparator characterClass = iota
	classLower
	classUpper
	classDigit
	classIdeograph
)

func classifyCharacter(c rune) characterClass {
	switch {
	case 'a' <= c && c <= 'z':
		return classLower
	case unicode.IsUpper(c):
		return classUpper
	case unicode.IsDigit(c):
		return classDigit
	case c < utf8.RuneSelf:
		return classSeparator
	case unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return classIdeograph
	case unicode.IsLetter(c), unicode.IsMark(c):
		return classLower
	}
	return classSeparator
}

// startsNewWord reports whether the uppercase letter at the start of text begins a word after an acronym: true for the
// K of "SSHKeys", false for the L of "URLs".
func startsNewWord(text string) bool {
	isLower := func(i int) bool { return i < len(text) && 'a' <= text[i] && text[i] <= 'z' }
	return isLower(1) && (text[1] != 's' || isLower(2))
}

// stemWord expects word in lower case.
func stemWord(word string) string {
	const maxBytes = 40 // a longer token is not a natural-language word
	if len(word) > maxBytes {
		return word
	}
	if singular, ok := strings.CutSuffix(word, "s"); ok && len(word) <= 4 && len(singular) > 1 && !strings.ContainsAny(singular[1:], "aeous") {
		word = singular // Snowball does not stem "ips" and "urls"
	}
	return english.Stem(word, true)
}

// extractFirstSentence returns the first sentence or paragraph of a description.
func extractFirstSentence(description string) string {
	const maxBytes = 200
	text := truncate.LimitBytes(strings.TrimSpace(description), maxBytes)
	text, _, _ = strings.Cut(text, "\n\n")
	text, _, _ = strings.Cut(text, ". ")
	text, _, _ = strings.Cut(text, ".\n")
	return text
}
