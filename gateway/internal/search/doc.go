// Package search ranks operations for a natural-language query, without a network or a model.
//
// An operation's score is the product of four factors:
//
//   - the sum of the matching stemmed terms, each weighted by its inverse document frequency (IDF) and by the field
//     that contains it (index.go, query.go);
//   - the fraction of the operation's summary, path and name that the query matches, which ranks a general operation
//     above more specific ones (rank.go);
//   - the affinity between the operation's action and the query's verb (intent.go, action.go);
//   - a penalty for a deprecated operation or a deeply nested path (rank.go).
//
// A query that asks for several actions is ranked clause by clause (clause.go).
//
// The word lists in vocabulary.go and synonyms.txt contain general English and terms common to many APIs.
// They must not contain product-specific terms.
package search
