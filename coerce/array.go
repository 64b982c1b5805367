package coerce

import (
	"bytes"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// arrayRules holds the array keywords of a compiledSchema.
type arrayRules struct {
	count    countRange
	prefix   []*compiledSchema
	rest     *compiledSchema
	contains []containsRule
	sources  []itemSource
}

// itemSource holds the prefixItems and items of one subschema.
type itemSource struct {
	prefix []*schemaNode
	rest   *schemaNode
}

type containsRule struct {
	schema *compiledSchema
	count  countRange
}

func (m *schemaMerger) addItems(n *schemaNode) {
	prefix, rest := n.getKeyword("prefixItems"), n.getKeyword("items")
	if rest != nil && rest.Kind == jsontape.ArrayType { // draft-07
		prefix, rest = rest, n.getKeyword("additionalItems")
	}
	source := itemSource{rest: m.getChildNode(n, rest), prefix: m.listChildNodes(n, prefix)}
	if source.rest != nil || len(source.prefix) > 0 {
		m.target.array.sources = append(m.target.array.sources, source)
	}
}

func (m *schemaMerger) linkItems() {
	a := &m.target.array
	for i := 0; ; i++ {
		var nodes []*schemaNode
		inPrefix := false
		for _, source := range a.sources {
			if i < len(source.prefix) {
				nodes, inPrefix = append(nodes, source.prefix[i]), true
			} else {
				nodes = append(nodes, source.rest)
			}
		}
		if !inPrefix {
			a.rest = m.internSchema(nodes...)
			return
		}
		a.prefix = append(a.prefix, m.internSchema(nodes...))
	}
}

func (a *arrayRules) getItemSchema(i int) *compiledSchema {
	if i < len(a.prefix) {
		return a.prefix[i]
	}
	return a.rest
}

func (vd *validator) findArrayViolation(s *compiledSchema, v *jsontape.Value) violationHint {
	violation := s.array.count.findViolation(int(v.Count), "Send more items.", "Send fewer items.")
	items := vd.GetChildren(v)
	for _, rule := range s.array.contains {
		if violation != "" {
			break
		}
		matches, skippedBefore := 0, vd.skippedCheckCount
		for i := range items {
			if vd.matchesStrictly(rule.schema, &items[i]) {
				matches++
			}
		}
		if vd.skippedCheckCount != skippedBefore {
			matches = min(matches, rule.count.max)
		}
		violation = rule.count.findViolation(matches, "Add an item of the kind that it must contain.", "Send fewer items of the limited kind.")
	}
	return violation
}

func (vd *validator) checkItems(s *compiledSchema, v *jsontape.Value) validity {
	result := valid
	items := vd.GetChildren(v)
	vd.steps += len(items)
	for i := 0; i < len(items) && result != invalid; i++ {
		if subschema := s.array.getItemSchema(i); !subschema.acceptsByType(&items[i]) {
			result = min(result, vd.checkValue(subschema, &items[i]))
		}
	}
	return result
}

func (vd *validator) repairItems(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	wrapped := 0
	repaired := vd.MapItems(v, func(i int, item *jsontape.Value) *jsontape.Value {
		item = vd.repairChild(s.array.getItemSchema(i), item)
		if item.Edits&editArray != 0 && item.Count == 1 && vd.GetChildren(item)[0].IsWrapped {
			wrapped++
		}
		return item
	})
	if wrapped > 1 && wrapped == int(v.Count) && len(s.array.prefix) == 0 {
		return v // for an array of arrays, [1, 2] could be [[1], [2]] or [[1, 2]]
	}
	return repaired
}

// toArray converts an encoded array, {}, {"item": x}, a comma-separated string or a single value, or returns nil.
func (vd *validator) toArray(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	decoded := vd.convertEmptyContainer(vd.tryDecode(v), jsontape.ArrayType, s.types)
	switch {
	case decoded.Kind == jsontape.ArrayType:
		return vd.repairChildren(s, decoded)
	case v.IsWrapped || vd.isEmptyValue(v) || decoded.Kind == jsontape.ObjectType && decoded.Count == 0:
		return nil
	case decoded.Count == 2 && vd.GetProperty(decoded, "item") != nil && len(vd.GetDropped(decoded)) == 0:
		return vd.unwrapItem(s, decoded)
	case decoded.Kind == jsontape.ObjectType && s.array.getItemSchema(0).admitsTypes(jsontape.ObjectType):
		return vd.wrapInArray(s, decoded)
	case v.Kind != jsontape.StringType:
		return vd.wrapInArray(s, v)
	}
	item, text, leadingByte := s.array.getItemSchema(0).ensureBuilt(), vd.GetStringBytes(v), vd.GetLeadingByte(v)
	switch {
	case leadingByte == '[', leadingByte == '{' && item.admitsTypes(jsontape.ObjectType), jsontape.IsBlank(text),
		vd.isNullLiteral(v) && len(item.enums) == 0:
		return nil
	case bytes.ContainsRune(text, ','):
		return vd.splitOnCommas(s, v)
	}
	return vd.wrapInArray(s, v)
}

// wrapInArray returns the array [v], or nil if v cannot be converted to the item type.
func (vd *validator) wrapInArray(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	wrapped := *v
	wrapped.IsWrapped, wrapped.Edits = true, 0
	subschema := s.array.getItemSchema(0)
	item := vd.repairChild(subschema, vd.AddValue(wrapped))
	if !subschema.admitsTypes(item.Kind) {
		return nil
	}
	return vd.replaceWithArray(v, *item)
}

// replaceWithArray returns an array of items that replaces old.
func (vd *validator) replaceWithArray(old *jsontape.Value, items ...jsontape.Value) *jsontape.Value {
	return vd.ReplaceWithCopy(old, editArray, vd.NewContainer(old, jsontape.ArrayType, items...))
}

// unwrapItem converts the XML-style array {"item": x}. If the item schema declares "item", v can also be one item.
func (vd *validator) unwrapItem(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	item := vd.GetProperty(v, "item")
	if item.Kind == jsontape.ObjectType && item.Count == 0 {
		return nil
	}
	unwrapped := vd.toArray(s, vd.ReplaceWithCopy(v, editArray, item))
	wrapped := vd.wrapInArray(s, v)
	isValid := func(array *jsontape.Value) bool { return array != nil && vd.checkLocalKeywords(s, array) != invalid }
	declared := s.array.getItemSchema(0).declaresProperty("item")
	switch {
	case declared && isValid(unwrapped) && isValid(wrapped):
		return nil
	case isValid(unwrapped):
		return unwrapped
	case declared || isValid(wrapped):
		return wrapped
	}
	return unwrapped
}
