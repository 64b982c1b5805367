package search

import (
	"math"
	"slices"
	"strings"
)

const (
	weightFirstClause = 1.2
	weightWholeQuery  = 0.2 // relative to the best clause
	// clauseQualityExponent dampens the advantage of a clause that has more, or rarer, matching words.
	clauseQualityExponent = 0.3
)

// conjunctions may start another request within a sentence.
const conjunctions = `and then while before after afterwards but or plus`

// splitClauses splits a query that asks for several actions into one clause for each: "create a label, then add it to
// an issue". A fragment without a verb of its own, such as an item of an enumeration, stays in the previous clause.
func (v *vocabulary) splitClauses(query string) []string {
	var clauses []string
	for _, fragment := range v.splitFragments(query) {
		if len(clauses) == 0 || v.startsWithVerb(fragment) {
			clauses = append(clauses, fragment)
		} else {
			clauses[len(clauses)-1] += " " + fragment
		}
	}
	return clauses
}

// splitFragments splits query after punctuation and before conjunctions.
func (v *vocabulary) splitFragments(query string) []string {
	var fragments []string
	words, start := strings.Fields(query), 0
	for i, word := range words {
		if i == len(words)-1 || strings.ContainsAny(word[len(word)-1:], ".,;:!?") || v.conjunctions[strings.ToLower(words[i+1])] {
			fragments, start = append(fragments, strings.Join(words[start:i+1], " ")), i+1
		}
	}
	return fragments
}

// startsWithVerb reports whether fragment has a verb after its preamble, and a word after that verb.
func (v *vocabulary) startsWithVerb(fragment string) bool {
	words := v.tokenizeQuery(fragment)
	if len(words) < 2 {
		return false
	}
	_, verbIndex := v.findQueryVerb(words)
	return verbIndex == v.skipPreamble(words) && verbIndex < len(words)-1 && words[verbIndex] != "new"
}

// computeQueryScores returns the score of every document. For a query of several clauses, the best match of each clause
// ranks above the second-best match of any other, unless the clause as a whole matches poorly.
func (x *Index) computeQueryScores(query string) []float32 {
	scores := x.computeScores(x.parseQuery(query))
	clauses := loadVocabulary().splitClauses(query)
	if len(clauses) < 2 || len(scores) == 0 {
		return scores
	}
	bestClauseScores := make([]float32, len(scores))
	for index, clause := range clauses {
		clauseScores := x.computeScores(x.parseQuery(clause))
		top := slices.Max(clauseScores)
		if top == 0 {
			continue
		}
		weight := float32(math.Pow(float64(top), clauseQualityExponent))
		if index == 0 {
			weight *= weightFirstClause
		}
		for i, score := range clauseScores {
			bestClauseScores[i] = max(bestClauseScores[i], weight*(score/top)*(score/top))
		}
	}
	topWhole, topClause := max(slices.Max(scores), 1e-6), max(slices.Max(bestClauseScores), 1e-6)
	for i := range scores {
		scores[i] = bestClauseScores[i]/topClause + weightWholeQuery*scores[i]/topWhole
	}
	return scores
}
