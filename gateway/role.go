package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/builtin"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/role"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Role limits what a group of callers can list, search, describe and call. It never adds to what the APIs serve.
type Role struct {
	Name string
	// Exactly one of Claim, Scope and Token selects the callers. Claim has the form name=value, and also matches an item of
	// an array. Token is a static bearer token, which [NewService] accepts in addition to its own.
	Claim, Scope, Token string
	// Include, Exclude and ReadOnly are as in [API], over the operations of all APIs together.
	Include, Exclude []string
	ReadOnly         bool
	// Set adds to [API.Set]. SetFromClaims does too, with the name of the caller's claim that holds each value.
	Set, SetFromClaims map[string]string
}

func (o *Options) listRoles() (roles role.List) {
	for _, r := range o.Roles {
		roles = append(roles, role.Role(r))
	}
	return roles
}

func (o *Options) validateRoles() error {
	roles := o.listRoles()
	if o.Role != "" && roles.FindByName(o.Role) == nil {
		return fmt.Errorf("--role: the config has no role named %q", o.Role)
	}
	return roles.Validate()
}

// listFixedArguments returns the values of api.Set and of each role's Set, for masking. The keys end in the argument names.
func (o *Options) listFixedArguments(api API) map[string]string {
	values := map[string]string{}
	maps.Copy(values, api.Set)
	for i, r := range o.Roles {
		for name, value := range r.Set {
			values[strconv.Itoa(i)+"."+name] = value
		}
	}
	return values
}

// getRoles gives [NewService] the roles to assign.
func (g *Gateway) getRoles() role.List { return g.opts.listRoles() }

// getRoleName returns the role of an authenticated caller, or [Options.Role] where there is none.
func (g *Gateway) getRoleName(ctx context.Context) string {
	if identity := caller.FromContext(ctx); identity != nil {
		return identity.Role
	}
	return g.opts.Role
}

// selectRoleSnapshot returns the part of snapshot that the caller may use. Every route to an operation starts from its result.
func (g *Gateway) selectRoleSnapshot(ctx context.Context, snapshot *toolSnapshot) *toolSnapshot {
	if len(g.opts.Roles) == 0 {
		return snapshot
	}
	if selected := snapshot.roleSnapshots[g.getRoleName(ctx)]; selected != nil {
		return selected
	}
	return &toolSnapshot{catalog: catalog.NewEmpty(), isSearchMode: func() bool { return false }, getBuiltins: func() []*builtin.Tool { return nil }}
}

// newRoleSnapshot copies the operations, so that their schemas and path checks reflect the role.
func (g *Gateway) newRoleSnapshot(base *toolSnapshot, r Role) (*toolSnapshot, error) {
	selection := catalog.NewSelection(r.Include, r.Exclude, nil, r.ReadOnly)
	restriction := openapi.Restriction{
		IsFilteredOut: func(o *openapi.Operation) bool { return !selection.IncludesOperation(o) },
		Set:           r.Set, SetPerCall: slices.Sorted(maps.Keys(r.SetFromClaims)),
	}
	config := g.operationConfig
	config.ClaimArguments = tool.NewClaimArguments(r.SetFromClaims)
	unusedNames := slices.Concat(slices.Sorted(maps.Keys(r.Set)), restriction.SetPerCall)
	specs := slices.Clone(base.specs)
	for i := range specs {
		spec := &specs[i]
		if spec.LoadError != nil {
			continue
		}
		if err := spec.applyRestriction(restriction, base.catalog, &config); err != nil {
			return nil, spec.source.addAPIName(err)
		}
		unusedNames = slices.DeleteFunc(unusedNames, spec.API.HasFixedArgument)
	}
	if len(unusedNames) > 0 {
		if base.catalog.LoadError == nil {
			return nil, fmt.Errorf("set %s: no operation has an argument of that name", unusedNames[0])
		}
		for i := range specs {
			specs[i].Tools = nil // the name may be for the missing spec, or misspelled for a loaded one
		}
	}
	return g.buildSnapshot(specs, selection)
}

// applyRestriction replaces the API of s, and its tools with the restricted form of those in served.
func (s *specSnapshot) applyRestriction(restriction openapi.Restriction, served *catalog.Catalog, config *tool.OperationConfig) (err error) {
	original := s.API
	if s.API, err = original.WithRestriction(restriction); err != nil {
		return err
	}
	s.Tools = nil
	for i, operation := range s.API.Operations {
		if t := served.GetTool(operation.Name); t != nil && t.Operation == original.Operations[i] {
			s.Tools = append(s.Tools, tool.NewOperation(operation, s.binding, config))
		}
	}
	return nil
}
