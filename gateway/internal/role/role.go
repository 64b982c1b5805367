package role

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// Role has the fields of the public gateway.Role, which documents them.
type Role struct {
	Name                string
	Claim, Scope, Token string
	Include, Exclude    []string
	ReadOnly            bool
	Set, SetFromClaims  map[string]string
}

// List holds roles in order of precedence.
type List []Role

// Validate returns an error that names the first invalid role. It contains no token.
func (l List) Validate() error {
	for i, r := range l {
		err := r.validateFields()
		switch {
		case r.Name == "":
			return fmt.Errorf("role %d has no name", i+1)
		case l[:i].FindByName(r.Name) != nil:
			return fmt.Errorf("two roles have the name %s", r.Name)
		case r.Token != "" && slices.ContainsFunc(l[:i], func(other Role) bool { return other.Token == r.Token }):
			return fmt.Errorf("role %s: an earlier role has the same token", r.Name)
		case err != nil:
			return fmt.Errorf("role %s: %w", r.Name, err)
		}
	}
	return nil
}

func (r Role) validateFields() error {
	claimName, claimValue, _ := strings.Cut(r.Claim, "=")
	switch {
	case len(slices.DeleteFunc([]string{r.Claim, r.Scope, r.Token}, func(s string) bool { return s == "" })) != 1:
		return errors.New("expected exactly one non-empty value of claim, scope and token")
	case r.Claim != "" && (claimName == "" || claimValue == ""):
		return fmt.Errorf("claim %q must have the form name=value", r.Claim)
	case r.Scope != "" && !IsValidScope(r.Scope):
		return fmt.Errorf("invalid scope %q: expected one scope, without spaces or quotes", r.Scope)
	case strings.ContainsFunc(r.Token, unicode.IsSpace):
		return errors.New("token contains white space")
	case r.Token != "" && len(r.SetFromClaims) > 0:
		return errors.New("set cannot use a claim, because a static token has none")
	case r.Include != nil && len(r.Include) == 0:
		return errors.New("include is empty, and so matches no operation")
	}
	return nil
}

// IsValidScope applies the syntax of RFC 6749, which also makes a scope safe inside a challenge.
func IsValidScope(scope string) bool {
	return scope != "" && !strings.ContainsFunc(scope, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' })
}

// FindByName returns the role of that name, or nil.
func (l List) FindByName(name string) *Role {
	return l.findFirst(func(r Role) bool { return r.Name == name })
}

// FindForCaller returns the first role that matches the caller's claims, scopes or static token, or nil.
func (l List) FindForCaller(identity *caller.Caller) *Role {
	return l.findFirst(func(r Role) bool {
		switch {
		case r.Claim != "":
			name, value, _ := strings.Cut(r.Claim, "=")
			return hasClaimValue(identity.Claims, name, value)
		case r.Scope != "":
			return slices.Contains(identity.Scopes, r.Scope)
		}
		return identity.ID == r.GetTokenCallerID()
	})
}

func (l List) findFirst(matches func(Role) bool) *Role {
	if index := slices.IndexFunc(l, matches); index >= 0 {
		return &l[index]
	}
	return nil
}

// GetTokenCallerID returns the ID of the caller that presents r.Token.
func (r Role) GetTokenCallerID() string { return "role-token:" + r.Name }

// ListScopes returns the scopes that select a role.
func (l List) ListScopes() (scopes []string) {
	for _, r := range l {
		if r.Scope != "" && !slices.Contains(scopes, r.Scope) {
			scopes = append(scopes, r.Scope)
		}
	}
	return scopes
}
