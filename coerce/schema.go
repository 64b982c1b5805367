package coerce

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

// A compiledSchema is the conjunction of schemas, with $ref and allOf merged. It is built on first use, then immutable.
type compiledSchema struct {
	compiler *schemaCompiler
	nodes    []*schemaNode
	built    atomic.Bool

	types         jsontape.TypeSet // the types that "type" allows
	targetTypes   jsontape.TypeSet // the targets of a repair: types, narrowed to those of the enum values
	constrained   jsontape.TypeSet // the types that have further constraints
	unconstrained jsontape.TypeSet // the types for which every value is valid
	fastPathTypes jsontape.TypeSet // the string, number and object types that only type-specific keywords constrain
	forbidden     bool             // the schema false
	unresolved    bool             // a reference has no target

	// nullSchema replaces this schema for a null value. It excludes the nullable schemas, and is nil if there are none.
	nullSchema *compiledSchema

	defaultKeys []string // the comparison key of each scalar default
	enums       []*enumSet
	bounds      []numericBound
	string      stringRules
	array       arrayRules
	object      objectRules
	delegated   []delegatedRule

	// In-place applicators: keywords that apply other schemas to the same value.
	hasApplicators bool
	unions         []*unionRule
	conditions     []conditionRule
	unevaluated    []unevaluatedRule
}

// A countRange bounds a length or a count, inclusively.
type countRange struct{ min, max int }

var unlimited = countRange{0, math.MaxInt}

func (l countRange) findViolation(n int, tooFew, tooMany violationHint) violationHint {
	switch {
	case n < l.min:
		return tooFew
	case n > l.max:
		return tooMany
	}
	return ""
}

// ensureBuilt builds s if necessary and returns it.
func (s *compiledSchema) ensureBuilt() *compiledSchema {
	if !s.built.Load() {
		s.buildOnce()
	}
	return s
}

// acceptsByType reports whether v is valid by its type alone. It is inlined, which saves a call for most children.
func (s *compiledSchema) acceptsByType(v *jsontape.Value) bool {
	return s.built.Load() && s.unconstrained&v.Kind != 0
}

// selectForValue returns the built schema that validates v.
func (s *compiledSchema) selectForValue(v *jsontape.Value) *compiledSchema {
	if s.ensureBuilt(); v.Kind == jsontape.NullType && s.nullSchema != nil {
		return s.nullSchema
	}
	return s
}

func (s *compiledSchema) buildOnce() {
	s.compiler.mu.Lock()
	defer s.compiler.mu.Unlock()
	if !s.built.Load() && mergeNodes(s, false) {
		s.nullSchema = &compiledSchema{compiler: s.compiler, nodes: s.nodes}
		mergeNodes(s.nullSchema, true)
		s.nullSchema.built.Store(true)
	}
	s.built.Store(true)
}

// computeFastPaths derives the fields that let the validator skip work.
func (s *compiledSchema) computeFastPaths() {
	s.targetTypes = s.types
	for _, e := range s.enums {
		s.targetTypes &= e.kinds
	}
	for _, rule := range s.delegated {
		s.constrained |= rule.types
	}
	if s.unresolved || len(s.enums) > 0 {
		s.constrained = jsontape.AllTypes
	}
	if len(s.bounds) > 0 {
		s.constrained |= jsontape.NumberTypes
	}
	// A pattern or an enum defines the date syntax and overrides the format.
	patterned := len(s.string.patterns) > 0 || s.string.unknownPattern
	s.string.checksDate = s.string.hasDateFormat() && !patterned && len(s.enums) == 0
	s.string.rejectsEmpty = isUUIDFormat(s.string.format) && !patterned && len(s.enums) == 0
	if s.string.length != unlimited || patterned || s.string.hasDateFormat() || s.string.rejectsEmpty {
		s.constrained |= jsontape.StringType
	}
	if a := &s.array; a.count != unlimited || len(a.sources) > 0 || len(a.contains) > 0 {
		s.constrained |= jsontape.ArrayType
	}
	if o := &s.object; o.count != unlimited || len(o.sources)+len(o.properties)+len(o.names)+len(o.dependencies) > 0 {
		s.constrained |= jsontape.ObjectType
	}
	s.hasApplicators = len(s.unions)+len(s.conditions)+len(s.unevaluated) > 0
	if s.hasApplicators {
		return
	}
	s.unconstrained = s.types &^ s.constrained
	if len(s.enums)+len(s.delegated) == 0 && !s.unresolved && s.object.count == unlimited {
		s.fastPathTypes = s.types & s.constrained & (jsontape.StringType | jsontape.NumberTypes | jsontape.ObjectType)
	}
}

// hasAlternative reports whether predicate is true for s or for any schema that its unions or conditions may apply.
func (s *compiledSchema) hasAlternative(predicate func(*compiledSchema) bool) bool {
	queue, seen := []*compiledSchema{s}, map[*compiledSchema]bool{nil: true}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if seen[next] {
			continue
		}
		if seen[next] = true; predicate(next.ensureBuilt()) {
			return true
		}
		for _, u := range next.unions {
			queue = append(queue, u.branches...)
		}
		for _, c := range next.conditions {
			queue = append(queue, c.then, c.otherwise)
		}
	}
	return false
}

// admitsTypes reports whether s, including its unions, can accept a value of one of the types.
func (s *compiledSchema) admitsTypes(kinds jsontape.TypeSet) bool {
	return !s.allBranchesMatch(func(s *compiledSchema) bool { return s.targetTypes&kinds == 0 })
}

// allBranchesMatch reports whether predicate is true for s or, recursively, for every branch of one of its unions.
func (s *compiledSchema) allBranchesMatch(predicate func(*compiledSchema) bool) bool {
	return !s.hasUnmatchedBranch(predicate, map[*compiledSchema]bool{})
}

// hasUnmatchedBranch is the negation of allBranchesMatch. cache stores the result for each visited schema.
func (s *compiledSchema) hasUnmatchedBranch(predicate func(*compiledSchema) bool, cache map[*compiledSchema]bool) bool {
	var isUnmatched func(*compiledSchema) bool
	isUnmatched = func(s *compiledSchema) bool {
		if predicate(s.ensureBuilt()) {
			return false
		}
		if _, seen := cache[s]; !seen {
			cache[s] = true // terminates cycles
			cache[s] = !slices.ContainsFunc(s.unions, func(u *unionRule) bool { return !slices.ContainsFunc(u.branches, isUnmatched) })
		}
		return cache[s]
	}
	return isUnmatched(s)
}
