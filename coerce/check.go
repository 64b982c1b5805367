package coerce

import "github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"

// validity is an ordered validation result: the minimum over a conjunction, and the maximum over a union.
type validity uint8

const (
	invalid validity = iota
	// improvable is valid but repairable: an integer is written as 30.0, or a value matches only a branch that its
	// discriminator does not select.
	improvable
	valid
)

// A violationHint describes how to fix a value that violates a keyword. It is empty if there is no violation.
type violationHint string

func (h violationHint) toValidity() validity {
	if h != "" {
		return invalid
	}
	return valid
}

// checkValue validates v without repairing it, and stops at the first violation.
func (vd *validator) checkValue(s *compiledSchema, v *jsontape.Value) validity {
	if s.built.Load() && s.fastPathTypes&v.Kind != 0 { // fast path for most values
		vd.steps++
		switch v.Kind {
		case jsontape.ObjectType:
			return vd.checkProperties(s, v)
		case jsontape.StringType:
			return vd.findStringViolation(s, v).toValidity()
		default:
			return vd.findNumberViolation(s, v).toValidity()
		}
	}
	s = s.selectForValue(v)
	result := vd.checkLocalKeywords(s, v)
	if result == valid && vd.matchesUnionExample(s, v) {
		return valid
	}
	for i := 0; i < len(s.unions) && result != invalid; i++ {
		result = min(result, vd.checkUnion(s.unions[i], v))
	}
	for i := 0; i < len(s.conditions) && result != invalid; i++ {
		result = min(result, vd.checkCondition(&s.conditions[i], v))
	}
	for i := 0; i < len(s.unevaluated) && result != invalid; i++ {
		result = min(result, vd.checkUnevaluated(&s.unevaluated[i], v))
	}
	return result
}

// checkLocalKeywords is checkValue for a built schema, without the in-place applicators.
func (vd *validator) checkLocalKeywords(s *compiledSchema, v *jsontape.Value) validity {
	vd.steps++
	result := valid
	if s.types&v.Kind == 0 {
		if !vd.hasType(s.types, v) {
			return invalid
		}
		result = improvable
	}
	switch {
	case s.constrained&v.Kind == 0:
		return result
	case vd.findViolation(s, v) != "":
		return invalid
	case v.Kind == jsontape.ObjectType:
		return vd.checkProperties(s, v)
	case v.Kind == jsontape.ArrayType:
		return vd.checkItems(s, v)
	}
	return result
}

func (vd *validator) hasType(allowed jsontape.TypeSet, v *jsontape.Value) bool {
	return allowed&v.Kind != 0 || allowed&jsontape.IntegerType != 0 && vd.isIntegralFloat(v)
}

const enumViolation violationHint = "not in the enum"

// findViolation validates a value of an allowed type, excluding its items and properties.
func (vd *validator) findViolation(s *compiledSchema, v *jsontape.Value) (violation violationHint) {
	if s.unresolved {
		vd.skippedCheckCount++
	}
	if len(s.enums) > 0 && !vd.matchesEnums(s, v) {
		return enumViolation
	}
	switch v.Kind {
	case jsontape.IntegerType, jsontape.FractionType:
		violation = vd.findNumberViolation(s, v)
	case jsontape.StringType:
		violation = vd.findStringViolation(s, v)
	case jsontape.ArrayType:
		violation = vd.findArrayViolation(s, v)
	case jsontape.ObjectType:
		violation = s.object.count.findViolation(int(v.Count/2), "Send more properties.", "Send fewer properties.")
	default:
	}
	if violation == "" && len(s.delegated) > 0 {
		return vd.findDelegatedViolation(s, v)
	}
	return violation
}
