package credential

import (
	"slices"
)

// Status describes the configuration state of one security scheme. It contains no secret.
type Status struct {
	// Scheme is the name in the spec; it is empty for the bearer token of a spec that declares none.
	Scheme string
	// Variable is the environment variable that supplies, or would supply, the credential. It is empty for mutual TLS.
	Variable string
	// Description describes the expected value of Variable.
	Description string
	// Set reports that an environment variable, a flag or a stored login satisfies the scheme.
	Set bool
	// Needed reports that some operation requires credentials, and that this scheme is part of the security requirement in
	// use for it, or else of the one with the fewest missing credentials.
	Needed bool
}

// ListCredentials describes every scheme, in spec order. It does not open the keyring.
func (set *SchemeSet) ListCredentials() []Status {
	isSatisfied := map[*configuredScheme]bool{}
	for _, s := range set.schemes {
		isSatisfied[s] = s.isConfigured() || s.isLoggedIn()
	}
	needed := map[*configuredScheme]bool{}
	for _, op := range set.api.Operations {
		if plan := set.NewPlan(op); !plan.isOptional {
			for _, entry := range plan.findClosestRequirement(isSatisfied) {
				needed[entry.scheme] = true
			}
		}
	}
	var statuses []Status
	for _, s := range set.schemes {
		status := Status{Variable: set.getVariableName(s), Description: s.describeCredential(), Set: isSatisfied[s], Needed: needed[s]}
		if slices.Contains(set.api.Schemes, s.Scheme) {
			status.Scheme = s.Name
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// findClosestRequirement returns the first requirement with the fewest missing credentials. Ties prefer a missing
// bearer token, because the default token can supply it.
func (p *AuthorizationPlan) findClosestRequirement(isSatisfied map[*configuredScheme]bool) securityRequirement {
	countMissing := func(a securityRequirement) []int {
		missing := filterSlice(a, func(entry scopedScheme) bool { return !isSatisfied[entry.scheme] })
		return []int{len(missing), len(filterSlice(missing, func(entry scopedScheme) bool { return !entry.scheme.isBearer() }))}
	}
	return slices.MinFunc(p.alternatives, func(a, b securityRequirement) int { return slices.Compare(countMissing(a), countMissing(b)) })
}

func (set *SchemeSet) getVariableName(s *configuredScheme) string {
	switch {
	case s.isCertificate():
		return ""
	case s.sourceVariable != "":
		return s.sourceVariable
	case !slices.Contains(set.api.Schemes, s.Scheme):
		return set.manager.env.getTokenVariable()
	}
	return s.variable
}
