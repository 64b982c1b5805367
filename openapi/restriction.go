package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A Restriction narrows an API for some of its callers.
type Restriction struct {
	// IsFilteredOut reports operations in addition to those of [Options.IsFilteredOut]. It must not be nil.
	IsFilteredOut func(*Operation) bool
	// Set adds to [Options.Set], and takes precedence. A name that no operation has is not an error; see [API.HasFixedArgument].
	Set map[string]string
	// SetPerCall names fixed arguments whose values come from [Operation.WithFixedValues].
	SetPerCall []string
}

// WithRestriction returns a separate API with the tool names of a, in which r applies. It fails as [New] does.
func (a *API) WithRestriction(r Restriction) (*API, error) {
	opts := a.options
	opts.restriction, opts.Set = r, map[string]string{}
	maps.Copy(opts.Set, a.options.Set)
	maps.Copy(opts.Set, r.Set)
	for _, name := range r.SetPerCall {
		opts.Set[name] = ""
	}
	opts.IsFilteredOut = func(o *Operation) bool { return a.isFilteredOut(o) || r.IsFilteredOut(o) }
	restricted := &API{
		Title: a.Title, Version: a.Version, Instructions: a.Instructions, Schemes: a.Schemes,
		doc: a.doc, specURL: a.specURL, idleGenerators: a.idleGenerators,
		formerRoutes: a.formerRoutes, hasParameterExtension: a.hasParameterExtension,
	}
	restricted.setOptions(opts)
	restricted.Operations, restricted.hidden = restricted.copyOperations(a.Operations), restricted.copyOperations(a.hidden)
	if err := cmp.Or(restricted.checkFixedArguments(), restricted.checkHiddenParameters()); err != nil {
		return nil, err
	}
	return restricted, nil
}

// copyOperations returns copies of another API's operations that belong to a.
func (a *API) copyOperations(operations []*Operation) []*Operation {
	copies := make([]*Operation, len(operations))
	for i, o := range operations {
		copies[i] = o.copyOperation()
		copies[i].api, copies[i].sharedNames = a, o.sharedNames
	}
	return copies
}

// HasFixedArgument reports whether name is fixed, and is an argument of some operation.
func (a *API) HasFixedArgument(name string) bool {
	_, isUsed := a.hasValidFixedType[name]
	return isUsed
}

func (r Restriction) setsName(name string) bool {
	_, isSet := r.Set[name]
	return isSet || slices.Contains(r.SetPerCall, name)
}

// WithFixedValues returns a copy of o that sends values for the names in [Restriction.SetPerCall]. It fails if a value does not
// match its argument's type, or is null or an empty container, which would remove the argument from the request.
func (o *Operation) WithFixedValues(values map[string]string) (*Operation, error) {
	fixed := o.copyOperation()
	fixed.fixedValues = map[string]string{}
	maps.Copy(fixed.fixedValues, o.api.options.Set)
	maps.Copy(fixed.fixedValues, values)
	g := o.api.acquireGenerator()
	defer o.api.releaseGenerator(g)
	var err error
	o.api.visitFixedValues(fixed.buildLayout(g.Set), func(name string, declared *schema.Conjunction, value []byte) {
		isEmpty := slices.Contains([]string{"null", "[]", "{}", "[null]"}, string(value))
		if _, isPerCall := values[name]; isPerCall && (isEmpty || !matchesType(g.Set, declared, value)) {
			err = fmt.Errorf("the fixed value of %s does not match the argument's type", name)
		}
	})
	return fixed, err
}
