package search

import (
	"slices"
	"strings"
)

// The weight of each kind of match, relative to an exact match of a query word.
const (
	weightSynonym      = 0.65
	weightOnlySynonym  = 0.8  // if the word itself is in no primary field of any operation
	weightPrefix       = 0.6  // "deploy" and "deployable", "repo" and "repository"
	weightWordPart     = 0.7  // "pin" for "unpin", "run" for "rerun"
	weightGenericVerb  = 0.25 // a generic verb, which mainly counts through its action
	weightSpecificVerb = 0.8  // a specific verb, which also implies an action
	weightQualifier    = 0.7  // a word after a preposition, which only qualifies the object
)

// MaxQueryLength is the number of bytes of a query that are read.
const MaxQueryLength = 4000

const (
	minWordsAroundLiterals = 6 // in a shorter query, quotes more likely mark a search phrase
	minPrefixLength        = 4
	minDerivedLength       = 6 // from this length, a stem's last letter may differ: "subscrib" and "subscript"
	maxPrefixMatches       = 20
)

// A parsedQuery is the action and the index terms of a search query.
type parsedQuery struct {
	action     action
	expansions []wordExpansion
	// isPartialUpdate prefers PATCH to PUT, which have the same action.
	isPartialUpdate bool
}

// A wordExpansion contains the index terms that match one word of a query.
type wordExpansion []queryTerm

type queryTerm struct {
	term       *term
	weight     float32 // of a match, including the term's IDF
	confidence float32 // that the term has the meaning of the query word
}

func (x *Index) parseQuery(text string) parsedQuery {
	v := loadVocabulary()
	words := v.tokenizeQuery(text)
	if len(words) == 0 {
		return parsedQuery{}
	}
	intent := v.parseIntent(words)
	q := parsedQuery{action: intent.action, isPartialUpdate: slices.ContainsFunc(words, func(word string) bool {
		return word == "partial" || word == "partially" || word == "patch"
	})}
	stems := make([]string, len(words))
	for i, word := range words {
		stems[i] = stemWord(word)
	}
	for i, word := range words {
		if v.stopWords[word] || slices.Contains(words[:i], word) {
			continue
		}
		weight := computeWordWeight(intent, i, v.verbs[word])
		expansion := x.expandWord(words, stems, i, v)
		for j := range expansion {
			expansion[j].weight *= weight
		}
		q.expansions = append(q.expansions, expansion)
	}
	return q
}

// removeLiteralValues removes double-quoted text from a sentence, where it is an argument value that says nothing
// about the operation: `create an issue with the title "delete old users"`.
func removeLiteralValues(query string) string {
	var unquoted []string
	for i, part := range strings.Split(query, `"`) {
		if i%2 == 0 {
			unquoted = append(unquoted, strings.Fields(part)...)
		}
	}
	if len(unquoted) < minWordsAroundLiterals || strings.Count(query, `"`)%2 != 0 {
		return query
	}
	return strings.Join(unquoted, " ")
}

// tokenizeQuery returns the words of text in lower case, without numbers, and with
// each phrasal verb as one word.
func (v *vocabulary) tokenizeQuery(text string) []string {
	var words []string
	for word := range v.joinPhrasalVerbs(splitWords(text)) {
		if !isNumber(word) {
			words = append(words, strings.ToLower(word))
		}
	}
	if len(words) == 0 {
		return nil
	}
	// The object may separate the first verb from its particle: "turn the alarm off". "In" and "on" are prepositions
	// unless they are the last word.
	verb := v.skipPreamble(words)
	for i := verb + 1; i < len(words); i++ {
		if joined, ok := v.lookupPhrasalVerb(words[verb], words[i]); ok && (i == len(words)-1 || !slices.Contains([]string{"in", "on"}, words[i])) {
			words[verb] = joined
			return slices.Delete(words, i, i+1)
		}
	}
	return words
}

// computeWordWeight returns the weight of the word at index i, by its grammatical role.
func computeWordWeight(intent queryIntent, i int, wordClass verbClass) float32 {
	switch {
	case wordClass.isGeneric && (i == intent.verbIndex || i < intent.objectEnd-1):
		return weightGenericVerb
	case i == intent.verbIndex && wordClass.action != actionUnknown:
		return weightSpecificVerb
	case i >= intent.objectEnd:
		return weightQualifier
	}
	return 1
}

// expandWord returns the index terms that match words[i], whose stem is stems[i].
func (x *Index) expandWord(words, stems []string, i int, v *vocabulary) wordExpansion {
	var expansion wordExpansion
	word, stem := words[i], stems[i]
	exactTerm := x.terms[stem]
	add := func(stem string, confidence float32) {
		t := x.terms[stem]
		if t == nil {
			return
		}
		idf := t.idf
		if exactTerm != nil && confidence < 1 { // an expanded term never outweighs the exact term
			idf = min(idf, exactTerm.idf)
		}
		expansion = append(expansion, queryTerm{term: t, weight: confidence * idf, confidence: confidence})
	}
	synonym := float32(weightSynonym)
	if exactTerm == nil || !exactTerm.isInPrimaryField {
		synonym = weightOnlySynonym
	}
	addWithSynonyms := func(stem string, confidence float32) {
		add(stem, confidence)
		for _, other := range v.synonyms[stem] {
			if !slices.Contains(stems, other) { // otherwise one match would count for two words
				add(other, confidence*synonym)
			}
		}
	}
	addWithSynonyms(stem, 1)
	for _, other := range x.findPrefixMatches(stem) {
		add(other, weightPrefix)
	}
	// Specs write "usergroups" and "datacenter" where queries have two words.
	if i > 0 {
		addWithSynonyms(stemWord(words[i-1]+word), weightWordPart)
	}
	if i+1 < len(words) {
		addWithSynonyms(stemWord(word+words[i+1]), weightWordPart)
	}
	for _, prefix := range []string{"un", "re"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) > 2 && (prefix == "un" || exactTerm == nil || v.verbs[rest].action != actionUnknown) {
			add(stemWord(rest), weightWordPart)
		}
	}
	return expansion
}

// findPrefixMatches returns the indexed stems that have stem as a prefix or are a prefix of it.
func (x *Index) findPrefixMatches(stem string) []string {
	if len(stem) < minPrefixLength {
		return nil
	}
	var found []string
	for end := minPrefixLength; end < len(stem)-1; end++ {
		if x.terms[stem[:end]] != nil {
			found = append(found, stem[:end])
		}
	}
	if len(stem) >= minDerivedLength {
		stem = stem[:len(stem)-1]
	}
	start, _ := slices.BinarySearch(x.stems, stem)
	for _, other := range x.stems[start:min(start+maxPrefixMatches, len(x.stems))] {
		if strings.HasPrefix(other, stem) {
			found = append(found, other)
		}
	}
	return found
}
