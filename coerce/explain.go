package coerce

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// explainValue reports every problem in the repaired value v. It reports at least one if and only if v is invalid.
func (vd *validator) explainValue(path valuePath, s *compiledSchema, v *jsontape.Value) {
	if vd.checkBranch(s, v) != invalid {
		return
	}
	own := s.selectForValue(v)
	key := memoKey{schema: own, value: *v}
	if vd.report.explained[key] {
		if len(vd.report.problems) > 0 {
			vd.report.total++
		}
		return
	}
	if own.hasApplicators {
		if vd.report.explained == nil {
			vd.report.explained = map[memoKey]bool{}
		}
		vd.report.explained[key] = true
	}
	before := vd.report.total
	if !vd.hasType(own.types, v) {
		vd.addProblem(path, s, v, "type", func() string { return vd.formatTypeHint(s, v) })
		return
	}
	if violation := vd.findViolation(own, v); violation != "" {
		vd.addProblem(path, s, v, string(violation), func() string { return vd.formatViolationHint(own, v, violation) })
	}
	vd.explainChildren(path, own, v)
	vd.explainApplicators(path, own, v)
	if vd.report.total == before {
		vd.addProblem(path, s, v, "", func() string { return "Send a value that matches the schema." })
	}
}

// addProblem reports that v does not match s.
func (vd *validator) addProblem(path valuePath, s *compiledSchema, v *jsontape.Value, detail string, hint func() string) {
	vd.report.recordProblem(path, problemGroup{s, detail}, func() Problem {
		return Problem{Expected: describeSchema(s), Received: vd.FormatPreview(v), Fix: hint()}
	})
}

func (vd *validator) explainChildren(path valuePath, s *compiledSchema, v *jsontape.Value) {
	if v.Kind == jsontape.ObjectType {
		vd.explainMissing(path, s, v)
	}
	for name, propertyValue := range vd.IterateProperties(v) {
		subschema, required := vd.findPropertySchema(s, name, 0)
		vd.explainProperty(path, s, subschema, v, name, propertyValue, required)
	}
	for i := range vd.GetItems(v) {
		vd.explainValue(path.appendIndex(i), s.array.getItemSchema(i), vd.GetChild(v, i))
	}
}

// explainProperty explains one property, with schema s, of an object with schema owner.
func (vd *validator) explainProperty(path valuePath, owner, s *compiledSchema, object, name, propertyValue *jsontape.Value, required bool) {
	path = path.appendName(vd.GetStringBytes(name))
	if names := vd.findRejectingNameSchema(&owner.object, name); names != nil {
		vd.report.recordProblem(path, problemGroup{names, "name"}, func() Problem {
			return Problem{Expected: "a name that is " + describeSchema(names), Received: vd.FormatPreview(name), Fix: "Rename or remove it."}
		})
	}
	switch {
	case s.ensureBuilt().forbidden:
		vd.report.recordProblem(path, problemGroup{owner, "unknown"}, func() Problem { return vd.describeUnknownProperty(owner, object, name, propertyValue) })
	case required || !vd.keepsNull(s, propertyValue, vd.findPropertyRule(owner, name, 0) == nil):
		vd.explainValue(path, s, propertyValue)
	}
}

func (vd *validator) describeUnknownProperty(owner *compiledSchema, object, name, propertyValue *jsontape.Value) Problem {
	known := owner.listPropertyNames()
	p := Problem{Expected: "no property of this name", Received: vd.FormatPreview(propertyValue), Fix: "Remove it."}
	if len(known) > 0 {
		p.Expected += " (known: " + joinWithinLimit(known) + ")"
	}
	var suggestion string
	if names := vd.suggestProperties(owner, object, vd.GetString(name), propertyValue); len(names) > 0 {
		for i := range names {
			names[i] = jsontape.QuotePreview(names[i])
		}
		suggestion = "Did you mean " + strings.Join(names, " or ") + "? "
	}
	if vd.schema.options.Omission == OmitNothing {
		// The property may be a misnamed filter, and a retry without it would apply to every record.
		p.Fix = suggestion + "Without it this write could apply more widely than asked. Use a known name or another operation, and omit it only if it is not a filter."
	} else if suggestion != "" {
		p.Fix = suggestion + "Rename or remove it."
	} else if hint := vd.formatDecodeHint(propertyValue); hint != "" {
		p.Fix = "Remove it, and send known properties directly. " + hint
	}
	return p
}

func (vd *validator) explainMissing(path valuePath, s *compiledSchema, v *jsontape.Value) {
	reportMissing := func(name, hint string) {
		subschema := s.getUndeclaredSchema([]byte(name))
		if p := s.object.byName[name]; p != nil {
			subschema = p.schema
		}
		vd.report.recordProblem(path.appendName([]byte(name)), problemGroup{s, "missing " + name}, func() Problem {
			return Problem{Expected: describeSchema(subschema), Received: "nothing", Fix: hint}
		})
	}
	for _, p := range s.object.properties {
		if p.required && vd.GetProperty(v, p.name) == nil {
			reportMissing(p.name, "It is required; add it.")
		}
	}
	for _, c := range s.object.dependencies {
		if vd.lacksDependency(v, c) {
			reportMissing(c.name, "It is required together with "+jsontape.QuotePreview(c.trigger)+"; add it.")
		}
	}
}

func (vd *validator) explainApplicators(path valuePath, s *compiledSchema, v *jsontape.Value) {
	for _, u := range s.unions {
		if vd.checkUnion(u, v) == invalid {
			vd.explainUnion(path, s, u, v)
		}
	}
	for i := range s.conditions {
		c := &s.conditions[i]
		if vd.checkCondition(c, v) != invalid {
			continue
		}
		if next, _ := vd.evaluateCondition(c, v); next != nil {
			vd.explainValue(path, next, v)
			continue
		}
		vd.report.recordProblem(path, problemGroup{c.test, "not"}, func() Problem {
			return Problem{Expected: "anything but " + describeSchema(c.test), Received: vd.FormatPreview(v), Fix: "Change or remove what is excluded."}
		})
	}
	for i := range s.unevaluated {
		vd.explainUnevaluated(path, &s.unevaluated[i], v)
	}
}

func (vd *validator) explainUnevaluated(path valuePath, rule *unevaluatedRule, v *jsontape.Value) {
	for i, marked := range vd.markEvaluated(rule, v) {
		switch {
		case marked:
		case v.Kind == jsontape.ArrayType:
			vd.explainValue(path.appendIndex(i), rule.schema, vd.GetChild(v, i))
		default:
			vd.explainProperty(path, rule.scope, rule.schema, v, &vd.GetChildren(v)[2*i], vd.GetChild(v, i), false)
		}
	}
}

func (vd *validator) explainUnion(path valuePath, s *compiledSchema, u *unionRule, v *jsontape.Value) {
	var candidates coercionCandidates
	if vd.findDiscriminatedBranch(u, v) == nil {
		outer := vd.repairTarget
		vd.repairTarget = v
		candidates = vd.findUnionCandidates(s, u, v)
		vd.repairTarget = outer
	}
	closest, tied := vd.findClosestBranch(u, v)
	if candidates.second == nil && closest != nil && !tied {
		before := vd.report.total
		if vd.explainValue(path, closest, v); vd.report.total > before {
			return
		}
	}
	vd.report.recordProblem(path, problemGroup{s, "union"}, func() Problem {
		p := Problem{Expected: describeUnion(u, maxDescribeDepth), Received: vd.FormatPreview(v), Fix: "Send a value that fully matches one of these."}
		switch {
		case candidates.second != nil:
			p.Fix = vd.formatAmbiguityHint(candidates)
		case len(u.tagNames) > 0 && v.Kind == jsontape.ObjectType:
			p.Fix = "Set " + jsontape.QuotePreview(u.discriminator) + " to one of: " + joinWithinLimit(u.tagNames) + "."
		case v.Kind == jsontape.StringType:
			p.Fix = strings.TrimSpace(vd.formatDecodeHint(v) + " " + p.Fix)
		}
		return p
	})
	if candidates.second == nil && closest != nil && tied && vd.constrainsChildren(closest, v) {
		vd.explainValue(path, closest, v) // the branch descriptions do not show nested violations
	}
}

// constrainsChildren reports whether s has a subschema for any item or property of v.
func (vd *validator) constrainsChildren(s *compiledSchema, v *jsontape.Value) bool {
	for name := range vd.IterateProperties(v) {
		if p := vd.findPropertyRule(s, name, 0); p != nil && p.declared {
			return true
		}
	}
	return len(vd.GetItems(v)) > 0 && len(s.array.sources) > 0
}
