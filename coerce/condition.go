package coerce

import "github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"

// A conditionRule is an "if", a "not" or an entry of "dependentSchemas".
type conditionRule struct {
	owner           *schemaNode
	test            *compiledSchema // nil if the test is the presence of propertyName
	propertyName    string
	then, otherwise *compiledSchema // either may be nil
	negated         bool            // "not": the test must fail
}

// addDependencies merges dependentRequired, dependentSchemas or draft-07's dependencies.
func (m *schemaMerger) addDependencies(n *schemaNode, dependencies *jsontape.Value) {
	s := m.target
	for name, dependency := range n.IterateProperties(dependencies) {
		if dependency.Kind != jsontape.ArrayType {
			s.conditions = append(s.conditions, conditionRule{owner: n, propertyName: n.GetString(name), then: m.getChildSchema(n, dependency)})
		}
		for _, required := range listStrings(n, dependency) {
			s.object.dependencies = append(s.object.dependencies, dependentRequired{name: required, trigger: n.GetString(name)})
		}
	}
}

// matchesStrictly reports whether v is valid for s under standard JSON Schema semantics.
func (vd *validator) matchesStrictly(s *compiledSchema, v *jsontape.Value) bool {
	outer := vd.isStrict
	vd.isStrict = true
	result := vd.checkBranch(s, v)
	vd.isStrict = outer
	return result != invalid
}

// evaluateCondition returns the schema that c applies to v, or nil, and whether its test passed. A test that passes
// only because a check was skipped applies no schema.
func (vd *validator) evaluateCondition(c *conditionRule, v *jsontape.Value) (_ *compiledSchema, passed bool) {
	skippedBefore := vd.skippedCheckCount
	if c.test == nil {
		passed = vd.GetProperty(v, c.propertyName) != nil
	} else {
		passed = vd.matchesStrictly(c.test, v)
	}
	switch {
	case !passed:
		return c.otherwise, false
	case vd.skippedCheckCount != skippedBefore:
		return nil, false
	}
	return c.then, true
}

func (vd *validator) checkCondition(c *conditionRule, v *jsontape.Value) validity {
	if !vd.checking.pushVisit(c.owner, v) {
		vd.skippedCheckCount++
		return valid
	}
	defer vd.checking.popVisit()
	next, passed := vd.evaluateCondition(c, v)
	switch {
	case passed && c.negated:
		return invalid
	case next == nil:
		return valid
	}
	return vd.checkBranch(next, v)
}

func (vd *validator) repairCondition(c *conditionRule, v *jsontape.Value) *jsontape.Value {
	if c.negated || !vd.repairing.pushVisit(c.owner, vd.repairTarget) {
		return v
	}
	defer vd.repairing.popVisit()
	if next, _ := vd.evaluateCondition(c, v); next != nil {
		return vd.repairBranch(next, v)
	}
	return v
}
