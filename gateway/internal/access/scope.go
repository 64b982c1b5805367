package access

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/role"
)

// scopeClaims contains the standard scope claim, and the scp claim of Entra ID and Okta.
type scopeClaims struct {
	Scope scopeList `json:"scope"`
	Scp   scopeList `json:"scp"`
}

// scopeList decodes a JSON array of scopes or a space-separated string.
type scopeList []string

func (s *scopeList) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) == nil {
		*s = strings.Fields(joined)
		return nil
	}
	return json.Unmarshal(data, (*[]string)(s))
}

// authorizeScopes returns whether a token with tokenScopes is read-only, or a denial if it lacks a required scope.
func (c OIDCConfig) authorizeScopes(tokenScopes []string) (readOnly bool, denied *denial) {
	for _, scope := range c.Scopes {
		if !slices.Contains(tokenScopes, scope) {
			return false, newScopeDenial(scope)
		}
	}
	hasReadScope := c.ReadScope != "" && slices.Contains(tokenScopes, c.ReadScope)
	switch {
	case c.WriteScope == "":
		return hasReadScope, nil
	case slices.Contains(tokenScopes, c.WriteScope):
		return false, nil
	case hasReadScope || c.ReadScope == "":
		return true, nil
	default:
		return false, newScopeDenial(c.ReadScope + " or " + c.WriteScope)
	}
}

func newScopeDenial(scope string) *denial {
	return &denial{statusCode: http.StatusForbidden, reason: reasonInsufficientScope, description: "the token lacks the scope " + scope}
}

// listAdvertisedScopes returns the scopes for challenges and metadata. Clients request all of them, so ReadScope is
// omitted if WriteScope is empty: it would only remove write access.
func (c OIDCConfig) listAdvertisedScopes() []string {
	if c.WriteScope == "" {
		return c.Scopes
	}
	return c.listConfiguredScopes()
}

func (c OIDCConfig) listConfiguredScopes() []string {
	scopes := slices.Clone(c.Scopes)
	for _, scope := range []string{c.ReadScope, c.WriteScope} {
		if scope != "" && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

func (c OIDCConfig) validateScopes() error {
	for _, scope := range c.listConfiguredScopes() {
		if !role.IsValidScope(scope) {
			return fmt.Errorf("invalid OIDC scope %q: expected one scope, without spaces or quotes", scope)
		}
	}
	return nil
}
