package coerce

import (
	"cmp"
	"math"
	"strconv"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/schemaref"
)

// A schemaMerger merges the keywords of several schemas into one compiledSchema. It ignores a keyword whose value has
// the wrong type, which is common in real schemas.
type schemaMerger struct {
	*schemaCompiler
	target   *compiledSchema
	seen     map[*schemaNode]bool
	forNull  bool // skip the schemas that are marked nullable
	nullable bool // a schema is marked nullable
}

// mergeNodes populates s from its nodes, and reports whether any of them is nullable.
func mergeNodes(s *compiledSchema, forNull bool) (nullable bool) {
	s.types, s.string.length, s.array.count, s.object.count = jsontape.AllTypes, unlimited, unlimited, unlimited
	m := schemaMerger{schemaCompiler: s.compiler, target: s, seen: map[*schemaNode]bool{}, forNull: forNull}
	for _, n := range s.nodes {
		m.addNode(n)
	}
	m.linkItems()
	m.linkProperties()
	s.computeFastPaths()
	return m.nullable
}

func (m *schemaMerger) addNode(n *schemaNode) {
	if m.seen[n] {
		return
	}
	m.seen[n] = true
	if n.Schema.Kind == jsontape.BooleanType && !n.IsTrue(n.Schema) {
		m.target.types, m.target.forbidden = 0, true
	}
	if n.IsTrue(n.getKeyword("nullable")) {
		if m.nullable = true; m.forNull {
			return
		}
	}
	if ref := n.getKeyword("$ref"); ref != nil && n.IsLegacy {
		m.addReference(n, n.GetString(ref), false)
		return
	}
	if !m.forNull {
		m.addItems(n)
		m.addProperties(n)
		m.addUnevaluated(n)
	}
	for name, v := range n.IterateProperties(n.Schema) {
		keyword := n.GetString(name)
		m.addApplicator(n, keyword, v)
		if !n.NoValidation {
			m.addAssertion(n, keyword, v)
		}
	}
}

func (m *schemaMerger) addReference(n *schemaNode, ref string, dynamic bool) {
	if target := m.resolveRef(n, ref, dynamic); target != nil {
		m.addNode(target)
	} else if uri, fragment := n.SplitRef(ref); uri != nil && schemaref.IsMetaschema(uri) {
		m.target.delegated = append(m.target.delegated, newMetaschemaRule(uri, fragment))
	} else {
		m.target.unresolved = true
	}
}

func (m *schemaMerger) addApplicator(n *schemaNode, keyword string, v *jsontape.Value) {
	s := m.target
	switch keyword {
	case "$ref", "$dynamicRef":
		m.addReference(n, n.GetString(v), keyword == "$dynamicRef")
	case "allOf":
		for _, part := range m.listChildNodes(n, v) {
			m.addNode(part)
		}
	case "anyOf", "oneOf":
		m.addUnion(n, m.listChildNodes(n, v), keyword == "oneOf")
	case "not":
		if v.Kind&(jsontape.ObjectType|jsontape.BooleanType) != 0 {
			s.conditions = append(s.conditions, conditionRule{owner: n, test: m.getChildSchema(n, v), negated: true})
		}
	case "if":
		s.conditions = append(s.conditions, conditionRule{
			owner: n, test: m.getChildSchema(n, v),
			then: m.getChildSchema(n, n.getKeyword("then")), otherwise: m.getChildSchema(n, n.getKeyword("else")),
		})
	case "dependencies", "dependentSchemas", "dependentRequired":
		m.addDependencies(n, v)
	case "propertyNames":
		s.object.names = append(s.object.names, m.getChildSchema(n, v))
	case "contains":
		count := countRange{parseCount(n, n.getKeyword("minContains"), 1), parseCount(n, n.getKeyword("maxContains"), unlimited.max)}
		s.array.contains = append(s.array.contains, containsRule{m.getChildSchema(n, v), count})
	}
}

func (m *schemaMerger) addAssertion(n *schemaNode, keyword string, v *jsontape.Value) {
	s := m.target
	switch keyword {
	case "type":
		s.types &= m.parseTypes(n, v)
	case "default", "example", "examples":
		m.addExamples(n, v)
		if keyword == "default" && v.Kind&jsontape.ContainerTypes == 0 {
			s.defaultKeys = append(s.defaultKeys, string(n.AppendKey(nil, v)))
		}
	case "enum":
		if v.Kind == jsontape.ArrayType {
			s.enums = append(s.enums, newEnumSet(&n.Tape, n.GetItems(v)))
		}
	case "const":
		s.enums = append(s.enums, newEnumSet(&n.Tape, []jsontape.Value{*v}))
	case "minimum":
		m.addBound(n, v, 1, n.IsTrue(n.getKeyword("exclusiveMinimum")))
	case "maximum":
		m.addBound(n, v, -1, n.IsTrue(n.getKeyword("exclusiveMaximum")))
	case "exclusiveMinimum":
		m.addBound(n, v, 1, true)
	case "exclusiveMaximum":
		m.addBound(n, v, -1, true)
	case "multipleOf", "uniqueItems":
		if rule, ok := newKeywordRule(&n.Tape, keyword, v); ok {
			s.delegated = append(s.delegated, rule)
		}
	case "pattern":
		if pattern := m.compilePattern(n.GetString(v)); pattern == nil {
			s.string.unknownPattern = true
		} else if pattern.String() != "" {
			s.string.patterns = append(s.string.patterns, pattern)
		}
	case "format":
		if !s.string.hasDateFormat() {
			s.string.format = n.GetString(v)
		}
	case "contentMediaType":
		s.string.containsJSON = s.string.containsJSON || isJSONMediaType(n.GetString(v))
	case "required":
		for _, name := range listStrings(n, v) {
			s.object.requireProperty(name)
		}
	default:
		m.addLimit(n, keyword, v)
	}
}

func (m *schemaMerger) addLimit(n *schemaNode, keyword string, v *jsontape.Value) {
	var l *countRange
	switch keyword {
	case "minLength", "maxLength":
		l = &m.target.string.length
	case "minItems", "maxItems":
		l = &m.target.array.count
	case "minProperties", "maxProperties":
		l = &m.target.object.count
	default:
		return
	}
	if keyword[:3] == "min" {
		l.min = max(l.min, parseCount(n, v, l.min))
	} else {
		l.max = min(l.max, parseCount(n, v, l.max))
	}
}

var typesByName = map[string]jsontape.TypeSet{
	"null": jsontape.NullType, "boolean": jsontape.BooleanType, "integer": jsontape.IntegerType, "number": jsontape.NumberTypes,
	"string": jsontape.StringType, "array": jsontape.ArrayType, "object": jsontape.ObjectType,
}

// parseTypes parses the "type" keyword. An unknown type name allows all types.
func (c *schemaCompiler) parseTypes(n *schemaNode, v *jsontape.Value) jsontape.TypeSet {
	names := listStrings(n, v)
	if len(names) == 0 {
		names = []string{n.GetString(v)}
	}
	var set jsontape.TypeSet
	for _, name := range names {
		set |= cmp.Or(typesByName[name], jsontape.AllTypes)
	}
	switch format := n.GetString(n.getKeyword("format")); {
	case format == formatIntOrString:
		set |= jsontape.IntegerType | jsontape.StringType
	case format == "duration" && c.numericDurations && n.getKeyword("pattern") == nil:
		set |= jsontape.NumberTypes
	}
	return set
}

func listStrings(n *schemaNode, array *jsontape.Value) []string {
	var values []string
	for _, item := range n.GetItems(array) {
		if item.Kind == jsontape.StringType {
			values = append(values, n.GetString(&item))
		}
	}
	return values
}

// parseCount parses a keyword whose value is a non-negative integer, or returns fallback.
func parseCount(n *schemaNode, v *jsontape.Value, fallback int) int {
	if v == nil || v.Kind&jsontape.NumberTypes == 0 {
		return fallback
	}
	count, _ := strconv.ParseFloat(string(n.GetRaw(v)), 64)
	switch {
	case count < 0 || count != math.Trunc(count):
		return fallback
	case count > math.MaxInt32:
		return math.MaxInt
	}
	return int(count)
}
