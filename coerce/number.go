package coerce

import (
	"cmp"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/decimal"
	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A numericBound is a minimum or a maximum.
type numericBound struct {
	limit     decimal.Decimal
	text      string
	direction int // 1 for a minimum, -1 for a maximum
	exclusive bool

	fixedPoint   int64 // limit in millionths, if isFixedPoint
	isFixedPoint bool
}

func (m *schemaMerger) addBound(n *schemaNode, v *jsontape.Value, direction int, exclusive bool) {
	if v.Kind&jsontape.NumberTypes == 0 {
		return
	}
	b := numericBound{limit: decimal.ParseJSON(n.GetRaw(v)), text: n.FormatPreview(v), direction: direction, exclusive: exclusive}
	b.fixedPoint, b.isFixedPoint = decimal.ParseFixedPoint(n.GetRaw(v))
	m.target.bounds = append(m.target.bounds, b)
}

// compareNumber returns -1, 0 or 1 if the JSON number is less than, equal to or greater than the limit.
func (b *numericBound) compareNumber(json []byte) int {
	if n, ok := decimal.ParseFixedPoint(json); ok && b.isFixedPoint {
		return cmp.Compare(n, b.fixedPoint)
	}
	return decimal.ParseJSON(json).CompareTo(b.limit)
}

func (vd *validator) findNumberViolation(s *compiledSchema, v *jsontape.Value) violationHint {
	for i := range s.bounds {
		b := &s.bounds[i]
		if order := b.compareNumber(vd.GetRaw(v)); order == b.direction || order == 0 && !b.exclusive {
			continue
		}
		if b.direction > 0 {
			return "Send a larger number."
		}
		return "Send a smaller number."
	}
	return ""
}

// isIntegralFloat reports whether v is an integer written with a point or an exponent, such as 30.0 or 3e1.
func (vd *validator) isIntegralFloat(v *jsontape.Value) bool {
	return v.Kind == jsontape.FractionType && decimal.ParseJSON(vd.GetRaw(v)).IsInteger()
}

// toNumber converts a decimal string to a number of targetTypes, and 30.0 to 30 for an integer, or returns nil.
func (vd *validator) toNumber(targetTypes jsontape.TypeSet, v *jsontape.Value) *jsontape.Value {
	text := vd.GetScalarText(v)
	n, ok := decimal.ParseLiteral(text)
	if !ok || len(text) > decimal.MaxLength {
		return nil
	}
	var buffer [32]byte
	json := n.AppendJSON(buffer[:0])
	kind, ok := jsontape.ClassifyNumber(json)
	if !ok {
		return nil
	}
	if targetTypes&kind == 0 {
		d := n.ToDecimal()
		if !d.IsInteger() {
			return nil
		}
		if json = d.AppendInteger(buffer[:0]); len(json) > decimal.MaxLength {
			return nil
		}
		kind = jsontape.IntegerType
	}
	return vd.ReplaceScalar(v, editNumber, kind, json)
}
