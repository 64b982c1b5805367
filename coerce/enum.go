package coerce

import (
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// An enumSet is the set of values that enum or const allows.
type enumSet struct {
	keys     map[string]bool
	kinds    jsontape.TypeSet
	previews []string // each value, formatted for a message
	strings  []string // the values that are strings
}

func newEnumSet(t *jsontape.Tape, values []jsontape.Value) *enumSet {
	e := &enumSet{keys: make(map[string]bool, len(values))}
	for i := range values {
		v := &values[i]
		e.keys[string(t.AppendKey(nil, v))] = true
		e.kinds |= v.Kind
		e.previews = append(e.previews, t.FormatPreview(v))
		if v.Kind == jsontape.StringType {
			e.strings = append(e.strings, t.GetString(v))
		}
	}
	if e.kinds&jsontape.FractionType != 0 {
		e.kinds |= jsontape.IntegerType
	}
	return e
}

// findEnumString returns the allowed string that the invalid value v encodes, or nil: a string inside literal quotes,
// or a boolean that exactly one allowed string spells, in any case.
func (vd *validator) findEnumString(s *compiledSchema, v *jsontape.Value) *jsontape.Value {
	if len(s.enums) == 0 {
		return nil
	}
	allowed := s.enums[0].strings
	if v.Kind == jsontape.BooleanType {
		literal := string(vd.GetRaw(v))
		matches := slices.DeleteFunc(slices.Clone(allowed), func(text string) bool { return !strings.EqualFold(text, literal) })
		if len(matches) == 1 {
			return vd.ReplaceWithString(v, editString, []byte(matches[0]))
		}
	} else if inner, isQuoted := stripLiteralQuotes(vd.GetString(v)); isQuoted && slices.Contains(allowed, inner) && !vd.matchesEnums(s, v) {
		return vd.ReplaceWithString(v, editDecoded, []byte(inner))
	}
	return nil
}

func (vd *validator) matchesEnums(s *compiledSchema, v *jsontape.Value) bool {
	for _, e := range s.enums {
		if v.Kind&jsontape.ContainerTypes&^e.kinds != 0 {
			return false // avoids computing the key of a large value
		}
		if vd.scratch = vd.AppendKey(vd.scratch[:0], v); !e.keys[string(vd.scratch)] {
			return false
		}
	}
	return true
}
