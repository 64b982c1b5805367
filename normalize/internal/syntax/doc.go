// Package syntax parses JSON and YAML into immutable values with source positions, and encodes them.
//
// Each file becomes a [Source], a flat tape of tokens, and a [Value] is a view of one token. A value also carries
// its expected OpenAPI node type, but the rules for those types are behind [ChildNormalizer].
package syntax
