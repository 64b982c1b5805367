package credential

import "slices"

// NewUserGrant returns the grant of a caller who signed in through the OAuth proxy, and whose token for the API is
// apiToken. Its only shared credentials are API keys that a requirement lists together with the provider's scheme:
// those identify the application, and do not replace the user.
func (p *AuthorizationPlan) NewUserGrant(apiToken string) (Grant, error) {
	o, err := p.set.getProviderClient()
	if err != nil {
		return Grant{}, err
	}
	parameter := o.scheme.parameter
	parameter.Value = apiToken
	if parameter.In == InHeader && parameter.Name == authorizationHeader {
		parameter.Value = "Bearer " + apiToken
	}
	g := Grant{Parameters: []Parameter{parameter}, Secrets: newSecrets(apiToken), selected: securityRequirement{{scheme: o.scheme}}}
	for _, entry := range p.findUserRequirement(o.scheme) {
		if key := entry.scheme; key.Type == "apiKey" && key.parameter.Name != parameter.Name {
			if g.selected = append(g.selected, entry); key.parameter.Value != "" {
				g.Parameters = append(g.Parameters, key.parameter)
			}
		}
	}
	return g, nil
}

// findUserRequirement returns the first requirement that contains providerScheme and is otherwise configured, or nil.
func (p *AuthorizationPlan) findUserRequirement(providerScheme *configuredScheme) securityRequirement {
	for _, alternative := range p.alternatives {
		others := filterSlice(alternative, func(entry scopedScheme) bool { return entry.scheme != providerScheme })
		if len(others) < len(alternative) && !slices.ContainsFunc(others, func(entry scopedScheme) bool { return !entry.scheme.isConfigured() }) {
			return others
		}
	}
	return nil
}

// MaskValues returns a copy of g whose credential values are replaced by [Mask].
func (g Grant) MaskValues() Grant {
	g.Parameters = slices.Clone(g.Parameters)
	for i := range g.Parameters {
		g.Parameters[i].Value = Mask
	}
	return g
}

// UsesAPIKeyHeader reports whether g relies on --header for an API key with the canonical name.
func (g Grant) UsesAPIKeyHeader(name string) bool {
	return slices.ContainsFunc(g.selected, func(entry scopedScheme) bool {
		return entry.scheme.parameter.In == InHeader && entry.scheme.parameter.Name == name
	}) && !slices.ContainsFunc(g.Parameters, func(parameter Parameter) bool { return parameter.Name == name })
}
