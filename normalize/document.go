package normalize

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/downgrade"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/validate"
)

// Document is a normalized spec. It is safe for concurrent use and performs no I/O after loading. Callers must not
// modify its fields.
type Document struct {
	Location string   // the absolute path, or the URL that served the spec; "" after Parse
	Sources  []string // every file and URL that was read, the spec first
	Unread   []string // the referenced files and URLs that could not be read or parsed
	Version  string   // the version that the spec declares, such as "2.0" or "3.1.0"
	Summary  string   // info.summary, which Root omits
	Digest   uint64   // a hash of all sources, for change detection
	// RoutesBeforeOverlays lists the routes that the spec had before its overlays. It is nil without overlays.
	RoutesBeforeOverlays []Route

	spec            repair.Spec
	root            Node
	loadDiagnostics []diagnostic.Entry // the repair diagnostics are computed on demand

	// aliasExcessBytes is what YAML aliases add to the sources, minus 4 times their size.
	aliasExcessBytes int64

	chainEnds sync.Map // maps a *Node in a reference chain to the final target

	diagnosticsOnce sync.Once
	diagnostics     []Diagnostic
}

// Root returns the root node. For every input version it has the structure of OpenAPI 3.1 (plus the 3.2 fields, for
// 3.2 input), its schemas are JSON Schema 2020-12, and each $ref points to an existing component.
func (d *Document) Root() *Node { return &d.root }

// Resolve returns the direct target of n's $ref, or nil if n has no $ref.
func (d *Document) Resolve(n *Node) *Node {
	ref, ok := strings.CutPrefix(n.Get("$ref").Text(), "#/components/")
	if !ok {
		return nil
	}
	section, name, _ := strings.Cut(ref, "/")
	return d.root.Get("components").Get(section).Get(name)
}

// Follow returns the final target of the reference chain that starts at n, or n if it has no $ref. Root contains no
// cyclic chains.
func (d *Document) Follow(n *Node) *Node {
	target := d.Resolve(n)
	if target == nil || d.Resolve(target) == nil {
		return cmp.Or(target, n)
	}
	end, ok := d.chainEnds.Load(target)
	if !ok {
		end = d.Follow(target)
		d.chainEnds.Store(target, end)
	}
	return end.(*Node)
}

// Diagnostics lists the repairs and removals, sorted by file and line. The first call visits the whole document.
func (d *Document) Diagnostics() []Diagnostic {
	d.diagnosticsOnce.Do(func() {
		p := repair.Pass{Spec: &d.spec, Diagnostics: &diagnostic.Collector{Entries: slices.Clone(d.loadDiagnostics)}}
		p.WalkTree(d.root.value, d.newVisitFilter())
		d.diagnostics = exportDiagnostics(p.Diagnostics.Entries)
	})
	return slices.Clone(d.diagnostics)
}

// At returns the source file and line of n, or of the value that n was derived from. Parameters with identical JSON
// share their child nodes, which have the lines of one occurrence.
func (d *Document) At(n *Node) (file string, line int) {
	if n == nil {
		return "", 0
	}
	return n.value.GetPosition()
}

// Validate returns the errors that kin-openapi finds in the normalized document, sorted by file and line. Most
// real specs have some, and none prevents using the spec. It visits the whole document, and stops when ctx is done.
func (d *Document) Validate(ctx context.Context) []Diagnostic {
	if d.CheckExpansion() != nil {
		file, line := d.At(&d.root)
		return []Diagnostic{{Kind: Invalid, File: file, Line: line, Message: "kin-openapi did not validate the document: " + errExpansionLimit.Error()}}
	}
	return exportDiagnostics(validate.CheckDocument(ctx, nodeTree{d}, d.root.value))
}

// To31 returns the document as OpenAPI 3.1. It differs from Root only for a spec of
// version 3.2, whose additions are removed and reported as [Lost].
func (d *Document) To31() (*Node, []Diagnostic) {
	root, losses := downgrade.ConvertTo31(&d.spec, nodeTree{d}, d.root.value)
	return &Node{value: root}, exportDiagnostics(losses)
}

// To30 returns the document as OpenAPI 3.0.3, and a [Lost] diagnostic for each lossy conversion.
// A schema that 3.0 cannot express becomes less strict, never stricter. Examples and defaults that
// do not match their schemas are removed, because validators reject a document that has them.
func (d *Document) To30(ctx context.Context) (*Node, []Diagnostic) {
	root, losses := downgrade.ConvertTo30(ctx, &d.spec, nodeTree{d}, d.root.value)
	return &Node{value: root}, exportDiagnostics(losses)
}
