package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// The weight of a term in each field of an operation. A term in several fields has the highest of their weights, plus
// weightRepeat times the others.
const (
	weightTitle       = 1.0 // the summary, or the description's first sentence
	weightName        = 0.8
	weightPath        = 0.8
	weightTag         = 0.6
	weightDescription = 0.35
	weightArgument    = 0.3
	weightRepeat      = 0.15
)

const (
	idfExponent         = 0.5 // dampens the IDF, so that two common words outweigh one rare word
	maxDescriptionBytes = 600 // later text is mostly about permissions and limits
	// Listing arguments reads every request body schema. Above this operation count, that would dominate the indexing
	// time for a small gain in recall.
	maxOperationsWithArguments = 3000
)

// An Index ranks a fixed set of operations. It is safe for concurrent use.
type Index struct {
	documents []document
	terms     map[string]*term // by stem
	stems     []string         // sorted
}

type document struct {
	operation *openapi.Operation
	action    action
	prior     float32
}

type term struct {
	postings         []posting
	idf              float32
	isInPrimaryField bool // occurs in the title, name, path or tags of some operation
	isGenericVerb    bool // a verb such as get or create
}

// A posting records the occurrence of a term in one operation.
type posting struct {
	documentIndex int32
	weight        float32
	// The term's fractions of the title, the path and the name. Each sums to 1 over the terms of an operation.
	title, path, name float32
}

// New indexes operations. Ties in a ranking keep their order.
func New(operations []*openapi.Operation) *Index {
	b := indexBuilder{
		Index:      &Index{documents: make([]document, 0, len(operations)), terms: map[string]*term{}},
		vocabulary: loadVocabulary(),
		tokens:     map[string]token{},
	}
	for _, op := range operations {
		b.addOperation(op)
		if len(operations) <= maxOperationsWithArguments {
			for _, argument := range op.Arguments() {
				b.addPostings(argument.Name, posting{weight: weightArgument})
			}
		}
	}
	b.normalizeWeights()
	return b.Index
}

type indexBuilder struct {
	*Index
	vocabulary *vocabulary
	tokens     map[string]token // keyed by the unstemmed word, so that each is stemmed once
}

type token struct {
	term *term // nil for a stop word or a number
	verb verbClass
}

func (b *indexBuilder) lookupToken(word string) token {
	t, seen := b.tokens[word]
	if seen {
		return t
	}
	if folded := strings.ToLower(word); !b.vocabulary.stopWords[folded] && !isNumber(word) {
		stem := stemWord(folded)
		t = token{term: b.terms[stem], verb: b.vocabulary.lookupInflectedVerb(folded)}
		if t.term == nil {
			t.term = &term{}
			b.terms[stem] = t.term
		}
		t.term.isGenericVerb = t.term.isGenericVerb || t.verb.isGeneric
	}
	b.tokens[word] = t
	return t
}

func isNumber(word string) bool {
	return word[0] >= '0' && word[0] <= '9'
}

func (b *indexBuilder) addOperation(op *openapi.Operation) {
	title := getTitle(op)
	b.documents = append(b.documents, document{operation: op, action: b.classifyOperation(op, title), prior: computePrior(op)})

	b.addPostings(title, posting{weight: weightTitle, title: 1})
	b.addPostings(cmp.Or(op.ID, op.Name), posting{weight: weightName, name: 1})
	b.addPostings(op.Name, posting{weight: weightDescription}) // adds the API's prefix, or a name from x-mcp
	field := posting{weight: weightPath, path: 2}              // the last literal segment is the most significant
	for _, segment := range slices.Backward(strings.Split(op.Path, "/")) {
		if literal, _, _ := strings.Cut(segment, "{"); literal != "" {
			b.addPostings(literal, field)
			field.path = 1
		}
	}
	for _, tag := range op.Tags {
		b.addPostings(tag, posting{weight: weightTag})
	}
	b.addPostings(truncate.LimitBytes(getPlainDescription(op), maxDescriptionBytes), posting{weight: weightDescription})
}

func getTitle(op *openapi.Operation) string {
	if op.Summary != "" {
		return extractFirstSentence(op.Summary)
	}
	return extractFirstSentence(getPlainDescription(op))
}

// getPlainDescription returns an operation's description as plain text, without the route
// that is its last paragraph.
func getPlainDescription(op *openapi.Operation) string {
	text := op.Description()
	return text[:max(strings.LastIndex(text, "\n\n"), 0)]
}

// addPostings indexes the words of text for the last document.
func (b *indexBuilder) addPostings(text string, field posting) {
	field.documentIndex = int32(len(b.documents) - 1)
	for word := range b.vocabulary.joinPhrasalVerbs(splitWords(text)) {
		t := b.lookupToken(word).term
		if t == nil {
			continue
		}
		t.isInPrimaryField = t.isInPrimaryField || field.weight >= weightTag
		if len(t.postings) == 0 || t.postings[len(t.postings)-1].documentIndex != field.documentIndex {
			t.postings = append(t.postings, field)
			continue
		}
		p := &t.postings[len(t.postings)-1]
		best, other := max(p.weight, field.weight), min(p.weight, field.weight)
		if field.weight > weightDescription || p.weight < weightTag {
			best = min(best+weightRepeat*other, weightTitle+2*weightRepeat)
		}
		p.weight = best
		p.title, p.path, p.name = max(p.title, field.title), max(p.path, field.path), max(p.name, field.name)
	}
}

// normalizeWeights sets each term's IDF, and converts its occurrences in titles, paths and names to IDF-weighted
// fractions of those fields. Generic verbs are excluded, because the action represents them.
func (b *indexBuilder) normalizeWeights() {
	for stem, t := range b.terms {
		if len(t.postings) > 0 {
			b.stems = append(b.stems, stem)
		} else {
			delete(b.terms, stem)
		}
	}
	slices.Sort(b.stems) // also makes the floating-point sums below deterministic
	totals := make([]posting, len(b.documents))
	for _, stem := range b.stems {
		t := b.terms[stem]
		t.idf = computeIDF(t.postings, len(b.documents))
		factor := t.idf
		if t.isGenericVerb {
			factor = 0
		}
		for i := range t.postings {
			p := &t.postings[i]
			p.title, p.path, p.name = p.title*factor, p.path*factor, p.name*factor
			totals[p.documentIndex].title += p.title
			totals[p.documentIndex].path += p.path
			totals[p.documentIndex].name += p.name
		}
	}
	for _, t := range b.terms {
		for i := range t.postings {
			p := &t.postings[i]
			total := totals[p.documentIndex]
			p.title, p.path, p.name = p.title/max(total.title, 1e-6), p.path/max(total.path, 1e-6), p.name/max(total.name, 1e-6)
			if total.title == 0 {
				p.title = p.path
			} else if total.path == 0 {
				p.path = p.title
			}
		}
	}
}

// computeIDF returns BM25's inverse document frequency, in which a posting with a weight below 1 counts as that
// fraction of a document.
func computeIDF(postings []posting, documentCount int) float32 {
	var count float64
	for _, p := range postings {
		count += float64(min(p.weight, 1))
	}
	return float32(math.Pow(math.Log(1+(float64(documentCount)-count+0.5)/(count+0.5)), idfExponent))
}
