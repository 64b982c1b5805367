package coerce

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/schemaref"
)

// Options adjusts [Compile]. The zero value suits a tool's input schema.
type Options struct {
	// KeepNull accepts and keeps null for an optional property at any depth, as JSON merge patch requires. By default
	// an invalid null is omitted.
	KeepNull bool

	// KeepNullInMaps is KeepNull for the properties that are not declared under "properties". In an update, null under
	// a map key deletes that entry.
	KeepNullInMaps bool

	// Omission selects the values that a repair may omit or convert to null, at any depth. The default is [OmitNull].
	Omission OmissionPolicy

	// ArgumentOmission overrides Omission for the named top-level properties.
	ArgumentOmission map[string]OmissionPolicy

	// ArgumentAliases maps other accepted names of top-level properties to their names in the schema, one alias for each.
	// [Schema.RepairArguments] renames an alias unless the schema declares it or both names are given.
	ArgumentAliases map[string]string

	// LocalMidnight completes a date to a date-time without a zone, for a backend
	// that distinguishes local from UTC times. By default it becomes midnight UTC.
	LocalMidnight bool

	// NumericDurations accepts a number unchanged for a string with the format "duration" and no pattern, for a backend
	// that reads it as seconds.
	NumericDurations bool

	// ToolName is the name of the schema's tool. It distinguishes a repeated call envelope, {"name": ..., "arguments":
	// ...}, from a real "name" argument and from a call to another tool. Without it, a call whose "name" could be an
	// argument is rejected.
	ToolName string

	// MaxValues lowers the limit of 5 million values and property names per input, for a process with little memory.
	// With its repairs, each can take 200 bytes.
	MaxValues int

	// Load returns the document at the URI of an external $ref or $schema. Only Compile calls it, and fails if it
	// returns an error. If Load is nil, an external reference accepts any value.
	Load func(uri string) ([]byte, error)
}

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	root    *compiledSchema
	options Options
}

// Compile parses and copies a JSON Schema; opts may be nil. Each subschema is compiled lazily, on first use.
func Compile(schema []byte, opts *Options) (*Schema, error) {
	if opts == nil {
		opts = &Options{}
	}
	documents, root, err := schemaref.LoadDocuments(schema, opts.Load)
	if err != nil {
		return nil, fmt.Errorf("compile schema: %w", err)
	}
	c := &schemaCompiler{documents: documents, nodes: map[nodeKey]*schemaNode{}, schemas: map[string]*compiledSchema{}, patterns: map[string]*regexp.Regexp{}}
	c.numericDurations = opts.NumericDurations
	options := *opts
	options.MaxValues = min(cmp.Or(opts.MaxValues, jsontape.MaxValues), jsontape.MaxValues)
	options.ArgumentOmission, options.Load = maps.Clone(opts.ArgumentOmission), nil
	options.ArgumentAliases = maps.Clone(opts.ArgumentAliases)
	return &Schema{c.internSchema(c.internNode(root, &schemaref.DynamicScope{})), options}, nil
}

// Repair validates any JSON value and applies the unambiguous repairs. It never modifies value. An error is an [*Error].
func (s *Schema) Repair(value []byte) (Result, error) {
	return s.runRepair(value, (*validator).repairValue)
}

// RepairArguments is [Schema.Repair] for the arguments of a tool call, whose result must be an object. It also
// converts absent, blank or null arguments to {}, removes a wrapper such as {"kwargs": {...}}, and drops client
// metadata properties that the schema would reject.
func (s *Schema) RepairArguments(arguments []byte) (Result, error) {
	if jsontape.IsBlank(arguments) {
		arguments = []byte("{}")
	}
	return s.runRepair(arguments, (*validator).repairArguments)
}
