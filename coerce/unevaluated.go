package coerce

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// An unevaluatedRule is an unevaluatedProperties or unevaluatedItems.
type unevaluatedRule struct {
	owner  *schemaNode
	scope  *compiledSchema // the owner alone: what its sibling schemas evaluate does not count
	kind   jsontape.TypeSet
	schema *compiledSchema
}

func (m *schemaMerger) addUnevaluated(n *schemaNode) {
	add := func(keyword string, kind jsontape.TypeSet) {
		if v := n.getKeyword(keyword); v != nil {
			m.target.unevaluated = append(m.target.unevaluated, unevaluatedRule{n, m.internSchema(n), kind, m.getChildSchema(n, v)})
		}
	}
	add("unevaluatedProperties", jsontape.ObjectType)
	add("unevaluatedItems", jsontape.ArrayType)
}

// An evaluationTracker marks the items or properties of one value that some keyword has evaluated.
type evaluationTracker struct {
	*validator
	rule  *unevaluatedRule
	value *jsontape.Value
	marks []bool
	seen  map[*compiledSchema]bool
}

// markEvaluated returns a flag for each item or property of v, or nil if rule does not apply.
func (vd *validator) markEvaluated(rule *unevaluatedRule, v *jsontape.Value) []bool {
	if v.Kind != rule.kind || !vd.checking.pushVisit(rule.owner, v) {
		return nil
	}
	defer vd.checking.popVisit()
	count := v.Count
	if v.Kind == jsontape.ObjectType {
		count /= 2
	}
	e := evaluationTracker{vd, rule, v, make([]bool, count), map[*compiledSchema]bool{}}
	e.visitSchema(rule.scope)
	return e.marks
}

func (e *evaluationTracker) visitSchema(s *compiledSchema) {
	if s == nil || e.seen[s] {
		return
	}
	e.seen[s] = true
	e.markLocalKeywords(s.ensureBuilt())
	for _, u := range s.unions {
		matching := slices.DeleteFunc(slices.Clone(u.branches), func(b *compiledSchema) bool { return e.checkBranch(b, e.value) == invalid })
		if len(matching) == 0 {
			matching = u.branches // the value is invalid anyway; this limits the report to the cause
		}
		for _, branch := range matching {
			e.visitSchema(branch)
		}
	}
	for i := range s.conditions {
		if c := &s.conditions[i]; !c.negated {
			next, passed := e.evaluateCondition(c, e.value)
			if e.visitSchema(next); passed {
				e.visitSchema(c.test)
			}
		}
	}
}

func (e *evaluationTracker) markLocalKeywords(s *compiledSchema) {
	all := s.unresolved ||
		slices.ContainsFunc(s.unevaluated, func(r unevaluatedRule) bool { return r.kind == e.rule.kind && r.owner != e.rule.owner })
	children := e.GetChildren(e.value)
	for i := range e.marks {
		e.steps++
		switch {
		case all || e.marks[i]:
			e.marks[i] = true
		case e.value.Kind == jsontape.ObjectType:
			e.marks[i] = len(s.object.listNodesForName(e.GetStringBytes(&children[2*i]))) > 0 ||
				slices.ContainsFunc(s.object.sources, func(p propertySource) bool { return p.unknownPattern })
		default:
			e.marks[i] = len(s.array.getItemSchema(i).nodes) > 0 ||
				slices.ContainsFunc(s.array.contains, func(c containsRule) bool { return e.matchesStrictly(c.schema, &children[i]) })
		}
	}
}

func (vd *validator) checkUnevaluated(rule *unevaluatedRule, v *jsontape.Value) validity {
	result := valid
	for i, marked := range vd.markEvaluated(rule, v) {
		if child := vd.GetChild(v, i); !marked && (v.Kind == jsontape.ArrayType || !vd.keepsNull(rule.schema, child, true)) {
			result = min(result, vd.checkBranch(rule.schema, child))
		}
	}
	return result
}

func (vd *validator) repairUnevaluated(rule *unevaluatedRule, v *jsontape.Value) *jsontape.Value {
	marks := vd.markEvaluated(rule, v)
	switch {
	case !slices.Contains(marks, false):
		return v
	case v.Kind == jsontape.ArrayType:
		return vd.MapItems(v, func(i int, item *jsontape.Value) *jsontape.Value {
			if marks[i] {
				return item
			}
			return vd.repairChild(rule.schema, item)
		})
	}
	return vd.MapProperties(v, vd.classifyOmission, func(i int, _, propertyValue *jsontape.Value) *jsontape.Value {
		if marks[i] {
			return propertyValue
		}
		return vd.repairOptional(rule.schema, propertyValue, true)
	})
}
