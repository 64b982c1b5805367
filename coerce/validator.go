package coerce

import (
	"sync"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A validator is the state of one call. It parses the input onto a tape and runs up to three passes: check.go, which
// is all that valid input needs; repair.go; and explain.go, if the repaired value is invalid. The passes call the rule
// files, such as array.go, date.go and union.go.
type validator struct {
	jsontape.Tape
	stepBudget
	schema *Schema
	input  []byte

	// isStrict is set inside "not" and "if", where accepting more than the standard would reject valid values.
	isStrict bool
	// skippedCheckCount counts the checks that passed only because they could not be evaluated.
	skippedCheckCount int

	repairTarget *jsontape.Value // the original value of the repair in progress
	decodeCache  map[int32]decodeResult
	report       problemReport

	// Buffers that are reused across calls.
	scratch []byte
	repairs []Repair
}

// maxRounds limits repairToFixedPoint, because contradictory discriminators never converge.
const maxRounds = 8

var validatorPool = sync.Pool{New: func() any { return &validator{decodeCache: map[int32]decodeResult{}} }}

// runRepair parses input, calls repair, and builds the result from its return value, which may be nil, and the error
// from the problems that it reports.
func (s *Schema) runRepair(input []byte, repair func(*validator, *jsontape.Value) *jsontape.Value) (Result, error) {
	vd := validatorPool.Get().(*validator)
	defer vd.releaseToPool()
	vd.schema, vd.input, vd.MaxValues = s, input, s.options.MaxValues
	vd.resetBudget(len(input))

	v, err := vd.ParseJSON(input, 0)
	if err != nil {
		return Result{}, newInputError(input, err)
	}
	switch repaired := repair(vd, v); {
	case vd.exhausted:
		return Result{}, newInputError(input, errBudgetExceeded)
	case repaired == nil:
		return Result{}, vd.report.toError()
	case repaired == v:
		return vd.buildUnchangedResult(v), vd.report.toError()
	case vd.MeasureDepth(repaired) > jsontape.MaxNesting:
		return Result{}, newInputError(input, jsontape.ErrNesting)
	default:
		if s.options.Omission != OmitNullAndEmpty || len(s.options.ArgumentOmission) > 0 {
			vd.reportForbiddenEdits(vd.scratch[:0], repaired, s.options.Omission)
		}
		if vd.report.widensWrite {
			return Result{}, vd.report.toError()
		}
		return vd.buildRepairedResult(repaired), vd.report.toError()
	}
}

func (vd *validator) releaseToPool() {
	if !vd.ResetForReuse() {
		return
	}
	vd.schema, vd.input, vd.repairTarget, vd.report = nil, nil, nil, problemReport{}
	vd.checked, vd.repaired, vd.admitted = nil, nil, nil
	clear(vd.decodeCache)
	validatorPool.Put(vd)
}

// repairValue repairs the root value and reports its remaining problems.
func (vd *validator) repairValue(v *jsontape.Value) *jsontape.Value {
	repaired, ok := vd.repairToFixedPoint(v, vd.checkValue(vd.schema.root, v))
	if !ok {
		vd.explainValue(nil, vd.schema.root, repaired)
	}
	return repaired
}

// repairToFixedPoint repairs the root value v, whose validity is result, and reports whether the output is valid. One
// repair can make another schema apply, so it repeats while the value is improvable, but it never turns a valid value
// into an invalid one.
func (vd *validator) repairToFixedPoint(v *jsontape.Value, result validity) (_ *jsontape.Value, ok bool) {
	for round := 0; result != valid; round++ {
		output := vd.repairChild(vd.schema.root, v)
		if output == v && result != invalid {
			break
		}
		nextResult := vd.checkValue(vd.schema.root, output)
		if nextResult == invalid && result == invalid {
			return output, false
		}
		if nextResult == invalid || round == maxRounds {
			break
		}
		v, result = output, nextResult
	}
	return v, true
}
