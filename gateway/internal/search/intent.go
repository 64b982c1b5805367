package search

import (
	"slices"
	"strings"
)

// A queryIntent is the grammatical structure of a query, independent of the API.
type queryIntent struct {
	action    action
	verbIndex int // the index of the word that names the action, or -1
	// The words in [objectStart, objectEnd) are the grammatical object: "open issues" in "list the open issues of a
	// project". Later words only qualify it.
	objectStart, objectEnd int
}

// parseIntent expects at least one word, in lower case.
func (v *vocabulary) parseIntent(query []string) queryIntent {
	var intent queryIntent
	intent.action, intent.verbIndex = v.findQueryVerb(query)
	if intent.verbIndex == v.skipPreamble(query) {
		intent.objectStart = intent.verbIndex + 1
	}
	intent.objectStart = v.skipStopWords(query, intent.objectStart)
	// In "a list of books" and "information about a book", the object follows the generic noun.
	if rest := query[intent.objectStart:]; len(rest) > 2 && v.genericNouns[rest[0]] && v.stopWords[rest[1]] {
		intent.objectStart = v.skipStopWords(query, intent.objectStart+1)
	}
	for intent.objectEnd = intent.objectStart; intent.objectEnd < len(query) && !v.stopWords[query[intent.objectEnd]]; {
		intent.objectEnd++
	}
	if intent.objectEnd > intent.objectStart && isPlural(query[intent.objectEnd-1]) && (intent.action == actionGet || intent.action == actionRead) {
		intent.action = actionList
	}
	return intent
}

// skipStopWords returns the index of the first word from start on that is no stop word or question word.
func (v *vocabulary) skipStopWords(query []string, start int) int {
	for start < len(query) && (v.stopWords[query[start]] || v.questionWords[query[start]]) {
		start++
	}
	return start
}

// findQueryVerb returns the action that query requests, and the index of its verb or -1.
func (v *vocabulary) findQueryVerb(query []string) (action, int) {
	start := v.skipPreamble(query)
	first, rest := query[start], query[start+1:]
	if v.questionWords[first] || first == "how" {
		return actionRead, -1
	}
	if wordClass := v.verbs[first]; wordClass.action != actionUnknown && (len(rest) == 0 || rest[0] != "of" || v.phrases[first]) {
		return wordClass.action, start
	}
	if wordClass := v.lookupGerund(first); wordClass.action != actionUnknown && v.takesObject(rest) {
		return wordClass.action, start
	}
	if !v.stopWords[first] && !isPlural(first) && (v.phrases[first] || v.takesObject(rest)) {
		if strings.HasPrefix(first, "un") {
			return actionRemove, start
		}
		return actionPerform, start
	}
	if slices.ContainsFunc(query, func(word string) bool { return v.stopWords[word] }) {
		return actionRead, -1 // a noun phrase requests a read
	}
	for i, word := range query { // keywords in any order: "issue comment delete"
		if wordClass := v.verbs[word]; wordClass.isGeneric && word != "new" {
			return wordClass.action, i
		}
	}
	return actionUnknown, -1
}

// skipPreamble returns the index of the first word after adverbs and phrases such as "how do I" and "I want to". It
// never skips the last word.
func (v *vocabulary) skipPreamble(query []string) int {
	i := 0
	for i < len(query)-1 && (isAdverb(query[i]) || v.preambleWords[query[i]] || v.conjunctions[query[i]]) {
		i++
	}
	if slices.Contains([]string{"many", "much", "have"}, query[i]) {
		return 0
	}
	return i
}

func isAdverb(word string) bool {
	return strings.HasSuffix(word, "ly") && !strings.HasSuffix(word, "ply")
}

func isPlural(word string) bool {
	return strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") &&
		!slices.Contains([]string{"details", "contents"}, word)
}

// takesObject reports whether rest, the words after an unknown word, identify that word as a verb, as in "star a repo"
// and "react with an emoji".
func (v *vocabulary) takesObject(rest []string) bool {
	if len(rest) > 1 && slices.Contains([]string{"with", "to"}, rest[0]) {
		rest = rest[1:]
	}
	return len(rest) > 0 && v.determiners[rest[0]]
}
