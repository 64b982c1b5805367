package credential

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// FormatAuthorizationHint explains how to resolve a 401 response to a request that was sent with g.
func (p *AuthorizationPlan) FormatAuthorizationHint(g Grant) string {
	if len(p.alternatives) == 0 {
		return "No credential was sent, because the spec marks this operation as public. If it is not, correct the spec with --overlay or send one with --header."
	}
	if g.IsEmpty() && p.selected != nil { // AcquireGrant omitted the forwarded headers
		return "The backend did not accept the credential from --forward-header."
	}
	if !g.IsEmpty() {
		var sources []string
		for _, entry := range g.selected {
			sources = append(sources, entry.scheme.describeSource())
		}
		return "The backend did not accept the credential from " + strings.Join(slices.Compact(sources), " and ") + "." + formatPrefixHint(g.selected)
	}
	var options []string
	for _, alternative := range p.alternatives {
		var steps []string
		for _, entry := range filterSlice(alternative, func(entry scopedScheme) bool { return !entry.scheme.isConfigured() }) {
			steps = append(steps, p.set.formatSetupHint(entry.scheme))
		}
		options = append(options, strings.Join(steps, " and "))
	}
	return "No credential is configured for this operation. In the gateway's environment, " + strings.Join(slices.Compact(options), "; or ") + "." +
		formatPrefixHint(slices.Concat(p.alternatives...))
}

// getPrefixPattern matches from the first sentence that may describe the format of an Authorization value.
var getPrefixPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)[^.\n]*\b(?:prefix|prepend|preced|bearer|format|authorization:).*`)
})

// formatPrefixHint quotes the description of an API key in the Authorization header. OpenAPI has no field for the prefix, such as
// "Token ", that most of them need.
func formatPrefixHint(schemes securityRequirement) string {
	for _, entry := range schemes {
		s := entry.scheme
		if s.Type != "apiKey" || s.parameter.In != InHeader || s.parameter.Name != authorizationHeader {
			continue
		}
		hint := " The key is the whole Authorization header, so it must include any prefix that the API requires."
		if words := strings.Fields(cmp.Or(getPrefixPattern().FindString(s.Description), s.Description)); len(words) > 0 {
			hint += fmt.Sprintf(" The spec says: %.400s", strings.Join(words, " "))
		}
		return hint
	}
	return ""
}

func (s *configuredScheme) describeSource() string {
	switch {
	case s.sourceVariable != "":
		return s.sourceVariable
	case s.isCertificate():
		return "--client-cert"
	case s.isSupplied:
		return "--header or --forward-header"
	}
	return "`gateway login`"
}

func (set *SchemeSet) formatSetupHint(s *configuredScheme) string {
	if s.isCertificate() {
		return "use " + s.describeCredential()
	}
	variable, defaultVariable := set.getVariableName(s), set.manager.env.getTokenVariable()
	step := "set " + variable + " to " + s.describeCredential()
	candidates := set.listDefaultTokenSchemes()
	if variable != defaultVariable && slices.Contains(candidates, s) && (s.isBearer() || len(candidates) == 1) {
		step += " (or set " + defaultVariable
		if s.acceptsCredentialPair(flowPassword) || s.acceptsCredentialPair(flowClientCredentials) {
			step += ", which takes only the token"
		}
		step += ")"
	}
	if s.oauth != nil {
		step += ", or run `gateway login` with the same --spec and --base-url"
	}
	return step
}
