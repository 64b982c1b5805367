package coerce

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// buildUnchangedResult returns the result for an input that needs no repair.
func (vd *validator) buildUnchangedResult(v *jsontape.Value) Result {
	r := Result{JSON: vd.input, properties: vd.listResultProperties(v)}
	for i := range r.properties {
		child := vd.GetChild(v, i) // the tape source starts with the input, so the offsets are valid in both
		r.properties[i].json = r.JSON[child.Start:child.End:child.End]
	}
	return r
}

// buildRepairedResult returns the result for a repaired value.
func (vd *validator) buildRepairedResult(v *jsontape.Value) Result {
	r := Result{properties: vd.listResultProperties(v), Repairs: vd.listRepairs(v)}
	if r.properties == nil {
		r.JSON = vd.EncodeJSON(v)
		return r
	}
	// The properties are encoded one at a time to record their offsets.
	vd.scratch = append(vd.scratch[:0], '{')
	children := vd.GetChildren(v)
	ends := make([]int, len(children))
	for i := range children {
		vd.scratch = vd.AppendJSON(jsontape.AppendSeparator(vd.scratch, v, i), &children[i], math.MaxInt)
		ends[i] = len(vd.scratch)
	}
	vd.scratch = append(vd.scratch, '}')
	r.JSON = bytes.Clone(vd.scratch)
	for i := range r.properties {
		r.properties[i].json = slices.Clip(r.JSON[ends[2*i]+len(":") : ends[2*i+1]])
	}
	return r
}

// listResultProperties returns the properties of v without their values. A declared name reuses the schema's string.
func (vd *validator) listResultProperties(v *jsontape.Value) []resultProperty {
	if v.Kind != jsontape.ObjectType || v.Count == 0 {
		return nil
	}
	properties := make([]resultProperty, 0, v.Count/2)
	for name := range vd.IterateProperties(v) {
		if p := vd.findPropertyRule(vd.schema.root.ensureBuilt(), name, len(properties)); p != nil {
			properties = append(properties, resultProperty{name: p.name})
		} else {
			properties = append(properties, resultProperty{name: vd.GetString(name)})
		}
	}
	return properties
}

// listRepairs returns the edits in v, outermost first.
func (vd *validator) listRepairs(v *jsontape.Value) []Repair {
	l := repairCollector{Tape: &vd.Tape, repairs: vd.repairs[:0]}
	vd.scratch = slices.Grow(vd.scratch[:0], maxPathBytes)
	l.collectRepairs(vd.scratch, v)
	vd.repairs = l.repairs
	return append([]Repair(nil), l.repairs...)
}

type repairCollector struct {
	*jsontape.Tape
	repairs []Repair
	paths   strings.Builder // one buffer for all paths avoids an allocation per repair
}

func (l *repairCollector) collectRepairs(path valuePath, v *jsontape.Value) {
	for set := v.Edits &^ (editTimeOfDayLost | editVacuous); set != 0; set &= set - 1 {
		start := l.paths.Len()
		l.paths.Write(path.truncateMiddle())
		l.repairs = append(l.repairs, Repair{l.paths.String()[start:], editKinds[bits.TrailingZeros32(uint32(set))].kind})
	}
	if !v.Rebuilt {
		return
	}
	children := l.GetChildren(v)
	for i := range children {
		switch child := &children[i]; {
		case child.Edits == 0 && !child.Rebuilt:
		case v.Kind == jsontape.ArrayType:
			l.collectRepairs(path.appendIndex(i), child)
		default:
			l.collectRepairs(path.appendName(l.GetStringBytes(&children[i-1])), child)
		}
	}
	for dropped := l.GetDropped(v); len(dropped) > 0; dropped = dropped[2:] {
		l.collectRepairs(path.appendName(l.GetStringBytes(&dropped[0])), &dropped[0])
	}
}
