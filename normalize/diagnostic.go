package normalize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// DiagnosticKind classifies a [Diagnostic].
type DiagnosticKind string

const (
	// Repaired marks an error that was corrected to what the author intended.
	Repaired DiagnosticKind = "repaired"
	// Omitted marks an invalid node that requests depend on and that was removed.
	Omitted DiagnosticKind = "omitted"
	// Ignored marks a node that was removed without affecting any request.
	Ignored DiagnosticKind = "ignored"
	// Lost marks a construct that an older OpenAPI version cannot express.
	Lost DiagnosticKind = "lost"
	// Invalid marks an error from kin-openapi's validator.
	Invalid DiagnosticKind = "invalid"
)

// Diagnostic is a message about one location in a spec.
type Diagnostic struct {
	Kind    DiagnosticKind `json:"kind"`
	File    string         `json:"file"`
	Line    int            `json:"line"`
	Pointer string         `json:"pointer"` // JSON Pointer into the normalized document
	Message string         `json:"message"`
}

// String formats d as "file:line: kind: message".
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s: %s: %s", syntax.FormatPosition(d.File, d.Line), d.Kind, d.Message)
}

// Compare orders diagnostics by file and line.
func (d Diagnostic) Compare(other Diagnostic) int {
	return cmp.Or(strings.Compare(d.File, other.File), cmp.Compare(d.Line, other.Line))
}

// exportDiagnostics converts entries and sorts them by file and line.
func exportDiagnostics(entries []diagnostic.Entry) []Diagnostic {
	diagnostics := slices.Grow([]Diagnostic(nil), len(entries))
	for _, e := range entries {
		diagnostics = append(diagnostics, Diagnostic{DiagnosticKind(e.Kind), e.File, e.Line, e.Pointer, e.Message})
	}
	slices.SortStableFunc(diagnostics, Diagnostic.Compare)
	return diagnostics
}
