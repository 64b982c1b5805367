package coerce

import (
	"regexp"
	"slices"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// objectRules holds the object keywords of a compiledSchema.
type objectRules struct {
	count         countRange
	properties    []*propertyRule // declared or required properties, in schema order
	byName        map[string]*propertyRule
	requiredCount int
	additional    *compiledSchema // for other names, unless there are patterns
	hasPatterns   bool
	names         []*compiledSchema
	dependencies  []dependentRequired
	sources       []propertySource
	// getFoldedNames memoizes indexFoldedNames.
	getFoldedNames func() map[string]*propertyRule
}

type propertyRule struct {
	name     string
	quoted   string // the name as JSON
	schema   *compiledSchema
	index    int
	required bool
	declared bool // under "properties", not only under "required"
}

// propertySource holds the properties, patternProperties and additionalProperties of one subschema.
// additionalProperties depends only on these sibling keywords.
type propertySource struct {
	properties     map[string]*schemaNode
	patterns       []patternProperty
	additional     *schemaNode
	unknownPattern bool // any name may match a pattern that Go cannot compile
}

type patternProperty struct {
	pattern *regexp.Regexp
	node    *schemaNode
}

// dependentRequired specifies that the property name is required if the property trigger is present.
type dependentRequired struct{ name, trigger string }

func (o *objectRules) ensureProperty(name string) *propertyRule {
	p := o.byName[name]
	if p == nil {
		if o.byName == nil {
			o.byName = map[string]*propertyRule{}
		}
		p = &propertyRule{name: name, quoted: string(jsontape.AppendQuoted(nil, name)), index: len(o.properties)}
		o.properties, o.byName[name] = append(o.properties, p), p
	}
	return p
}

func (o *objectRules) requireProperty(name string) {
	if p := o.ensureProperty(name); !p.required {
		p.required = true
		o.requiredCount++
	}
}

// findPropertyRule returns the rule of s for name, or nil. It first tries expectedIndex, the usual position.
func (vd *validator) findPropertyRule(s *compiledSchema, name *jsontape.Value, expectedIndex int) *propertyRule {
	if all := s.object.properties; expectedIndex < len(all) && all[expectedIndex].quoted == string(vd.GetRaw(name)) {
		return all[expectedIndex]
	}
	return s.object.byName[string(vd.GetStringBytes(name))]
}

func (m *schemaMerger) addProperties(n *schemaNode) {
	o := &m.target.object
	source := propertySource{properties: map[string]*schemaNode{}, additional: m.getChildNode(n, n.getKeyword("additionalProperties"))}
	for name, schema := range n.IterateProperties(n.getKeyword("properties")) {
		p := o.ensureProperty(n.GetString(name))
		p.declared = true
		source.properties[p.name] = m.getChildNode(n, schema)
	}
	for expression, schema := range n.IterateProperties(n.getKeyword("patternProperties")) {
		if pattern := m.compilePattern(n.GetString(expression)); pattern != nil {
			source.patterns = append(source.patterns, patternProperty{pattern, m.getChildNode(n, schema)})
			o.hasPatterns = true
		} else {
			source.unknownPattern, source.additional = true, nil
		}
	}
	if len(source.properties)+len(source.patterns) > 0 || source.additional != nil || source.unknownPattern {
		o.sources = append(o.sources, source)
	}
}

func (m *schemaMerger) linkProperties() {
	o := &m.target.object
	// Querying every source for every name would be quadratic in the length of an allOf.
	var general objectRules
	var additional []*schemaNode
	listed := map[string][]*schemaNode{}
	for _, source := range o.sources {
		if len(source.patterns) > 0 || source.additional != nil {
			general.sources, additional = append(general.sources, source), append(additional, source.additional)
			continue
		}
		for name, n := range source.properties {
			listed[name] = append(listed[name], n)
		}
	}
	for _, p := range o.properties {
		p.schema = m.internSchema(append(general.listNodesForName([]byte(p.name)), listed[p.name]...)...)
	}
	o.additional = m.internSchema(additional...)
	o.getFoldedNames = sync.OnceValue(o.indexFoldedNames)
}

// listNodesForName returns the schemas that apply to the named property.
func (o *objectRules) listNodesForName(name []byte) (nodes []*schemaNode) {
	for _, source := range o.sources {
		before := len(nodes)
		if n := source.properties[string(name)]; n != nil {
			nodes = append(nodes, n)
		}
		for _, p := range source.patterns {
			if p.pattern.Match(name) {
				nodes = append(nodes, p.node)
			}
		}
		if len(nodes) == before && source.additional != nil {
			nodes = append(nodes, source.additional)
		}
	}
	return nodes
}

// findPropertySchema returns the schema of the named property, and whether it is required.
func (vd *validator) findPropertySchema(s *compiledSchema, name *jsontape.Value, expectedIndex int) (_ *compiledSchema, required bool) {
	if p := vd.findPropertyRule(s, name, expectedIndex); p != nil {
		return p.schema, p.required
	}
	return s.getUndeclaredSchema(vd.GetStringBytes(name)), false
}

func (s *compiledSchema) getUndeclaredSchema(name []byte) *compiledSchema {
	if !s.object.hasPatterns {
		return s.object.additional
	}
	nodes := s.object.listNodesForName(name)
	s.compiler.mu.Lock()
	defer s.compiler.mu.Unlock()
	return s.compiler.internSchema(nodes...)
}

// findUndeclaredSchema is getUndeclaredSchema, with unevaluatedProperties where no other keyword applies.
func (vd *validator) findUndeclaredSchema(s *compiledSchema, name *jsontape.Value) *compiledSchema {
	subschema := s.getUndeclaredSchema(vd.GetStringBytes(name))
	if len(subschema.nodes) == 0 {
		if i := slices.IndexFunc(s.unevaluated, func(r unevaluatedRule) bool { return r.kind == jsontape.ObjectType }); i >= 0 {
			return s.unevaluated[i].schema
		}
	}
	return subschema
}

// declaresProperty reports whether s or any of its alternatives declares or requires name.
func (s *compiledSchema) declaresProperty(name string) bool {
	return s.hasAlternative(func(s *compiledSchema) bool { return s.object.byName[name] != nil })
}

func (vd *validator) checkProperties(s *compiledSchema, v *jsontape.Value) validity {
	o := &s.object
	result, missing, expectedIndex := valid, o.requiredCount, 0
	vd.steps += int(v.Count / 2)
	for rest := vd.GetChildren(v); len(rest) >= 2; rest = rest[2:] {
		name, propertyValue := &rest[0], &rest[1]
		var subschema *compiledSchema
		p := vd.findPropertyRule(s, name, expectedIndex)
		if p == nil {
			subschema = s.getUndeclaredSchema(vd.GetStringBytes(name))
		} else {
			subschema, expectedIndex = p.schema, p.index+1
		}
		if p != nil && p.required {
			missing--
		} else if propertyValue.Kind == jsontape.NullType && vd.keepsNull(subschema, propertyValue, p == nil) {
			continue
		}
		if subschema.acceptsByType(propertyValue) {
			continue
		}
		if result = min(result, vd.checkValue(subschema, propertyValue)); result == invalid {
			return invalid
		}
	}
	if missing > 0 || len(o.names)+len(o.dependencies) > 0 && !vd.hasValidNames(o, v) {
		return invalid
	}
	return result
}

func (vd *validator) hasValidNames(o *objectRules, v *jsontape.Value) bool {
	for name := range vd.IterateProperties(v) {
		if vd.findRejectingNameSchema(o, name) != nil {
			return false
		}
	}
	return !slices.ContainsFunc(o.dependencies, func(c dependentRequired) bool { return vd.lacksDependency(v, c) })
}

// findRejectingNameSchema returns the propertyNames schema that rejects name, or nil.
func (vd *validator) findRejectingNameSchema(o *objectRules, name *jsontape.Value) *compiledSchema {
	for _, s := range o.names {
		if vd.checkValue(s, name) == invalid {
			return s
		}
	}
	return nil
}

func (vd *validator) lacksDependency(v *jsontape.Value, c dependentRequired) bool {
	return vd.GetProperty(v, c.trigger) != nil && vd.GetProperty(v, c.name) == nil
}

func (vd *validator) repairProperties(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if vd.hasUndeclaredName(s, v) {
		v = vd.nestFlattenedKeys(s, vd.renameProperties(s, v))
	}
	return vd.MapProperties(v, vd.classifyOmission, func(i int, name, propertyValue *jsontape.Value) *jsontape.Value {
		subschema, required := vd.findPropertySchema(s, name, i)
		if subschema.acceptsByType(propertyValue) {
			return propertyValue
		}
		repair := func(candidate *jsontape.Value) *jsontape.Value {
			if required {
				return vd.repairChild(subschema, candidate)
			}
			return vd.repairOptional(subschema, candidate, vd.findPropertyRule(s, name, i) == nil)
		}
		if inner := vd.findRepeatedName(subschema, name, propertyValue); inner != nil {
			return vd.repairRepeatedName(subschema, vd.GetString(name), propertyValue, inner, repair)
		}
		return repair(propertyValue)
	})
}

// hasUndeclaredName reports whether s declares properties, and v has another.
func (vd *validator) hasUndeclaredName(s *compiledSchema, v *jsontape.Value) bool {
	children := vd.GetChildren(v)
	for i := 0; i < len(children) && len(s.object.properties) > 0; i += 2 {
		if vd.findPropertyRule(s, &children[i], i/2) == nil {
			return true
		}
	}
	return false
}

// toObject converts an empty array, or a string that encodes an object. It returns nil for other values.
func (vd *validator) toObject(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if v = vd.convertEmptyContainer(vd.tryDecode(v), jsontape.ObjectType, s.types); v.Kind != jsontape.ObjectType {
		return nil
	}
	return vd.repairChildren(s, v)
}
