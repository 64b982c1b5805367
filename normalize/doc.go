// Package normalize loads an API description as one normalized document.
//
// [Load] and [Parse] accept Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2, as JSON or
// YAML. They apply overlays and bundle referenced files. The resulting [Document]
// has the structure of OpenAPI 3.1: properties keep their order, numbers keep their
// precision, schemas are JSON Schema 2020-12, and every $ref has the form
// #/components/section/name. Normalization is idempotent.
//
// Common errors are repaired, and a node that cannot be repaired is removed.
// [Document.Diagnostics] lists both by file and line, and [Document.Validate]
// returns the errors that kin-openapi finds. [Document.To30] converts the document
// for tools that do not support 3.1.
//
// Loading checks the syntax of the whole spec, but a [Node] is normalized lazily,
// on first access.
//
// # Departures from the standards
//
//   - info.summary, license.identifier, jsonSchemaDialect and webhooks are removed.
//   - nullable allows null also as a sibling of enum, allOf or $ref.
//   - $dynamicRef is treated as $ref.
//   - References are restricted to the spec's git repository, directory or origin,
//     and to [Options.AllowRefs].
//   - A spec is limited to 256 MB, with YAML aliases expanded, and 512 nesting levels.
package normalize
