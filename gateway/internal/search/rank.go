package search

import (
	"cmp"
	"net/http"
	"slices"
	"sort"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const (
	// The boosts added to a score factor of 1 when the query matches all of an operation's title, path or name.
	boostTitle = 0.5
	boostPath  = 0.7
	boostName  = 0.5
	// The score factors for an action affinity of 0 and for a deprecated operation.
	actionMismatchFactor    = 0.45
	deprecatedFactor        = 0.7
	penaltyPerSegment       = 0.015 // of the path
	penaltyPerPathParameter = 0.03
)

func computePrior(op *openapi.Operation) float32 {
	pathParameterCount, segmentCount := strings.Count(op.Path, "{"), strings.Count(op.Path, "/")
	prior := 1 / (1 + penaltyPerPathParameter*float32(pathParameterCount) + penaltyPerSegment*float32(segmentCount))
	if op.Deprecated {
		prior *= deprecatedFactor
	}
	return prior
}

// FindOperations returns up to limit operations for which allow is true, best first; a nil allow accepts all. An exact
// match of the tool name, operationId, path or "METHOD /path" ranks first.
func (x *Index) FindOperations(query string, limit int, allow func(*openapi.Operation) bool) []*openapi.Operation {
	query = truncate.LimitBytes(query, MaxQueryLength)
	scores := x.computeQueryScores(removeLiteralValues(query))
	x.boostExactMatches(strings.Trim(query, " \t\r\n`\"'"), scores)

	var hits []int
	for i, score := range scores {
		if score > 0 && (allow == nil || allow(x.documents[i].operation)) {
			hits = insertTopHit(hits, i, scores, limit)
		}
	}
	found := make([]*openapi.Operation, len(hits))
	for i, documentIndex := range hits {
		found[i] = x.documents[documentIndex].operation
	}
	return found
}

// insertTopHit inserts documentIndex into hits, which is sorted by descending score, and keeps at most limit.
func insertTopHit(hits []int, documentIndex int, scores []float32, limit int) []int {
	if limit <= 0 || len(hits) == limit && scores[documentIndex] <= scores[hits[limit-1]] {
		return hits
	}
	insertIndex := sort.Search(len(hits), func(i int) bool { return scores[hits[i]] < scores[documentIndex] })
	return slices.Insert(hits[:min(len(hits), limit-1)], insertIndex, documentIndex)
}

// computeScores returns the score of every document.
func (x *Index) computeScores(q parsedQuery) []float32 {
	scores := make([]float32, len(x.documents))
	best := make([]float32, len(x.documents))
	for _, expansion := range q.expansions {
		for _, queried := range expansion {
			for _, p := range queried.term.postings {
				best[p.documentIndex] = max(best[p.documentIndex], queried.weight*p.weight)
			}
		}
		for i, weight := range best {
			scores[i] += weight
		}
		clear(best)
	}
	boosts := best
	for _, queried := range q.listDistinctTerms() {
		for _, p := range queried.term.postings {
			boosts[p.documentIndex] += queried.confidence * (boostTitle*p.title + boostPath*p.path + boostName*p.name)
		}
	}
	var actionFactors [actionCount]float32
	for operationAction := range actionCount {
		actionFactors[operationAction] = actionMismatchFactor + (1-actionMismatchFactor)*getActionAffinity(q.action, operationAction)
	}
	for i, document := range x.documents {
		scores[i] *= (1 + boosts[i]) * actionFactors[document.action] * document.prior
		if q.isPartialUpdate && document.operation.Method == http.MethodPut {
			scores[i] *= actionMismatchFactor
		}
	}
	return scores
}

// listDistinctTerms returns each term once, with its highest confidence.
func (q parsedQuery) listDistinctTerms() []queryTerm {
	queryTerms := slices.Concat(q.expansions...)
	slices.SortStableFunc(queryTerms, func(a, b queryTerm) int { return cmp.Compare(b.confidence, a.confidence) })
	seen := map[*term]bool{}
	return slices.DeleteFunc(queryTerms, func(queried queryTerm) bool {
		repeated := seen[queried.term]
		seen[queried.term] = true
		return repeated
	})
}

// boostExactMatches ranks the operations that query identifies exactly above all others.
func (x *Index) boostExactMatches(query string, scores []float32) {
	const exactScore, nearExactScore = 2e6, 1e6
	if query == "" {
		return
	}
	method, path, _ := strings.Cut(query, " ")
	path = strings.TrimSpace(path)
	for i, document := range x.documents {
		switch op := document.operation; {
		case op.Name == query, op.Path == path && strings.EqualFold(op.Method, method):
			scores[i] = exactScore
		case strings.EqualFold(op.Name, query), op.ID == query, op.Path == query:
			scores[i] = nearExactScore
		}
	}
}
