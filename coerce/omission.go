package coerce

import "github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"

// An OmissionPolicy selects the invalid values that a repair may omit or
// convert to null. An omitted value can be a filter, and a write without its
// filter applies to more records than the caller specified.
type OmissionPolicy uint8

const (
	// OmitNull omits null, "null" and "None", and rejects "", [] and {}. It is the default, for an unknown effect.
	OmitNull OmissionPolicy = iota
	// OmitNullAndEmpty also omits "", [] and {}. It is for reads, and for the fields of a created or updated record.
	OmitNullAndEmpty
	// OmitNothing rejects all of them, and a timestamp that would lose its time of day. It is for destructive calls.
	OmitNothing
)

// getForbiddenEdits returns the edits that the policy rejects.
func (p OmissionPolicy) getForbiddenEdits() jsontape.EditSet {
	switch p {
	case OmitNullAndEmpty:
		return 0
	case OmitNull:
		return editBlank | editEmptyContainer
	default:
		return editBlank | editEmptyContainer | editVacuous | editOmitted | editDefault | editNull | editTimeOfDayLost
	}
}

// hasOmitNothingPolicy reports whether OmitNothing applies to any argument.
func (s *Schema) hasOmitNothingPolicy() bool {
	for _, policy := range s.options.ArgumentOmission {
		if policy == OmitNothing {
			return true
		}
	}
	return s.options.Omission == OmitNothing
}

// reportForbiddenEdits reports each edit in v that policy forbids. It inspects the final value, so the policy applies
// to every rule and branch that can produce an edit.
func (vd *validator) reportForbiddenEdits(path valuePath, v *jsontape.Value, policy OmissionPolicy) {
	switch forbidden := v.Edits & policy.getForbiddenEdits(); {
	case forbidden&editNull != 0:
		vd.addWideningProblem(path, newOmissionProblem("a value that would become null"))
	case forbidden&(editEmptyContainer|editVacuous) != 0:
		vd.addWideningProblem(path, newOmissionProblem("a value that would become "+vd.FormatPreview(v)))
	case forbidden&editTimeOfDayLost != 0:
		vd.addWideningProblem(path, Problem{Expected: "a date without a time", Received: "a timestamp on " + vd.FormatPreview(v), Fix: timeOfDayHint})
	}
	if !v.Rebuilt {
		return
	}
	for i := range vd.GetItems(v) {
		if item := vd.GetChild(v, i); item.Edits != 0 || item.Rebuilt {
			vd.reportForbiddenEdits(path.appendIndex(i), item, policy)
		}
	}
	for name, propertyValue := range vd.IterateProperties(v) {
		if propertyValue.Edits != 0 || propertyValue.Rebuilt {
			vd.reportForbiddenEdits(path.appendName(vd.GetStringBytes(name)), propertyValue, vd.selectPropertyPolicy(path, name, policy))
		}
	}
	for dropped := vd.GetDropped(v); len(dropped) > 0; dropped = dropped[2:] {
		if name := &dropped[0]; name.Edits&vd.selectPropertyPolicy(path, name, policy).getForbiddenEdits() != 0 {
			vd.addWideningProblem(path.appendName(vd.GetStringBytes(name)), newOmissionProblem(vd.FormatPreview(&dropped[1])))
		}
	}
}

// selectPropertyPolicy returns the policy for the named property of the object at objectPath.
func (vd *validator) selectPropertyPolicy(objectPath valuePath, name *jsontape.Value, inherited OmissionPolicy) OmissionPolicy {
	if len(objectPath) == 0 {
		if policy, ok := vd.schema.options.ArgumentOmission[string(vd.GetStringBytes(name))]; ok {
			return policy
		}
	}
	return inherited
}

const (
	timeOfDayHint = "Removing the time could make this write apply more widely than asked. Send the date alone if the whole day is meant."
	omissionHint  = "Without it this write could apply more widely than asked. Send a real value, or omit the argument if no filter is meant."
)

func newOmissionProblem(received string) Problem {
	return Problem{Expected: "a value that matches the schema", Received: received, Fix: omissionHint}
}

func (vd *validator) addWideningProblem(path valuePath, p Problem) {
	vd.report.widensWrite = true
	vd.report.recordProblem(path, problemGroup{detail: p.Expected}, func() Problem { return p })
}
