package coerce

import (
	"slices"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// renameProperties gives each misnamed property of the invalid object v the one declared name that it can mean.
// It returns v if a property would get a name that is already in use.
func (vd *validator) renameProperties(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	children := vd.GetChildren(v)
	var renamed []jsontape.Value
	for i := 0; i < len(children); i += 2 {
		if vd.findPropertyRule(s, &children[i], i/2) != nil {
			continue
		}
		target := vd.findRenameTarget(s, &children[i])
		if target == nil {
			continue
		}
		if renamed == nil {
			renamed = slices.Clone(children)
		}
		for j := 0; j < len(renamed); j += 2 {
			if string(vd.GetStringBytes(&renamed[j])) == target.name {
				return v
			}
		}
		renamed[i] = *vd.ReplaceWithString(&children[i], 0, []byte(target.name))
		renamed[i+1].Edits |= editRenamed
	}
	if renamed == nil || vd.checkValue(s, v) != invalid {
		return v
	}
	return vd.NewContainer(v, jsontape.ObjectType, renamed...)
}

// findRenameTarget returns the only declared property that differs from name just in quotes, case and separators,
// or nil. Where undeclared names are allowed, name may be meant as it is, so only a required property qualifies.
func (vd *validator) findRenameTarget(s *compiledSchema, name *jsontape.Value) (target *propertyRule) {
	isForbidden := vd.forbidsName(s, name)
	if !isForbidden && s.object.requiredCount == 0 {
		return nil
	}
	text, _ := stripLiteralQuotes(vd.GetString(name))
	if target = s.object.byName[text]; target == nil {
		vd.steps++
		target = s.object.getFoldedNames()[foldName(text)]
	}
	if target == nil || !isForbidden && !target.required || s.declaresProperty(vd.GetString(name)) {
		return nil
	}
	return target
}

// indexFoldedNames maps each folded name to its property, or to nil if several properties share it.
func (o *objectRules) indexFoldedNames() map[string]*propertyRule {
	index := make(map[string]*propertyRule, len(o.properties))
	for _, p := range o.properties {
		folded := foldName(p.name)
		if _, isShared := index[folded]; isShared || folded == "" {
			p = nil
		}
		index[folded] = p
	}
	return index
}

// forbidsName reports whether s rejects the undeclared name with any value.
func (vd *validator) forbidsName(s *compiledSchema, name *jsontape.Value) bool {
	return vd.findUndeclaredSchema(s, name).ensureBuilt().forbidden
}

// stripLiteralQuotes removes one pair of double or single quotes around text.
func stripLiteralQuotes(text string) (inner string, isQuoted bool) {
	if len(text) < 2 || text[0] != text[len(text)-1] || text[0] != '"' && text[0] != '\'' {
		return text, false
	}
	return text[1 : len(text)-1], true
}
