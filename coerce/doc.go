// Package coerce validates the arguments of a model's tool call against a JSON
// Schema and applies the unambiguous repairs: "5" for an integer, an
// array encoded as a string, "January 2, 2027" for a date.
//
// Compile a schema once, then call [Schema.RepairArguments] or [Schema.Repair]
// from any number of goroutines. The invariants are:
//
//   - A valid value is returned byte for byte, except that an integer written as
//     30.0 becomes 30.
//   - A successful result is valid, so repairing it again changes nothing.
//   - Numbers never pass through float64.
//   - Nothing is guessed: no defaults, no completion of truncated JSON, no choice
//     between two interpretations.
//   - A value is omitted or converted to null only as [Options.Omission] allows.
//   - A failure is an [*Error] with the path, the expected and received values
//     and a hint for each problem.
//
// # Dialect
//
// Schemas are JSON Schema 2020-12; draft-07 keywords and OpenAPI's nullable
// and discriminator are also supported. Validation deviates from the standard in
// these ways:
//
//   - oneOf accepts what anyOf would, because real branches overlap.
//   - The formats date and date-time are checked, and a date-time may lack a zone.
//   - A value is repaired toward the branch that its discriminator selects, even
//     if another branch accepts it unchanged.
//   - A pattern that Go cannot compile, an unresolved or circular reference,
//     and a keyword of the wrong type constrain nothing.
//   - Duplicate property names, invalid Unicode, nesting beyond 128 levels and
//     numbers beyond 1,000 characters or digits are rejected.
//
// docs/coercion.md has the table of repairs.
package coerce
