package schemagen

import (
	"iter"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A schemaWriter copies schemas from the document. It rewrites references to $defs, removes readOnly properties from "required",
// and adds the inferred types that the plain schema advertises.
type schemaWriter struct {
	*Generator
	out []byte
	// maxBytes is the size above which the output is discarded.
	maxBytes int
	// isDocumented keeps annotations, at the given detail, and omits readOnly properties.
	isDocumented bool
	detail       detailLevel
	// allowsStubs allows definitions to be replaced with stubSchema.
	allowsStubs bool
	// isInCondition is true inside "if" and "not", where schemas must be copied unchanged.
	isInCondition bool

	definitionSet
}

// A schemaScope lists the schemas that apply to one value, innermost first. Any of them can make a property readOnly.
type schemaScope struct {
	merged *schema.Merged
	outer  *schemaScope
	// fixedProperties names the fixed properties of the value or of its items. They are treated as readOnly.
	fixedProperties []string
}

func (w *schemaWriter) isReadOnly(s *schemaScope, name string) bool {
	for ; s != nil && !w.isInCondition; s = s.outer {
		if w.Set.IsReadOnlyProperty(s.merged, name) || slices.Contains(s.fixedProperties, name) {
			return true
		}
	}
	return false
}

// isDanglingName is [schema.Set.IsDanglingName] for all schemas of s.
func (w *schemaWriter) isDanglingName(s *schemaScope, name string) bool {
	if s == nil || w.isInCondition || !w.Set.IsDanglingName(s.merged, name) {
		return false
	}
	for outer := s.outer; outer != nil; outer = outer.outer {
		if w.Set.DeclaresProperty(outer.merged, name) {
			return false
		}
	}
	return true
}

// writeSchema writes the schema of a value. A description overrides that of s.
func (w *schemaWriter) writeSchema(s *schema.Conjunction, fixedProperties []string, description ...string) {
	nodes := s.ListNodes()
	if len(nodes) == 1 && nodes[0].Kind() == normalize.Bool {
		w.out = nodes[0].AppendJSON(w.out)
		return
	}
	v := w.Set.ResolveSchema(s)
	scope := &schemaScope{merged: v, fixedProperties: fixedProperties}
	w.out = append(w.out, '{')
	isInferred := v.IsTypeInferred && !w.isInCondition && !schema.IsPresent(s.Node.Get("type"))
	switch {
	case isInferred && len(nodes) == 0 && v.IsTypeUnion:
		w.out = jsonenc.AppendStringArray(w.out, "type", v.Types.ListNames())
	case isInferred && len(nodes) == 0:
		w.out = jsonenc.AppendString(jsonenc.AppendKey(w.out, "type"), v.Types.GetName())
	case isInferred:
		// The spec declares no type, so null is valid.
		w.out = jsonenc.AppendStringArray(w.out, "type", (v.Types | schema.TypeNull).ListNames())
	}
	w.out = appendDescription(w.out, description...)
	switch h := w.Set.GetHierarchy(v); {
	case h != nil && !w.isInCondition:
		w.writeBaseType(nodes, scope, h)
	case len(nodes) == 1:
		w.writeKeywords(nodes[0], scope, description == nil)
	case len(nodes) > 1:
		w.writeAllOf(slices.Values(nodes), scope)
	}
	w.out = append(w.out, '}')
}

// writeInPlace writes a schema that applies to the same value as scope.
func (w *schemaWriter) writeInPlace(node *normalize.Node, scope *schemaScope) {
	if node.Kind() == normalize.Bool {
		w.out = node.AppendJSON(w.out)
		return
	}
	w.out = append(w.out, '{')
	w.writeKeywords(node, scope, true)
	w.out = append(w.out, '}')
}

func (w *schemaWriter) writeAllOf(nodes iter.Seq[*normalize.Node], scope *schemaScope) {
	w.writeSchemaArray("allOf", nodes, func(node *normalize.Node) { w.writeInPlace(node, scope) })
}

// writeAlternative writes a schema that applies conditionally to the value of scope.
func (w *schemaWriter) writeAlternative(node *normalize.Node, scope *schemaScope) {
	w.writeInPlace(node, w.newInnerScope(scope, node))
}

func (w *schemaWriter) newInnerScope(outer *schemaScope, node *normalize.Node) *schemaScope {
	inner := &schemaScope{merged: w.Set.MergeSchema(w.Set.InternNode(node)), outer: outer}
	if outer != nil {
		inner.fixedProperties = outer.fixedProperties
	}
	return inner
}

// selectBranchScope returns the scope for a branch of the union array. A sole non-null branch is already merged into
// scope.merged, and merging it again at each link of a long chain would take quadratic time.
func (w *schemaWriter) selectBranchScope(scope *schemaScope, array, branch *normalize.Node) *schemaScope {
	if scope.merged.SubschemaCount > longChainLength {
		if choices := w.Set.GetUnionInfo(array).NonNullBranches; len(choices) == 1 && choices[0] == branch {
			return scope
		}
	}
	return w.newInnerScope(scope, branch)
}

func (w *schemaWriter) writeKeywords(node *normalize.Node, scope *schemaScope, includesDescription bool) {
	if ref := w.findRepeatedSchema(node, scope); ref != "" {
		w.out = jsonenc.AppendString(jsonenc.AppendKey(w.out, "$ref"), ref)
		return
	}
	if !schema.IsPresent(node.Get("properties")) && len(w.listExcludedProperties(node, scope)) > 0 {
		w.writeProperties(node, scope)
	}
	var base64Keys []string
	for key, value := range node.Members() {
		switch {
		case w.exceedsLimit():
			return
		case w.isBase64Constraint(node, key, scope):
			base64Keys = append(base64Keys, key)
		case key != "description":
			w.writeKeyword(node, key, value, scope)
		case includesDescription && w.isDocumented:
			w.out = appendDescription(w.out, w.getDescription(value.Text()).getText(w.detail))
		}
	}
	w.writeBase64Constraints(node, base64Keys, scope)
}

func (w *schemaWriter) writeKeyword(node *normalize.Node, key string, value *normalize.Node, scope *schemaScope) {
	writeNested := func(node *normalize.Node) {
		w.writeSchema(w.Set.InternNode(node), nil)
		w.appendDateExamples(w.Set.InternNode(node), nil)
	}
	writeAlternative := func(node *normalize.Node) { w.writeAlternative(node, scope) }
	switch key {
	case "$ref":
		if ref := w.rewriteRef(node, scope); ref != "" {
			w.out = jsonenc.AppendString(jsonenc.AppendKey(w.out, key), ref)
		}
	case "type":
		if w.isInCondition || !scope.merged.ConflictsWithTypes(schema.ParseTypeKeyword(value)) {
			w.out = value.AppendJSON(jsonenc.AppendKey(w.out, key))
		}
	case "required":
		names := slices.DeleteFunc(schema.ListStrings(value), func(name string) bool { return w.isReadOnly(scope, name) || w.isDanglingName(scope, name) })
		w.out = jsonenc.AppendStringArray(w.out, key, names)
	case "discriminator":
		w.writeDiscriminator(node, value, scope)
	case "properties":
		w.writeProperties(node, scope)
	case "patternProperties":
		w.writeSchemaMap(key, value, writeNested)
	case "dependentSchemas":
		w.writeSchemaMap(key, value, writeAlternative)
	case "prefixItems":
		w.writeSchemaArray(key, value.Items(), writeNested)
	case "allOf":
		w.writeAllOf(value.Items(), scope)
	case "anyOf", "oneOf":
		w.writeSchemaArray(key, value.Items(), func(branch *normalize.Node) { w.writeInPlace(branch, w.selectBranchScope(scope, value, branch)) })
	case "items":
		w.out = jsonenc.AppendKey(w.out, key)
		w.writeSchema(w.Set.InternNode(value), scope.fixedProperties)
		w.appendDateExamples(w.Set.InternNode(value), nil)
	case "additionalProperties", "unevaluatedItems", "unevaluatedProperties", "contains", "contentSchema":
		w.out = jsonenc.AppendKey(w.out, key)
		writeNested(value)
	case "propertyNames":
		// Code generators declare map keys with their source type, such as integer, which no property name could match.
		if w.Set.ResolveSchema(w.Set.InternNode(value)).Types.ContainsAll(schema.TypeString) {
			w.out = jsonenc.AppendKey(w.out, key)
			writeNested(value)
		}
	case "if", "not", "then", "else":
		outer := w.isInCondition
		w.isInCondition = outer || key == "if" || key == "not"
		w.out = jsonenc.AppendKey(w.out, key)
		writeAlternative(value)
		w.isInCondition = outer
	default:
		if w.isCopiedKeyword(key) {
			w.out = value.AppendJSON(jsonenc.AppendKey(w.out, key))
		}
	}
}

// isCopiedKeyword reports whether a keyword without subschemas is kept.
func (w *schemaWriter) isCopiedKeyword(key string) bool {
	switch key {
	case "enum", "const", "dependentRequired", "minContains", "maxContains", "contentMediaType", "contentEncoding":
		return true
	case "default", "deprecated":
		return w.isDocumented
	case "examples":
		return w.isDocumented && w.detail == detailFull
	}
	return schema.GetKeywordTypes(key) != 0
}

// writeProperties writes the properties of node, and allows those from listExcludedProperties.
func (w *schemaWriter) writeProperties(node *normalize.Node, scope *schemaScope) {
	isVisible := func(name string) bool { return !w.isDocumented || !w.isReadOnly(scope, name) }
	w.out = append(jsonenc.AppendKey(w.out, "properties"), '{')
	for name, property := range node.Get("properties").Members() {
		if s := w.Set.InternNode(property); isVisible(name) && !w.hasTypeConflict(scope, name, s) {
			w.out = jsonenc.AppendKey(w.out, name)
			w.writeSchema(s, nil)
			w.appendDateExamples(s, func() []*normalize.Node { return selectProperties(scope.merged.ListExamples(), name) })
		} else if isVisible(name) {
			w.out = append(jsonenc.AppendKey(w.out, name), "true"...)
		}
	}
	for _, f := range w.listExcludedProperties(node, scope) {
		if isVisible(f.Name) {
			w.out = append(jsonenc.AppendKey(w.out, f.Name), "true"...)
		}
	}
	w.out = append(w.out, '}')
}

// hasTypeConflict reports whether an earlier subschema gives the property a type that contradicts s.
func (w *schemaWriter) hasTypeConflict(scope *schemaScope, name string, s *schema.Conjunction) bool {
	f := w.Set.MergeProperties(scope.merged).FindProperty(name)
	return !w.isInCondition && f != nil && f.Schema != s && w.Set.MergeSchema(f.Schema).ConflictsWithTypes(w.Set.MergeSchema(s).Types)
}

// listExcludedProperties returns the properties that fall under the additionalProperties of node although another subschema
// declares them. Code generators close both a class and its base, or the union of its subclasses, and mean the combination.
func (w *schemaWriter) listExcludedProperties(node *normalize.Node, scope *schemaScope) (fields []schema.Property) {
	extra, declared := node.Get("additionalProperties"), node.Get("properties")
	switch {
	case w.isInCondition:
	case schema.IsFalse(extra):
		fields = slices.Clone(w.Set.CollectDeclaredProperties(scope.merged).Ordered)
	case extra.Len() > 0:
		fields = slices.DeleteFunc(slices.Clone(w.Set.MergeProperties(scope.merged).Ordered), func(f schema.Property) bool { return f.IsUndeclared })
	}
	return slices.DeleteFunc(fields, func(f schema.Property) bool { return schema.IsPresent(declared.Get(f.Name)) })
}

func (w *schemaWriter) writeSchemaMap(key string, schemas *normalize.Node, write func(*normalize.Node)) {
	w.out = append(jsonenc.AppendKey(w.out, key), '{')
	for name, node := range schemas.Members() {
		w.out = jsonenc.AppendKey(w.out, name)
		write(node)
	}
	w.out = append(w.out, '}')
}

func (w *schemaWriter) writeSchemaArray(key string, schemas iter.Seq[*normalize.Node], write func(*normalize.Node)) {
	w.out = append(jsonenc.AppendKey(w.out, key), '[')
	for node := range schemas {
		w.out = jsonenc.AppendComma(w.out)
		write(node)
	}
	w.out = append(w.out, ']')
}

// writeDiscriminator maps each discriminator value to the rewritten reference of a branch of node.
func (w *schemaWriter) writeDiscriminator(node, discriminator *normalize.Node, scope *schemaScope) {
	if !schema.IsPresent(node.Get("oneOf")) && !schema.IsPresent(node.Get("anyOf")) {
		return
	}
	mapping := discriminator.Get("mapping")
	w.out = append(jsonenc.AppendKey(w.out, "discriminator"), `{"propertyName":`...)
	w.out = append(jsonenc.AppendString(w.out, discriminator.Get("propertyName").Text()), `,"mapping":{`...)
	refs := map[string]string{} // by component name
	for _, key := range []string{"oneOf", "anyOf"} {
		for branch := range node.Get(key).Items() {
			name := schema.GetLastSegment(branch.Get("$ref").Text())
			if name == "" || refs[name] != "" {
				continue
			}
			// A component name is an implicit discriminator value, and its definition may have been renamed.
			refs[name] = w.rewriteRef(branch, w.newInnerScope(scope, branch))
			if schema.GetLastSegment(refs[name]) != name && !schema.IsPresent(mapping.Get(name)) {
				w.out = jsonenc.AppendString(jsonenc.AppendKey(w.out, name), refs[name])
			}
		}
	}
	for tag, target := range mapping.Members() {
		if ref := refs[schema.GetLastSegment(target.Text())]; ref != "" {
			w.out = jsonenc.AppendString(jsonenc.AppendKey(w.out, tag), ref)
		}
	}
	w.out = append(w.out, "}}"...)
}
