package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const (
	rolesKey = "roles"
	// claimPrefix starts a value of a role's set that comes from a claim, as in ${claim:sub}.
	claimPrefix = "${claim:"
)

// loadRoles reads the config's roles array. A command that cannot enforce roles fails instead of ignoring them.
func (s *Settings) loadRoles(commandName string) error {
	value, hasRoles := s.fileKeys[rolesKey]
	if !hasRoles {
		return nil
	}
	items, _ := value.([]any)
	if len(items) == 0 {
		return errors.New("roles must be a non-empty array of entries, each with a name and one of claim, scope and token")
	}
	s.Options.Roles = make([]gateway.Role, len(items))
	for i, item := range items {
		if err := s.parseRole(item, &s.Options.Roles[i]); err != nil {
			return fmt.Errorf("roles, entry %d: %w", i+1, err)
		}
	}
	return s.checkRoleSelection(commandName)
}

// checkRoleSelection verifies that each caller of the command gets a role, from its token or from --role.
func (s *Settings) checkRoleSelection(commandName string) error {
	switch {
	case commandName == "wrap" || commandName == "bundle":
		return fmt.Errorf("%s cannot enforce roles; use a config file without them", commandName)
	case s.ListenAddress != "" && s.Options.Role != "":
		return errors.New("--role cannot be combined with --listen, where each caller's token selects the role")
	case s.FindFlag("role") == nil || slices.Contains([]string{"check", "login", "logout"}, commandName):
	case s.ListenAddress == "" && s.Options.Role == "":
		return errors.New("roles are set, and without --listen no token selects one; pass --role NAME")
	}
	return nil
}

func (s *Settings) parseRole(item any, role *gateway.Role) error {
	values, isMap := item.(map[string]any)
	if !isMap {
		return errors.New("expected a map with keys such as name and claim")
	}
	var pairs []string
	flags, flagSet := []*Flag{
		{Name: "name", Target: &role.Name}, {Name: "claim", Target: &role.Claim}, {Name: "scope", Target: &role.Scope},
		{Name: "token", Target: &role.Token}, {Name: "read-only", Target: &role.ReadOnly}, {Name: "set", Target: &pairs},
		{Name: "include", Target: &role.Include, SplitCommas: true}, {Name: "exclude", Target: &role.Exclude, SplitCommas: true},
	}, pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, flag := range flags {
		flag.addTo(flagSet)
	}
	if err := validateKeys(values, ListFlagNames(flagSet)); err != nil {
		return err
	}
	for _, flag := range flags {
		value, isSet := values[flag.Name]
		if !isSet {
			continue
		}
		if err := flag.loadConfigValue(value, ""); err != nil {
			return err
		}
	}
	if _, isSet := values["include"]; isSet && role.Include == nil {
		role.Include = []string{} // rejected by validation, where nil would include everything
	}
	if err := s.expandRoleToken(role); err != nil {
		return fmt.Errorf("token: %w", err)
	}
	return parseRoleArguments(pairs, role)
}

// expandRoleToken leaves the reference in place without --listen, where no token is checked and the variable may be unset.
func (s *Settings) expandRoleToken(role *gateway.Role) (err error) {
	if s.ListenAddress != "" {
		role.Token, err = ExpandVariables(role.Token)
	}
	return err
}

// parseRoleArguments splits name=value pairs into role.Set and role.SetFromClaims.
func parseRoleArguments(pairs []string, role *gateway.Role) (err error) {
	var literalPairs []string
	role.SetFromClaims = map[string]string{}
	for _, pair := range pairs {
		if !strings.Contains(ReferencePattern().ReplaceAllString(pair, ""), "${") {
			literalPairs = append(literalPairs, pair)
			continue
		}
		name, value, _ := strings.Cut(pair, "=")
		claim, hasPrefix := strings.CutPrefix(value, claimPrefix)
		claim, hasSuffix := strings.CutSuffix(claim, "}")
		if name == "" || !hasPrefix || !hasSuffix || claim == "" || strings.ContainsAny(claim, "{}") {
			return fmt.Errorf("set %s: a claim must be the whole value, in the form name=%sNAME}", name, claimPrefix)
		}
		role.SetFromClaims[name] = claim
	}
	role.Set, err = parseFixedArguments(literalPairs)
	return err
}
