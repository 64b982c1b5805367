package schemagen

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

const (
	// TargetSchemaBytes is the size budget for an input schema. Codex drops every description from a larger one.
	TargetSchemaBytes = 5000
	// Top-level arguments may exceed that budget. The schema then has oversizeExtraBytes more, and they are pruned only above
	// maxSchemaBytes.
	oversizeExtraBytes    = 2500
	maxSchemaBytes        = 27_000
	maxRequiredEnumBytes  = 2500
	maxOutputSchemaBytes  = 7800
	maxContentSchemaBytes = 800
	// maxContentTypeCount limits the media types that are advertised. Some specs list every registered image type.
	maxContentTypeCount = 30
)

const (
	nullNote       = "May be null."
	truncationNote = "Some details were omitted; describe_operation shows them all."
)

// PlainOptions adjusts a plain schema.
type PlainOptions struct {
	MaxBytes int
	// IncludesLocal adds the local arguments.
	IncludesLocal bool
}

// GeneratePlainSchema returns the schema to advertise for the arguments of l.
func (g *Generator) GeneratePlainSchema(l *binding.Layout, opts PlainOptions) (encoded []byte, isTruncated bool) {
	return g.pruneAndEncode(l, opts, truncationNote)
}

func (g *Generator) pruneAndEncode(l *binding.Layout, opts PlainOptions, noteIfTruncated string) (encoded []byte, isTruncated bool) {
	var notes []string
	if l.Body.IsMergePatch() {
		notes = append(notes, binding.MergePatchNote)
	}
	local := appendContentTypeProperty(nil, l, maxContentTypeCount)
	if opts.IncludesLocal {
		local = appendLocalArguments(local, l.ListAdvertisedLocalArguments())
	}
	if l.HasFlatBody() && len(l.Body.Merged.Branches) > 0 {
		notes = append(notes, describeRequiredBranches(g.Set, l.Body.Merged))
	}
	const rootOverhead = len(`{"type":"object","description":"","properties":{},"required":[],"additionalProperties":true}`)
	sp := g.newPruner(opts.MaxBytes - rootOverhead - len(local) - len(noteIfTruncated) - len(strings.Join(notes, " ")))
	sp.addArguments(l)
	sp.pruneTopLevel()
	sp.expandRequiredEnums()
	if sp.remainingBytes < 0 {
		sp.remainingBytes += oversizeExtraBytes
	}
	sp.expandRequired()
	if h := getBodyHierarchy(g.Set, l); h != nil {
		sp.addSubtypeProperties(0, h, newArgumentNameFilter(l))
	}
	sp.expandByLevel()
	if isTruncated = sp.isTruncated() || len(l.ContentTypes) > maxContentTypeCount; isTruncated {
		notes = append(notes, noteIfTruncated)
	}
	out := appendDescription(sp.beginRoot(), notes...)
	out = sp.appendProperties(out, 0, local)
	if l.Body != nil && l.Body.IsOpen && l.Body.Merged.AdditionalProperties == nil {
		out = append(out, `,"additionalProperties":true`...)
	}
	return sp.finishRoot(sp.appendSubschemas(out, 0)), isTruncated
}

// GenerateOutputSchema returns the plain schema of a response object.
func (g *Generator) GenerateOutputSchema(response *schema.Merged) []byte {
	sp := g.newPruner(maxOutputSchemaBytes)
	sp.isResponse = true
	for _, f := range g.Set.MergeProperties(response).Ordered {
		if v := g.Set.ResolveSchema(f.Schema); !v.IsWriteOnly {
			sp.addEntry(0, schemaEntry{name: f.Name, merged: v})
		}
	}
	sp.expandWithinBudget()
	return sp.finishRoot(sp.appendProperties(sp.beginRoot(), 0, nil))
}

func (sp *schemaPruner) addArguments(l *binding.Layout) {
	sp.fixedProperties = l.ListFixedPropertyNames()
	bindings := l.ListAdvertisedBindings(sp.Set)
	hierarchy := getBodyHierarchy(sp.Set, l)
	for i := range bindings {
		b := &bindings[i]
		if !b.IsVisible() {
			continue
		}
		e := schemaEntry{name: b.Name, merged: sp.Set.ResolveSchema(b.Schema), note: b.Note, isRequired: b.Required}
		e.omitsFixedProperties = b.FixedProperties != nil
		e.isInJSONBody = b.In == binding.InBody && l.Body.Kind == mediatype.KindJSON
		if b.Description != "" {
			e.description = sp.getDescription(b.Description)
		}
		if hierarchy != nil && b.In == binding.InBody && b.WireName == hierarchy.TagName {
			e.isRequired, e.note = true, joinSentences(e.note, describeSubtypes(hierarchy))
		}
		sp.addEntry(0, e)
	}
	if l.Body != nil && l.Body.IsOpen && l.Body.Merged.AdditionalProperties != nil {
		sp.addEntry(0, schemaEntry{merged: sp.Set.ResolveSchema(l.Body.Merged.AdditionalProperties), role: roleAdditionalProperties})
	}
}

// describeContent returns the note for a string with a contentSchema, a keyword that clients drop or reject.
func (g *Generator) describeContent(v *schema.Merged) string {
	// The buffers of g are in use.
	inner := &Generator{Set: g.Set, descriptions: g.descriptions, longEnums: g.longEnums, oversized: map[expansionKey]bool{}}
	sp := inner.newPruner(maxContentSchemaBytes)
	sp.isContent = true
	sp.addEntry(0, schemaEntry{merged: g.Set.ResolveSchema(g.Set.InternNode(v.ContentSchema)), isRequired: true})
	sp.expandWithinBudget()
	return "JSON text with the schema " + string(sp.appendEntry(nil, 1)) + "."
}

// describeRequiredBranches states which properties the branches of v require, for an object that is advertised without its anyOf.
func describeRequiredBranches(set *schema.Set, v *schema.Merged) string {
	var choices []string
	for _, branch := range v.Branches {
		var names []string
		for _, f := range set.MergeProperties(branch).Ordered {
			if f.IsRequired {
				names = append(names, f.Name)
			}
		}
		if names == nil {
			return ""
		}
		choices = append(choices, strings.Join(names, " and "))
	}
	return plaintext.TruncateText("Give "+strings.Join(choices, ", or ")+".", plaintext.MaxDescriptionBytes/4)
}

// isTruncated reports whether any keyword, description or child was omitted.
func (sp *schemaPruner) isTruncated() bool {
	for i := 1; i < len(sp.entries); i++ {
		e := &sp.entries[i]
		if e.isPartial || !e.isExpanded && sp.hasChildren(e.merged) ||
			!e.showsLargeKeywords && sp.getEncodedKeywords(e.merged).getLargeSize() > 0 || len(e.description.getText(e.detail)) != len(e.description.full) {
			return true
		}
	}
	return sp.entries[0].isPartial
}
