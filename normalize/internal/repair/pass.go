package repair

import (
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/refs"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// Pass normalizes a document one level at a time. A level depends only on the source, so it can be computed on
// demand, in any order, and again to collect diagnostics.
type Pass struct {
	Spec        *Spec
	Diagnostics *diagnostic.Collector // nil if diagnostics are not collected
}

func (p Pass) repairChildren(v syntax.Value, buffer syntax.ValueList) syntax.ValueList {
	children, duplicates := v.ListChildrenAndDuplicates(buffer)
	if v.NodeType == oas.Any || v.Flags&oas.HasFinalChildren != 0 {
		return children
	}
	p.reportDuplicates(duplicates)
	if v.NodeType != oas.Schema && children.GetProperty("$ref").Kind == syntax.String && v.NodeType.IsComponent() {
		return p.repairReferenceObject(children)
	}
	childFlags := v.Flags | v.NodeType.GetChildFlags()
	return p.applyRules(v, children).MapInPlace(func(child syntax.Value) syntax.Value {
		if !child.IsPresent() {
			return child
		}
		f, _ := v.NodeType.FindField(child.Key)
		child.NodeType, child.Flags = f.NodeType, child.Flags|childFlags
		return p.coerceToExpectedType(child)
	})
}

// applyRules applies the repair rules for v's node type. children may be a pooled buffer, so no rule may make it the
// children of a value.
func (p Pass) applyRules(v syntax.Value, children syntax.ValueList) syntax.ValueList {
	switch v.NodeType {
	case oas.Schema:
		return p.repairSchema(v, children)
	case oas.Discriminator:
		return p.repairDiscriminator(children)
	case oas.Root:
		return p.repairRoot(v, children)
	case oas.Info:
		return p.repairInfo(v, children)
	case oas.License:
		return p.repairLicense(v, children)
	case oas.ServerVariable:
		return p.repairServerVariable(v, children)
	case oas.Components:
		return p.repairComponents(v, children)
	case oas.Paths:
		return p.repairPaths(children)
	case oas.PathItem:
		return p.repairPathItem(v, children)
	case oas.Operation:
		return p.convertSwaggerOperation(v, children)
	case oas.Parameter, oas.Header:
		return p.repairParameter(v, children)
	case oas.RequestBody:
		return p.repairRequestBody(v, children)
	case oas.MapOf | oas.MediaType:
		return p.repairContent(children)
	case oas.Response:
		return p.repairResponse(v, children)
	case oas.SecurityScheme:
		return p.repairSecurityScheme(v, children)
	case oas.OAuthFlow:
		children.AddIfAbsent(v.NewObject("scopes"))
		return children
	default:
		return children
	}
}

// WalkTree normalizes v and each descendant for which enter returns true, and discards the results.
func (p Pass) WalkTree(v syntax.Value, enter func(syntax.Value) bool) {
	if enter(v) {
		p.Diagnostics.VisitChildren(v, p.repairChildren(v, nil), func(child *syntax.Value) { p.WalkTree(*child, enter) })
	}
}

func (p Pass) reportDuplicates(duplicates syntax.ValueList) {
	for _, duplicate := range duplicates {
		p.Diagnostics.AddEntry(diagnostic.Repaired, duplicate, "%q appears twice; the last one is used", duplicate.Key)
	}
}

// Spec is the per-document state that the repair rules read.
type Spec struct {
	Version         oas.Version
	DeclaredVersion string // the value of "openapi" or "swagger"
	Links           *refs.Linker
}

// NormalizeChildren implements [syntax.ChildNormalizer].
func (s *Spec) NormalizeChildren(v syntax.Value, buffer syntax.ValueList) syntax.ValueList {
	return Pass{Spec: s}.repairChildren(v, buffer)
}
