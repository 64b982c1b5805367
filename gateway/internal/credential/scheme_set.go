package credential

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// defaultSchemeName names the bearer token of a spec that declares no scheme.
const defaultSchemeName = "bearer"

// A SchemeSet contains the credentials for the security schemes of one loaded spec. It is immutable.
type SchemeSet struct {
	manager    *Manager
	api        *openapi.API
	servers    []*url.URL
	schemes    []*configuredScheme
	isRequired map[string]bool // by scheme name: some operation requires the scheme

	getProviderClient func() (*oauthClient, error) // memoizes selectProviderClient
}

// BindSchemes reads the environment variables for api's schemes and does no I/O. servers are the base URLs of its
// operations, the primary one first; the first successful call makes their origins trusted.
func (m *Manager) BindSchemes(api *openapi.API, servers []*url.URL) (*SchemeSet, error) {
	set := &SchemeSet{manager: m, api: api, servers: servers, isRequired: map[string]bool{}}
	set.getProviderClient = sync.OnceValues(set.selectProviderClient)
	for _, op := range api.Operations {
		for _, requirement := range op.Security {
			for _, use := range requirement {
				set.isRequired[use.Scheme.Name] = true
			}
		}
	}
	for _, declared := range api.Schemes {
		set.schemes = append(set.schemes, m.newScheme(declared))
	}
	if !slices.ContainsFunc(set.schemes, func(s *configuredScheme) bool { return !s.isCertificate() }) {
		set.schemes = append(set.schemes, m.newScheme(&openapi.Scheme{Name: defaultSchemeName, Type: "http", HTTPScheme: "bearer"}))
	}
	for _, s := range set.schemes {
		if err := m.configureScheme(s, servers); err != nil {
			return nil, err
		}
	}
	if err := set.applyDefaultToken(); err != nil {
		return nil, err
	}
	m.origins.CompareAndSwap(nil, newTrustedOrigins(api, servers))
	return set, nil
}

// configureScheme applies the scheme-specific environment variables.
func (m *Manager) configureScheme(s *configuredScheme, servers []*url.URL) error {
	if s.isCertificate() {
		return nil
	}
	if s.isBearer() {
		if err := m.configureOAuth(s, servers); err != nil || s.sourceVariable != "" {
			return err
		}
	}
	return m.loadCredential(s, s.variable)
}

func (m *Manager) loadCredential(s *configuredScheme, variable string) error {
	text := m.env.getValue(variable)
	if strings.TrimSpace(text) == "" {
		return nil
	}
	secrets, err := s.setCredential(variable, text)
	m.addSecrets(secrets)
	return err
}

// applyDefaultToken assigns the default token (GATEWAY_TOKEN) to the eligible schemes that have no credential.
func (set *SchemeSet) applyDefaultToken() error {
	m, variable := set.manager, set.manager.env.getTokenVariable()
	if strings.TrimSpace(m.env.getValue(variable)) == "" {
		return nil
	}
	unconfigured := filterSlice(set.listDefaultTokenSchemes(), func(s *configuredScheme) bool { return s.sourceVariable == "" })
	if len(unconfigured) > 1 && !unconfigured[0].isBearer() {
		var variables []string
		for _, s := range unconfigured {
			variables = append(variables, s.variable)
		}
		return fmt.Errorf("%s is ambiguous between %d security schemes; set one or more of %s instead",
			variable, len(unconfigured), strings.Join(variables, ", "))
	}
	for _, s := range unconfigured {
		if err := m.loadCredential(s, variable); err != nil {
			return err
		}
	}
	return nil
}

// listDefaultTokenSchemes returns the bearer and OAuth schemes, or else all schemes except mutualTLS. Schemes that no
// operation requires are excluded, unless that excludes all of them.
func (set *SchemeSet) listDefaultTokenSchemes() []*configuredScheme {
	candidates := filterSlice(set.schemes, func(s *configuredScheme) bool { return !s.isCertificate() })
	if used := filterSlice(candidates, func(s *configuredScheme) bool { return set.isRequired[s.Name] }); len(used) > 0 {
		candidates = used
	}
	if bearers := filterSlice(candidates, (*configuredScheme).isBearer); len(bearers) > 0 {
		return bearers
	}
	return candidates
}

func (set *SchemeSet) getScheme(name string) *configuredScheme {
	return set.schemes[slices.IndexFunc(set.schemes, func(s *configuredScheme) bool { return s.Name == name })]
}

func filterSlice[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
