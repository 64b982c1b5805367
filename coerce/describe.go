package coerce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

const (
	maxDescribeDepth = 3 // levels of items and branches in a description
	maxBranchesShown = 12
	maxListBytes     = 1500
	maxExpectedBytes = 1800
)

// describeSchema returns an English description of the values that s accepts.
func describeSchema(s *compiledSchema) string {
	return jsontape.TruncateLine(describeToDepth(s, maxDescribeDepth), maxExpectedBytes)
}

func describeToDepth(s *compiledSchema, depth int) string {
	var parts []string
	switch s.ensureBuilt(); {
	case s.types == 0 || len(s.enums) > 0 && len(s.enums[0].previews) == 0:
		return "no value"
	case len(s.enums) > 0 && len(s.enums[0].previews) == 1:
		parts = append(parts, s.enums[0].previews[0])
	case len(s.enums) > 0:
		parts = append(parts, "one of "+joinWithinLimit(s.enums[0].previews))
	case s.types == jsontape.AllTypes && len(s.unions) > 0 && depth > 0:
		parts = append(parts, describeUnion(s.unions[0], depth))
	case s.types == jsontape.AllTypes && s.constrained == 0:
		return "any value"
	default:
		parts = describeTypes(s, depth)
	}
	if s.nullSchema != nil && s.nullSchema.types&jsontape.NullType != 0 && s.types&jsontape.NullType == 0 {
		parts = append(parts, "null")
	}
	return strings.Join(parts, " or ")
}

func describeUnion(u *unionRule, depth int) string {
	var parts []string
	for _, branch := range u.branches[:min(len(u.branches), maxBranchesShown)] {
		if part := describeToDepth(branch, depth-1); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if more := len(u.branches) - maxBranchesShown; more > 0 {
		parts = append(parts, formatCount(more, "other alternative"))
	}
	return jsontape.TruncateLine(strings.Join(parts, " or "), maxExpectedBytes)
}

func describeTypes(s *compiledSchema, depth int) (parts []string) {
	shown := s.types
	if shown == jsontape.AllTypes {
		shown = s.constrained
	}
	add := func(kind jsontape.TypeSet, noun string, details []string) {
		if shown&kind == 0 {
			return
		}
		for _, rule := range s.delegated {
			if rule.types&kind != 0 {
				details = append(details, rule.expected)
			}
		}
		if len(details) > 0 {
			noun += " (" + strings.Join(details, ", ") + ")"
		}
		parts = append(parts, noun)
	}
	if shown&jsontape.FractionType != 0 {
		add(jsontape.NumberTypes, "a number", describeBounds(s.bounds))
	} else {
		add(jsontape.IntegerType, "an integer", describeBounds(s.bounds))
	}
	add(jsontape.BooleanType, "a boolean", nil)
	add(jsontape.StringType, describeStringType(&s.string), describeString(&s.string))
	add(jsontape.ArrayType, "an array", describeArray(&s.array, depth))
	add(jsontape.ObjectType, "an object", describeObject(&s.object))
	add(jsontape.NullType, "null", nil)
	return parts
}

func describeBounds(bounds []numericBound) (details []string) {
	for _, b := range bounds {
		relation, exclusiveRelation := "at most ", "less than "
		if b.direction > 0 {
			relation, exclusiveRelation = "at least ", "greater than "
		}
		if b.exclusive {
			relation = exclusiveRelation
		}
		details = append(details, relation+b.text)
	}
	return details
}

func (l countRange) describeRange(noun string) (details []string) {
	if l.min == l.max {
		return []string{"exactly " + formatCount(l.min, noun)}
	}
	if l.min > 0 {
		details = append(details, "at least "+formatCount(l.min, noun))
	}
	if l.max < unlimited.max {
		details = append(details, "at most "+formatCount(l.max, noun))
	}
	return details
}

func describeStringType(r *stringRules) string {
	switch {
	case len(r.patterns) > 0:
	case r.format == formatDate:
		return `a date string such as "2027-01-31"`
	case r.format == formatDateTime:
		return `a date-time string such as "2027-01-31T09:30:00Z"`
	}
	return "a string"
}

func describeString(r *stringRules) []string {
	details := r.length.describeRange("character")
	for _, pattern := range r.patterns {
		details = append(details, "matching "+pattern.String())
	}
	return details
}

func describeArray(a *arrayRules, depth int) []string {
	details := a.count.describeRange("item")
	if depth == 0 {
		return details
	}
	for i, item := range a.prefix[:min(len(a.prefix), maxBranchesShown)] {
		details = append(details, fmt.Sprintf("[%d] %s", i, describeToDepth(item, depth-1)))
	}
	if len(a.prefix) == 0 && len(a.rest.nodes) > 0 {
		details = append(details, "each item "+describeToDepth(a.rest, depth-1))
	}
	for _, c := range a.contains {
		details = append(details, fmt.Sprintf("with %s being %s", strings.Join(c.count.describeRange("item"), " and "), describeToDepth(c.schema, depth-1)))
	}
	return details
}

// describeObject lists the required properties, or all if none is required. It includes the value of a constant
// property, which distinguishes union branches.
func describeObject(o *objectRules) []string {
	var names []string
	for _, p := range o.properties {
		switch s := p.schema.ensureBuilt(); {
		case s.isConstant():
			names = append(names, p.name+": "+s.enums[0].previews[0])
		case p.required || o.requiredCount == 0 && !s.forbidden:
			names = append(names, p.name)
		}
	}
	details := o.count.describeRange("property")
	if len(names) == 0 {
		return details
	}
	if o.requiredCount == 0 {
		return append(details, "may have "+joinWithinLimit(names))
	}
	return append(details, "with "+joinWithinLimit(names))
}

// listPropertyNames returns the properties that s or its alternatives declare and allow.
func (s *compiledSchema) listPropertyNames() (names []string) {
	seen := map[string]bool{}
	s.hasAlternative(func(s *compiledSchema) bool {
		for _, p := range s.object.properties {
			if p.declared && !seen[p.name] && !p.schema.ensureBuilt().forbidden {
				names, seen[p.name] = append(names, p.name), true
			}
		}
		return false
	})
	return names
}

// joinWithinLimit joins entries up to maxListBytes and appends the count of the rest.
func joinWithinLimit(entries []string) string {
	var b strings.Builder
	for i, entry := range entries {
		if b.Len() > maxListBytes {
			fmt.Fprintf(&b, " and %d more", len(entries)-i)
			break
		}
		if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(jsontape.TruncateLine(entry, jsontape.MaxPreviewBytes+len("...")))
	}
	return b.String()
}
