package normalize

import (
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// UnresolvedRefsKey is "x-unresolved-refs", the operation extension that lists the parameter and request body
// references that could not be resolved. It is part of the normalized document, so a document that is written
// and loaded again still marks the operation as incomplete.
const UnresolvedRefsKey = repair.UnresolvedRefsExtension

// An ExtensionOwner is the type of the object that contains an extension.
type ExtensionOwner uint8

// The owners. OwnerOther includes the objects whose extensions [Document.Root] omits: a reference, and a body or
// form parameter of Swagger 2.0.
const (
	OwnerOther ExtensionOwner = iota
	OwnerPathItem
	OwnerOperation
	OwnerParameter
)

// An Extension is one occurrence of a specification extension. [Document.At] returns the position of Value.
type Extension struct {
	Owner ExtensionOwner
	Value *Node
}

// FindExtensions returns each occurrence of the extension name, excluding schema properties, headers and example
// properties of that name. It visits the document only if a source contains name.
func (d *Document) FindExtensions(name string) []Extension {
	if !d.spec.Links.ContainsString(name) {
		return nil
	}
	var found []Extension
	collect := func(container syntax.Value, owner ExtensionOwner) {
		if extension := container.GetProperty(name); extension.IsPresent() {
			found = append(found, Extension{owner, &Node{value: extension}})
		}
	}
	isFirstVisit := d.newVisitFilter()
	repair.Pass{Spec: &d.spec}.WalkTree(d.root.value, func(v syntax.Value) bool {
		// Schemas and responses are most of a spec. The components that they refer to are visited separately.
		if (v.NodeType == oas.Schema || v.NodeType == oas.Responses || v.NodeType == oas.Example) && !syntax.MayContainKey(v, name) {
			return false
		}
		if !isFirstVisit(v) {
			return false
		}
		if _, isCollection := v.NodeType.GetElementType(); !isCollection {
			collect(v, classifyOwner(v))
		}
		if v.NodeType == oas.PathItem {
			for _, parameter := range d.findBodyParameters(v) {
				collect(parameter, OwnerOther)
			}
		}
		return true
	})
	return found
}

// findBodyParameters returns the Swagger 2.0 parameters of a path item and its operations that become a request body.
func (d *Document) findBodyParameters(pathItem syntax.Value) syntax.ValueList {
	var found syntax.ValueList
	for _, container := range append(pathItem.ListProperties(), pathItem) {
		for _, entry := range container.GetProperty("parameters").ListItems() {
			if parameter := d.spec.Links.InlineRef(entry); parameter.GetProperty("in").EqualsString("body") || parameter.GetProperty("in").EqualsString("formData") {
				found = append(found, parameter)
			}
		}
	}
	return found
}

func classifyOwner(v syntax.Value) ExtensionOwner {
	switch {
	case v.NodeType == oas.PathItem:
		return OwnerPathItem
	case v.NodeType == oas.Operation:
		return OwnerOperation
	case v.NodeType == oas.Parameter && !v.GetProperty("$ref").IsPresent():
		return OwnerParameter
	}
	return OwnerOther
}
