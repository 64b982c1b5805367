// Package serialize builds HTTP requests from JSON arguments. [NewTemplate] precompiles an operation from its layout and
// [TemplateOptions], and [Template.BuildRequest] runs the serialization stages for one call.
package serialize
