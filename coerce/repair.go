package coerce

import (
	"cmp"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// repairChild returns v with every unambiguous repair applied, or v itself if there is none. The result may still be
// invalid. Valid parts never change.
func (vd *validator) repairChild(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	outer := vd.repairTarget
	vd.repairTarget = v
	if v.Kind&jsontape.ContainerTypes != 0 {
		v = vd.repairBranch(s, v)
	} else {
		v = vd.applyRepairs(s, v)
	}
	vd.repairTarget = outer
	return v
}

// applyRepairs is repairChild without changing repairTarget.
func (vd *validator) applyRepairs(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if vd.isBudgetExceeded() {
		return v
	}
	s = s.selectForValue(v)
	// A container is not checked first, which would cost its size at every nesting level.
	if v.Kind&jsontape.ContainerTypes == 0 || vd.isNullLiteral(v) {
		result := vd.checkValue(s, v)
		if result == valid {
			return v
		}
		if result == invalid && vd.isNullLiteral(v) {
			if null := vd.toNull(v); vd.checkValue(s, null) != invalid {
				return null
			}
		}
	}
	v = vd.repairLocalKeywords(s, v)
	for _, u := range s.unions {
		v = vd.repairUnion(s, u, v)
	}
	for i := range s.conditions {
		v = vd.repairCondition(&s.conditions[i], v)
	}
	for i := range s.unevaluated {
		v = vd.repairUnevaluated(&s.unevaluated[i], v)
	}
	return v
}

// repairLocalKeywords is the repair counterpart of checkLocalKeywords.
func (vd *validator) repairLocalKeywords(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if v.Kind&jsontape.ContainerTypes&s.targetTypes != 0 {
		return vd.repairChildren(s, v)
	}
	if s.hasApplicators && vd.checkLocalKeywords(s, v) == valid {
		return v
	}
	candidates := vd.findTypeCandidates(s, v)
	if candidates.second != nil {
		return v
	}
	return cmp.Or(candidates.first, candidates.partial, v)
}

func (vd *validator) repairChildren(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	vd.steps += 1 + int(v.Count)
	switch {
	case s.constrained&v.Kind == 0:
		return v
	case v.Kind == jsontape.ObjectType:
		return vd.repairProperties(s, v)
	}
	return vd.repairItems(s, v)
}

// coercionCandidates holds the first two distinct valid coercions of a value. A repair requires exactly one.
type coercionCandidates struct {
	first, second *jsontape.Value
	partial       *jsontape.Value // partly repaired, and possibly invalid
}

func (vd *validator) addCandidate(candidates *coercionCandidates, v *jsontape.Value) {
	switch {
	case candidates.first == nil:
		candidates.first = v
	case candidates.second == nil && !vd.AreEqual(candidates.first, v):
		candidates.second = v
	}
}

// findTypeCandidates converts v to each target type of s, as if the types were union branches.
func (vd *validator) findTypeCandidates(s *compiledSchema, v *jsontape.Value) (candidates coercionCandidates) {
	targetTypes := vd.selectTargetTypes(s, v)
	for _, kind := range [...]jsontape.TypeSet{jsontape.NumberTypes, jsontape.BooleanType, jsontape.StringType, jsontape.ObjectType, jsontape.ArrayType} {
		if targetTypes&kind == 0 {
			continue
		}
		converted := vd.convertValue(s, targetTypes&kind, v)
		switch {
		case converted == nil:
		case targetTypes&^(kind|jsontape.NullType) == 0: // the only type, so there is no other candidate
			candidates.partial = converted
		case vd.checkLocalKeywords(s, converted) != invalid:
			vd.addCandidate(&candidates, converted)
		case candidates.partial == nil && s.targetTypes&v.Kind == 0:
			candidates.partial = converted
		}
	}
	return candidates
}

// selectTargetTypes returns the types that the invalid value v may be converted to.
func (vd *validator) selectTargetTypes(s *compiledSchema, v *jsontape.Value) jsontape.TypeSet {
	switch {
	case s.targetTypes&jsontape.FractionType == 0 && s.targetTypes&jsontape.IntegerType != 0 && vd.isIntegralFloat(v):
		return jsontape.IntegerType
	case s.targetTypes&v.Kind != 0 && len(s.enums) == 0 && (v.Kind != jsontape.StringType || s.types == jsontape.AllTypes):
		return v.Kind & jsontape.StringType // converting 50 to "50" must not bypass a maximum
	case s.targetTypes&jsontape.ContainerTypes == jsontape.ContainerTypes && v.Kind == jsontape.StringType && vd.tryDecode(v).Kind == jsontape.ObjectType:
		return jsontape.ObjectType // the encoded value determines the type
	}
	return s.targetTypes
}

// convertValue returns v converted to targetTypes, or nil.
func (vd *validator) convertValue(s *compiledSchema, targetTypes jsontape.TypeSet, v *jsontape.Value) *jsontape.Value {
	switch targetTypes {
	case jsontape.BooleanType:
		return vd.toBoolean(v)
	case jsontape.StringType:
		return vd.toString(s, v)
	case jsontape.ObjectType:
		return vd.toObject(s, v)
	case jsontape.ArrayType:
		return vd.toArray(s, v)
	default:
		if targetTypes&v.Kind != 0 {
			return nil
		}
		return vd.toNumber(targetTypes, v)
	}
}
