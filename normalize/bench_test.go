package normalize_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// buildLargeSpec returns a JSON spec with n operations and n schemas.
func buildLargeSpec(n int) []byte {
	var paths, schemas []string
	for i := range n {
		paths = append(paths, fmt.Sprintf(`"/things%d/{id}": {"put": {"operationId": "put%[1]d", "description": "Replaces a thing.",
			"parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "integer"}}],
			"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Thing%[1]d"}}}},
			"responses": {"200": {"description": "Done."}}}}`, i))
		schemas = append(schemas, fmt.Sprintf(`"Thing%d": {"type": "object", "required": ["name"], "properties": {
			"name": {"type": "string", "nullable": true, "example": "lamp"}, "parent": {"$ref": "#/components/schemas/Thing%d"}}}`, i, i/2))
	}
	return fmt.Appendf(nil, `{"openapi": "3.0.3", "info": {"title": "T", "version": "1"}, "paths": {%s}, "components": {"schemas": {%s}}}`,
		strings.Join(paths, ","), strings.Join(schemas, ","))
}

func BenchmarkDocument(b *testing.B) {
	for _, n := range []int{200, 2000} {
		json := buildLargeSpec(n)
		var yaml bytes.Buffer
		if err := parseSpec(b, string(json)).Root().WriteYAML(&yaml); err != nil {
			b.Fatal(err)
		}
		routes := func(doc *normalize.Document) {
			for _, item := range doc.Root().Get("paths").Members() {
				item.Get("put").Get("operationId")
			}
		}
		for _, job := range []struct {
			name string
			spec string
			run  func(*normalize.Document)
		}{
			{"json", string(json), routes},
			{"yaml", yaml.String(), routes},
			{"check", string(json), func(doc *normalize.Document) { doc.Diagnostics(); doc.Validate(b.Context()) }},
			{"normalize", string(json), func(doc *normalize.Document) { doc.Root().AppendJSON(nil) }},
			{"to30", string(json), func(doc *normalize.Document) { doc.To30(b.Context()) }},
		} {
			b.Run(fmt.Sprintf("%s/%d", job.name, n), func(b *testing.B) {
				b.SetBytes(int64(len(job.spec)))
				b.ReportAllocs()
				for b.Loop() {
					job.run(parseSpec(b, job.spec))
				}
			})
		}
	}
}
