package coerce

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// isNullLiteral reports whether v is "null", "None" or ["null"].
func (vd *validator) isNullLiteral(v *jsontape.Value) bool {
	if v.Kind == jsontape.ArrayType && v.Count == 1 {
		v = &vd.GetChildren(v)[0]
	}
	if v.Kind != jsontape.StringType || vd.GetLeadingByte(v)|0x20 != 'n' {
		return false
	}
	text := vd.GetScalarText(v)
	return string(text) == "null" || string(text) == "None"
}

// isEmptyValue reports whether v is null, "null" or "", which models send for an unset optional property.
func (vd *validator) isEmptyValue(v *jsontape.Value) bool {
	if v.Kind != jsontape.StringType {
		return v.Kind == jsontape.NullType
	}
	return v.End-v.Start == int32(len(`""`)) || vd.GetLeadingByte(v) == 'n' && vd.isNullLiteral(v)
}

// isOmittable reports whether v is a placeholder for an optional property with schema s. A container that repairs have
// emptied is not omittable, and neither is "None" where it can be a mistyped enum value.
func (vd *validator) isOmittable(s *compiledSchema, v *jsontape.Value) bool {
	if v.Kind == jsontape.StringType && !vd.isEmptyValue(v) && vd.isNullLiteral(v) {
		return !s.hasAlternative(hasNoneEnumValue)
	}
	if decoded := vd.tryDecode(v); decoded.Kind&jsontape.ContainerTypes != 0 {
		return decoded.Count == 0 && !decoded.Rebuilt
	}
	return vd.isEmptyValue(v)
}

func hasNoneEnumValue(s *compiledSchema) bool {
	return slices.ContainsFunc(s.enums, func(e *enumSet) bool {
		return slices.ContainsFunc(e.strings, func(allowed string) bool { return strings.EqualFold(allowed, "none") })
	})
}

func (vd *validator) toNull(v *jsontape.Value) *jsontape.Value {
	return vd.ReplaceScalar(v, editNull, jsontape.NullType, []byte("null"))
}

// acceptsPatchNull reports whether null deletes an optional property. isMapEntry means not declared under "properties".
func (vd *validator) acceptsPatchNull(isMapEntry bool) bool {
	return vd.schema.options.KeepNull || isMapEntry && vd.schema.options.KeepNullInMaps
}

// keepsNull reports whether v is a merge patch null for an optional property with schema s.
func (vd *validator) keepsNull(s *compiledSchema, v *jsontape.Value, isMapEntry bool) bool {
	return v.Kind == jsontape.NullType && vd.acceptsPatchNull(isMapEntry) && !vd.isStrict && !s.ensureBuilt().forbidden
}

// repairOptional repairs an optional property, and returns nil to omit it. A forbidden property is kept so that it is
// reported: it may be a misnamed filter.
func (vd *validator) repairOptional(s *compiledSchema, v *jsontape.Value, isMapEntry bool) *jsontape.Value {
	if vd.keepsNull(s, v, isMapEntry) || s.ensureBuilt().forbidden {
		return v
	}
	repaired := vd.repairChild(s, v)
	patchNull := vd.acceptsPatchNull(isMapEntry) && vd.isNullLiteral(v)
	switch {
	case repaired.Edits&editDecoded != 0 && vd.isVacuous(repaired) && vd.checkValue(s, repaired) != invalid:
		return vd.ReplaceWithCopy(repaired, editVacuous, repaired)
	case !patchNull && !vd.isOmittable(s, v) && !vd.isDefault(s, v), vd.checkValue(s, repaired) != invalid:
		return repaired
	case patchNull:
		return vd.toNull(v)
	}
	return nil
}

// isDefault reports whether the scalar v equals a default of s.
func (vd *validator) isDefault(s *compiledSchema, v *jsontape.Value) bool {
	if len(s.defaultKeys) == 0 || v.Kind&jsontape.ContainerTypes != 0 {
		return false
	}
	return slices.Contains(s.defaultKeys, string(vd.AppendKey(nil, v)))
}

// isVacuous reports whether v has no scalar other than null at any depth, so that as a filter it may match everything.
func (vd *validator) isVacuous(v *jsontape.Value) bool {
	if v.Kind&jsontape.ContainerTypes == 0 {
		return v.Kind == jsontape.NullType
	}
	childCount := int(v.Count)
	if v.Kind == jsontape.ObjectType {
		childCount /= 2
	}
	for i := range childCount {
		if !vd.isVacuous(vd.GetChild(v, i)) {
			return false
		}
	}
	return true
}

// convertEmptyContainer returns an empty container of the given kind if v is the other empty container and its
// type is not allowed. Otherwise it returns v. Encoders for languages with one container type, such as PHP and Lua,
// confuse the two.
func (vd *validator) convertEmptyContainer(v *jsontape.Value, kind, allowed jsontape.TypeSet) *jsontape.Value {
	if v.Kind != jsontape.ContainerTypes&^kind || allowed&v.Kind != 0 || v.Count > 0 || v.Rebuilt || v.IsWrapped {
		return v
	}
	return vd.ReplaceWithCopy(v, editEmptyContainer, vd.NewContainer(v, kind))
}

// classifyOmission returns the edit for an omitted value.
func (vd *validator) classifyOmission(v *jsontape.Value) jsontape.EditSet {
	switch {
	case v.Kind == jsontape.NullType || v.Kind == jsontape.StringType && vd.isNullLiteral(v):
		return editOmitted
	case vd.isEmptyValue(v) || vd.tryDecode(v).Kind&jsontape.ContainerTypes != 0:
		return editBlank
	}
	return editDefault
}
