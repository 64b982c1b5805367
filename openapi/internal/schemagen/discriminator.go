package schemagen

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/naming"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// maxTagListBytes limits a list of tag values in a description.
const maxTagListBytes = 300

func formatTagValues(values []string) string {
	return plaintext.TruncateText(strings.Join(values, ", "), maxTagListBytes)
}

// applyBranchTag makes e, the discriminator property of a union branch, required and shows the values that select the branch.
// Schema names are only described, because specs often omit a mapping that the backend has.
func applyBranchTag(e *schemaEntry, tag *schema.Tag) {
	e.isRequired = true
	isConstant := e.merged.Enum != nil && len(e.merged.Enum.Values) == 1
	switch {
	case isConstant || tag.Values == nil:
	case tag.IsMapped && e.merged.Types.ContainsAll(schema.TypeString) && !slices.Contains(tag.Values, ""):
		small := jsonenc.AppendStringArray([]byte(`"type":"string"`), "enum", tag.Values)
		e.merged = &schema.Merged{Types: schema.TypeString, Description: e.merged.Description, Memo: &encodedKeywords{small: small}}
	case tag.IsMapped || e.merged.Enum == nil:
		e.note = "For this variant: " + formatTagValues(tag.Values) + "."
	}
}

// describeSubtypes returns the note for the discriminator property of a base type.
func describeSubtypes(h *schema.Hierarchy) string {
	var values []string
	for _, subtype := range h.Subtypes {
		values = append(values, subtype.Tag.Values...)
	}
	return "Selects the subtype: " + formatTagValues(values) + "."
}

// addSubtypeProperties adds to entry i the properties of its subtypes that fit the budget.
func (sp *schemaPruner) addSubtypeProperties(i int, h *schema.Hierarchy, isAllowed func(name string) bool) {
	for _, p := range h.Properties {
		if !isAllowed(p.Name) {
			continue
		}
		before := sp.saveState(i)
		note := "Only if " + h.TagName + " is " + formatTagValues(p.TagValues) + "."
		sp.addEntry(i, schemaEntry{name: p.Name, merged: sp.Set.ResolveSchema(p.Schema), note: note})
		if sp.remainingBytes < 0 {
			sp.restoreState(i, before)
			sp.entries[i].isPartial = true
			return
		}
	}
}

// getBodyHierarchy returns the subtypes of a flat body that accepts their properties as undeclared arguments, or nil.
func getBodyHierarchy(set *schema.Set, l *binding.Layout) *schema.Hierarchy {
	if !l.HasFlatBody() || !l.Body.IsOpen {
		return nil
	}
	return set.GetHierarchy(l.Body.Merged)
}

// newArgumentNameFilter returns a function that reports whether an undeclared argument of that name reaches the body of l.
func newArgumentNameFilter(l *binding.Layout) func(name string) bool {
	taken := map[string]bool{}
	for i := range l.Bindings {
		taken[l.Bindings[i].Name], taken[l.Bindings[i].WireName] = true, true
	}
	for _, local := range l.ListLocalArguments() {
		taken[local.Name] = true
	}
	return func(name string) bool { return !taken[name] && naming.IsArgumentName(name) && !l.IsFixedName(name) }
}

// writeBaseType writes the keywords of a value of a base type. The rules of its subtypes are a definition, because their
// properties may contain the base type.
func (w *schemaWriter) writeBaseType(nodes []*normalize.Node, scope *schemaScope, h *schema.Hierarchy) {
	ref := w.queueDefinition(definitionKey{hierarchy: h}, "subtypes", nil)
	w.out = jsonenc.AppendString(jsonenc.AppendKey(w.out, "$ref"), ref)
	w.writeAllOf(slices.Values(nodes), scope)
}

// writeBodySubtypeRules is writeSubtypeRules for a flat body.
func (w *schemaWriter) writeBodySubtypeRules(l *binding.Layout) {
	h := getBodyHierarchy(w.Set, l)
	if h == nil {
		return
	}
	tagName := h.TagName
	if i := slices.IndexFunc(l.Bindings, func(b binding.Binding) bool { return b.In == binding.InBody && b.WireName == tagName }); i >= 0 {
		tagName = l.Bindings[i].Name
	}
	w.writeSubtypeRules(h, tagName, newArgumentNameFilter(l))
}

// writeSubtypeRules writes a condition for each subtype, which applies the schemas of its properties if its tag is given.
func (w *schemaWriter) writeSubtypeRules(h *schema.Hierarchy, tagName string, isAllowed func(name string) bool) {
	w.out = append(jsonenc.AppendKey(w.out, "dependentSchemas"), '{')
	w.out = append(jsonenc.AppendKey(w.out, tagName), `{"allOf":[`...)
	for _, subtype := range h.Subtypes {
		w.out = append(jsonenc.AppendKey(append(jsonenc.AppendComma(w.out), `{"if":{"properties":{`...), tagName), '{')
		w.out = append(jsonenc.AppendStringArray(w.out, "enum", subtype.Tag.Values), `}}},"then":{"properties":{`...)
		for _, f := range subtype.Properties {
			if isAllowed(f.Name) && !w.exceedsLimit() {
				w.out = jsonenc.AppendKey(w.out, f.Name)
				w.writeSchema(f.Schema, nil)
			}
		}
		w.out = append(w.out, "}}}"...)
	}
	w.out = append(w.out, "]}}"...)
}
