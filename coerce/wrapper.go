package coerce

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// unwrapArguments returns the name of an undeclared wrapper property of v, and the arguments inside it merged with its
// siblings. It returns nil if v has no wrapper or if a name has conflicting values.
func (vd *validator) unwrapArguments(v *jsontape.Value) (wrapper string, unwrapped *jsontape.Value) {
	for _, name := range [...]string{"kwargs", "arguments", "params", "properties", "body"} {
		content := vd.GetProperty(v, name)
		if content == nil || vd.schema.root.declaresProperty(name) {
			continue
		}
		inner := vd.toArgumentsObject(content)
		if inner == nil || content.Kind == jsontape.NullType && vd.schema.hasOmitNothingPolicy() {
			return "", nil
		}
		envelope, ok := vd.listEnvelopeProperties(v, name, inner)
		if !ok {
			return "", nil
		}
		return name, vd.mergeObjects(v, inner, append(envelope, name))
	}
	return "", nil
}

// listEnvelopeProperties returns the properties of v that belong to a repeated call envelope. It reports false if one
// of them could be a real argument, or if the call is for another tool.
func (vd *validator) listEnvelopeProperties(v *jsontape.Value, wrapper string, inner *jsontape.Value) (names []string, ok bool) {
	tool := vd.GetString(vd.GetProperty(v, "name"))
	switch {
	case wrapper == "params" && vd.GetString(vd.GetProperty(v, "method")) == "tools/call":
		return []string{"jsonrpc", "id", "method"}, true
	case wrapper != "arguments" || tool == "":
		return nil, true
	}
	isEnvelope := vd.GetProperty(inner, "name") != nil || !vd.schema.root.declaresProperty("name")
	if own := vd.schema.options.ToolName; own != "" {
		isEnvelope = tool == own || isEnvelope && isPrefixedToolName(tool, own)
	}
	return []string{"name", "_meta"}, isEnvelope
}

// isPrefixedToolName reports whether name is tool with a client's prefix, such as mcp__shop__order.
func isPrefixedToolName(name, tool string) bool {
	prefix, found := strings.CutSuffix(name, tool)
	return found && strings.TrimRight(prefix, "_-./:") != prefix
}

// mergeObjects returns the properties of outer, except skip, and those of inner, or nil if two values conflict.
func (vd *validator) mergeObjects(outer, inner *jsontape.Value, skip []string) *jsontape.Value {
	var merged []jsontape.Value
	siblings := map[string]*jsontape.Value{}
	for name, propertyValue := range vd.IterateProperties(outer) {
		if text := vd.GetString(name); !slices.Contains(skip, text) {
			siblings[text] = propertyValue
			merged = append(merged, *name, *propertyValue)
		}
	}
	for name, propertyValue := range vd.IterateProperties(inner) {
		switch other := siblings[vd.GetString(name)]; {
		case other == nil:
			merged = append(merged, *name, *propertyValue)
		case !vd.AreEqual(other, propertyValue):
			return nil
		}
	}
	return vd.ReplaceWithCopy(inner, editWrapper, vd.NewContainer(outer, jsontape.ObjectType, merged...))
}

// findRepeatedName returns x if propertyValue is invalid and is, or encodes, {name: x}. Otherwise it returns nil.
func (vd *validator) findRepeatedName(s *compiledSchema, name, propertyValue *jsontape.Value) *jsontape.Value {
	object := vd.tryDecode(propertyValue)
	if object.Kind != jsontape.ObjectType || object.Count != 2 || object.Rebuilt || !vd.AreEqual(&vd.GetChildren(object)[0], name) {
		return nil
	}
	if vd.checkValue(s, propertyValue) != invalid || s.ensureBuilt().forbidden || s.hasAlternative(func(s *compiledSchema) bool { return s.string.containsJSON }) {
		return nil
	}
	inner := vd.GetChild(object, 0)
	if s.admitsTypes(jsontape.ObjectType) && (vd.isOmittable(s, inner) || vd.isNullLiteral(inner)) {
		return nil // name can be a real property, whose constraint unwrapping would remove
	}
	if inner.Kind == jsontape.NullType {
		return vd.ReplaceWithCopy(object, editWrapper|editNull, inner)
	}
	return vd.ReplaceWithCopy(object, editWrapper, inner)
}

// repairRepeatedName chooses between the repairs of propertyValue, which is {name: inner}, and of inner. It returns
// propertyValue if both give a valid array.
func (vd *validator) repairRepeatedName(s *compiledSchema, name string, propertyValue, inner *jsontape.Value, repair func(*jsontape.Value) *jsontape.Value) *jsontape.Value {
	isValid := func(v *jsontape.Value) bool { return v != nil && vd.checkValue(s, v) != invalid }
	isDeclared := s.hasAlternative(func(s *compiledSchema) bool {
		return s.object.byName[name] != nil || s.array.getItemSchema(0).declaresProperty(name)
	})
	unwrapped := repair(inner)
	if !isDeclared && isValid(unwrapped) {
		return unwrapped
	}
	repaired := repair(propertyValue)
	switch isItem := repaired != nil && repaired.Kind == jsontape.ArrayType; {
	case isItem && !isDeclared, isValid(unwrapped) && !isValid(repaired):
		return unwrapped
	case isItem && isValid(unwrapped):
		return propertyValue
	}
	return repaired
}
