package render

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// buildStructuredContent returns the body as a JSON object that matches the operation's output schema, because a client
// reports a mismatch as a failed call. It returns nil if the body is not JSON and there is no output schema.
func (r *renderer) buildStructuredContent() []byte {
	schema := r.call.GetOutputSchema()
	if r.body.Kind != response.Text || len(r.body.Data) == 0 {
		if schema == nil {
			return nil
		}
		return []byte("{}")
	}
	value, isQuoted := r.body.EncodeJSON()
	if isQuoted && schema == nil {
		return nil
	}
	object, _ := compactJSON(value) // EncodeJSON returns valid JSON
	if object.Kind() != '{' || !schema.matchesObject(object) {
		object = rawjson.NewObject(findUndeclaredName("result", schema), object).EncodeJSON()
	}
	// An unknown client may show only structured content too, so that always reports a truncation.
	if r.isTruncated || r.response.Truncated || r.opts.Profile.ShowsOnlyStructuredContent && len(r.notes) > 0 {
		object = rawjson.ParseObject(object).WithProperty(findUndeclaredName("_notes", schema), rawjson.QuoteString(strings.Join(r.notes, "\n"))).EncodeJSON()
	}
	return object
}

// An OutputSchema is the output schema of an operation. The nil value means that none is declared.
type OutputSchema struct {
	source   []byte
	compiled *coerce.Schema // nil if source does not compile
}

// CompileOutputSchema returns nil if operation has no output schema. Callers should memoize the result.
func CompileOutputSchema(operation *openapi.Operation) *OutputSchema {
	source := operation.OutputSchema()
	if source == nil {
		return nil
	}
	compiled, _ := coerce.Compile(source, nil) // after an error no object matches, so each is wrapped
	return &OutputSchema{source: source, compiled: compiled}
}

func (s *OutputSchema) matchesObject(object []byte) bool {
	if s == nil || s.compiled == nil {
		return s == nil
	}
	validated, err := s.compiled.Repair(object)
	return err == nil && len(validated.Repairs) == 0
}

// findUndeclaredName prefixes name with underscores until schema does not declare it. An output schema allows any
// undeclared property.
func findUndeclaredName(name string, schema *OutputSchema) string {
	for schema != nil && rawjson.LookupPath(schema.source, "properties", name) != nil {
		name = "_" + name
	}
	return name
}
