package openapi

import (
	"fmt"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/serialize"
)

// checkFixedArguments rejects an entry of [Options.Set] that is unused, could be bypassed, or has the wrong type. The errors
// omit the values, which may be secret.
func (a *API) checkFixedArguments() error {
	if len(a.options.Set) == 0 {
		return nil
	}
	g := a.acquireGenerator()
	defer a.releaseGenerator(g)
	// One name can have different types in different operations, and only one of them has to match.
	hasValidType := map[string]bool{}
	recordUse := func(name string, declared *schema.Conjunction, value []byte) {
		hasValidType[name] = hasValidType[name] || matchesType(g.Set, declared, value)
	}
	isUnconfirmed := func(name string) bool {
		isValid, isUsed := hasValidType[name]
		return !isUsed || !isValid && !slices.Contains(a.options.restriction.SetPerCall, name)
	}
	names := a.config.ListFixedNames()
	for _, o := range a.Operations {
		isFilteredOut := a.isFilteredOut(o)
		if isFilteredOut && !slices.ContainsFunc(names, isUnconfirmed) {
			continue // its layout, which is costly, cannot change the result
		}
		l := o.buildLayout(g.Set)
		if name := a.findUnenforceableArgument(g.Set, l); name != "" && !isFilteredOut {
			return fmt.Errorf("--set %s: cannot be enforced in %s (%s %s), where it is a property of a text body, of an exploded "+
				"query object, or of only some closed union branches; exclude that operation", name, o.Name, o.Method, o.Path)
		}
		a.visitFixedValues(l, recordUse)
	}
	a.hasValidFixedType = hasValidType
	for _, name := range names {
		switch _, isUsed := hasValidType[name]; {
		case !isUsed && !a.options.restriction.setsName(name):
			return fmt.Errorf("--set %s: no operation has an argument of that name", name)
		case isUsed && isUnconfirmed(name):
			return fmt.Errorf("--set %s: the value does not match the argument's type", name)
		}
	}
	return nil
}

// visitFixedValues calls visit with the name, schema and JSON value of each fixed argument and body property of l.
func (a *API) visitFixedValues(l *binding.Layout, visit func(name string, declared *schema.Conjunction, value []byte)) {
	for _, fixed := range l.FixedBodyProperties {
		visit(fixed.Name, fixed.Schema, fixed.Value)
	}
	for _, b := range l.Bindings {
		if b.FixedValue != nil {
			visit(a.config.FindFixedName(&b), b.Schema, b.FixedValue)
		}
	}
}

func matchesType(set *schema.Set, declared *schema.Conjunction, value []byte) bool {
	return set.ResolveSchema(declared).Types.ContainsAll(schema.GetJSONType(value))
}

// findUnenforceableArgument returns a fixed name that l declares as a property but cannot send, or "".
func (a *API) findUnenforceableArgument(set *schema.Set, l *binding.Layout) string {
	for i := range l.Bindings {
		b := &l.Bindings[i]
		if b.FixedValue != nil || !serialize.IsExplodedQueryParameter(b) {
			continue
		}
		for _, name := range a.config.ListFixedNames() {
			if set.CollectDeclaredProperties(set.ResolveSchema(b.Schema)).FindProperty(name) != nil && !l.IsProtected(binding.InQuery, name) {
				return name
			}
		}
	}
	return a.config.FindUnenforceableProperty(set, l.Body)
}
