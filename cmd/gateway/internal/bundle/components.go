package bundle

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// componentSet collects the components that the copied parts of a document refer to.
type componentSet struct {
	doc  *normalize.Document
	used map[*normalize.Node]bool
	// pending contains the used components whose own references are not yet collected.
	pending []*normalize.Node
	// subtypes maps a schema to the components that inherit from it through allOf.
	subtypes map[*normalize.Node][]*normalize.Node
	// polymorphic contains the schemas whose subtypes are used.
	polymorphic map[*normalize.Node]bool
}

func newComponentSet(doc *normalize.Document) *componentSet {
	set := &componentSet{
		doc: doc, used: map[*normalize.Node]bool{},
		subtypes: map[*normalize.Node][]*normalize.Node{}, polymorphic: map[*normalize.Node]bool{},
	}
	for _, schema := range set.getSection("schemas").Members() {
		for part := range schema.Get("allOf").Items() {
			if parent := doc.Resolve(part); parent != nil {
				set.subtypes[parent] = append(set.subtypes[parent], schema)
			}
		}
	}
	for _, scheme := range set.getSection("securitySchemes").Members() {
		set.markUsed(scheme)
	}
	// The gateway recognizes FastAPI by this schema, and guards path values more strictly there.
	set.markUsed(set.getSection("schemas").Get("HTTPValidationError"))
	return set
}

func (s *componentSet) getSection(name string) *normalize.Node {
	return s.doc.Root().Get("components").Get(name)
}

// copyNode returns node as JSON, and marks the components that it refers to as used.
func (s *componentSet) copyNode(node *normalize.Node) []byte {
	s.collectReferences(node)
	return node.AppendJSON(nil)
}

func (s *componentSet) markUsed(component *normalize.Node) {
	if component != nil && !s.used[component] {
		s.used[component], s.pending = true, append(s.pending, component)
	}
}

func (s *componentSet) collectReferences(node *normalize.Node) {
	s.markUsed(s.doc.Resolve(node))
	if discriminator := node.Get("discriminator"); discriminator != nil {
		s.markSubtypesUsed(node)
		s.markMappedSchemaUsed(discriminator.Get("defaultMapping"))
		for _, target := range discriminator.Get("mapping").Members() {
			s.markMappedSchemaUsed(target)
		}
	}
	for _, property := range node.Members() {
		s.collectReferences(property)
	}
	for item := range node.Items() {
		s.collectReferences(item)
	}
}

// markMappedSchemaUsed takes a discriminator's target, which is a reference or a component name.
func (s *componentSet) markMappedSchemaUsed(target *normalize.Node) {
	s.markUsed(s.getSection("schemas").Get(strings.TrimPrefix(target.Text(), "#/components/schemas/")))
}

func (s *componentSet) markSubtypesUsed(schema *normalize.Node) {
	for _, subtype := range s.subtypes[schema] {
		if !s.polymorphic[subtype] {
			s.polymorphic[subtype] = true
			s.markUsed(subtype)
			s.markSubtypesUsed(subtype)
		}
	}
}

// writeUsed returns the Components Object of the used components. Call it after the last copyNode.
func (s *componentSet) writeUsed() *jsonObject {
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		s.collectReferences(s.pending[0])
	}
	var components jsonObject
	for sectionName, section := range s.doc.Root().Get("components").Members() {
		var written jsonObject
		for name, component := range section.Members() {
			if s.used[component] {
				written.addProperty(name, component.AppendJSON(nil))
			}
		}
		components.addObject(sectionName, &written)
	}
	return &components
}
