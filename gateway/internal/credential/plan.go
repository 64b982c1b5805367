package credential

import (
	"context"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// An AuthorizationPlan contains the security requirements of one operation. It is safe for concurrent use.
type AuthorizationPlan struct {
	set          *SchemeSet
	alternatives []securityRequirement // satisfying any one is sufficient
	isOptional   bool                  // anonymous requests are allowed
	isCumulative bool                  // all satisfied alternatives that do not collide are sent, not only the first
	selected     securityRequirement   // what the configuration satisfies, or nil
	acceptsLogin bool                  // a stored login would add a scheme to selected
	staticGrant  *Grant                // the grant for every call, if selected needs no token request
}

// A securityRequirement is a set of schemes that must all be satisfied.
type securityRequirement []scopedScheme

type scopedScheme struct {
	scheme *configuredScheme
	scopes string // sorted and space-separated
}

// A Grant contains the credentials for one request.
type Grant struct {
	// Parameters are set on the request. They are shared and must not be modified.
	Parameters []Parameter
	// Secrets are specific to the caller, so [Manager.GetSecrets] does not return them.
	Secrets Secrets

	selected securityRequirement
	tokens   []*accessToken
}

// NewPlan resolves op's security requirements against the set.
func (set *SchemeSet) NewPlan(op *openapi.Operation) *AuthorizationPlan {
	p := &AuthorizationPlan{set: set, isOptional: len(op.Security) == 0, isCumulative: op.MayRequireAllSchemes()}
	for _, requirement := range op.Security {
		if len(requirement) == 0 {
			p.isOptional = true
			continue
		}
		var alternative securityRequirement
		for _, entry := range requirement {
			alternative = append(alternative, scopedScheme{set.getScheme(entry.Scheme.Name), strings.Join(slices.Sorted(slices.Values(entry.Scopes)), " ")})
		}
		p.alternatives = append(p.alternatives, alternative)
	}
	p.selected = p.addSatisfied(nil, (*configuredScheme).isConfigured)
	p.acceptsLogin = len(p.addSatisfied(p.selected, func(s *configuredScheme) bool { return s.oauth != nil })) > len(p.selected)
	if len(op.Security) == 0 && !op.Public {
		p.selectAllConfigured()
	}
	if p.selected != nil && !p.acceptsLogin && !slices.ContainsFunc(p.selected, func(entry scopedScheme) bool { return entry.scheme.fetchesToken() }) {
		p.staticGrant = &Grant{selected: p.selected}
		for _, entry := range filterSlice(p.selected, func(entry scopedScheme) bool { return entry.scheme.parameter.Value != "" }) {
			p.staticGrant.Parameters = append(p.staticGrant.Parameters, entry.scheme.parameter)
		}
	}
	return p
}

// selectAllConfigured selects every configured credential for an operation without a security field, which authors
// often omit by accident. A scheme that fetches tokens is included only if no operation requires it: otherwise a health
// check would depend on the authorization server.
func (p *AuthorizationPlan) selectAllConfigured() {
	for _, s := range p.set.schemes {
		if s.isCertificate() || s.fetchesToken() && p.set.isRequired[s.Name] {
			continue
		}
		p.alternatives = append(p.alternatives, securityRequirement{{scheme: s}})
		if s.isConfigured() && !p.selected.collidesWith(s) {
			p.selected = append(p.selected, scopedScheme{scheme: s})
		}
	}
}

// collidesWith reports whether a scheme of r sets the same parameter as s.
func (r securityRequirement) collidesWith(s *configuredScheme) bool {
	return slices.ContainsFunc(r, func(entry scopedScheme) bool {
		return entry.scheme.parameter.In == s.parameter.In && entry.scheme.parameter.Name == s.parameter.Name
	})
}

// addSatisfied returns selected, or else the first satisfied alternative. A cumulative plan adds the other satisfied ones.
func (p *AuthorizationPlan) addSatisfied(selected securityRequirement, isSatisfied func(*configuredScheme) bool) securityRequirement {
	isUnusable := func(entry scopedScheme) bool {
		return selected.collidesWith(entry.scheme) || !isSatisfied(entry.scheme)
	}
	for _, alternative := range p.alternatives {
		if (selected == nil || p.isCumulative) && !slices.ContainsFunc(alternative, isUnusable) {
			selected = slices.Concat(selected, alternative)
		}
	}
	return selected
}

// selectRequirement prefers configured credentials to a stored login, which can be created or deleted at run time.
func (p *AuthorizationPlan) selectRequirement() securityRequirement {
	if p.selected != nil && !p.acceptsLogin {
		return p.selected
	}
	return p.addSatisfied(p.selected, func(s *configuredScheme) bool { return s.isConfigured() || s.isLoggedIn() })
}

func (s *configuredScheme) fetchesToken() bool {
	return s.oauth != nil && (s.sourceVariable != "" || !s.isSupplied)
}

func (s *configuredScheme) exchangesToken() bool {
	return s.oauth != nil && s.oauth.flow == flowTokenExchange
}

// IsCredentialHeader reports whether a security scheme of the spec, or the canonical name itself, marks a header as a credential.
func (p *AuthorizationPlan) IsCredentialHeader(name string) bool {
	return IsSensitiveName(name) && !strings.Contains(name, "Idempotency") ||
		slices.ContainsFunc(p.set.schemes, func(s *configuredScheme) bool { return s.parameter.In == InHeader && s.parameter.Name == name })
}

// AcquireGrant returns the credentials for one call, fetching tokens if necessary. If no requirement is satisfied the
// grant is empty and the request is still sent, because the spec may be wrong.
//
// isWithheld, if not nil, selects the shared credentials to omit. An exchanged token belongs to the caller and is kept.
func (p *AuthorizationPlan) AcquireGrant(ctx context.Context, isWithheld func(Parameter) bool) (Grant, error) {
	if p.staticGrant != nil && isWithheld == nil {
		return *p.staticGrant, nil
	}
	g := Grant{selected: p.selectRequirement()}
	if isWithheld != nil {
		g.selected = filterSlice(g.selected, func(entry scopedScheme) bool {
			return entry.scheme.exchangesToken() || !isWithheld(entry.scheme.parameter)
		})
	}
	for _, entry := range g.selected {
		parameter := entry.scheme.parameter
		if entry.scheme.fetchesToken() {
			t, err := entry.scheme.oauth.getToken(ctx, entry.scopes)
			if err != nil {
				return Grant{}, err
			}
			parameter.Value, g.tokens, g.Secrets = t.header, append(g.tokens, t), g.Secrets.MergeWith(t.callerSecrets)
		}
		if parameter.Value != "" {
			g.Parameters = append(g.Parameters, parameter)
		}
	}
	return g, nil
}

// PreviewGrant returns a grant whose credential values are replaced by [Mask].
func (p *AuthorizationPlan) PreviewGrant() Grant {
	g := Grant{selected: p.selectRequirement()}
	for _, entry := range g.selected {
		parameter := entry.scheme.parameter
		switch {
		case entry.scheme.fetchesToken():
			parameter.Value = "Bearer " + Mask
		case parameter.Value == "":
			continue
		case entry.scheme.Type == "apiKey":
			parameter.Value = Mask
		default:
			authScheme, _, _ := strings.Cut(parameter.Value, " ")
			parameter.Value = authScheme + " " + Mask
		}
		g.Parameters = append(g.Parameters, parameter)
	}
	return g
}

// IsEmpty reports whether no security requirement was satisfied.
func (g Grant) IsEmpty() bool { return len(g.selected) == 0 }

// InvalidateTokens marks the tokens of g as rejected by the backend, and reports whether there is any to renew.
func (g Grant) InvalidateTokens() bool {
	for _, t := range g.tokens {
		t.isRejected.Store(true)
	}
	return len(g.tokens) > 0
}
