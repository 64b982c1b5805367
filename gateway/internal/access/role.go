package access

import (
	"net/http"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

// MetricsPath is the path of the Prometheus metrics.
const MetricsPath = "/metrics"

// authorizeCaller returns a denial unless identity may request path. Metrics name the operations of all callers, so with
// roles or the OAuth proxy they require an access token, which needs no role.
func (g *Guard) authorizeCaller(identity *caller.Caller, path string) *denial {
	switch {
	case path != MetricsPath || len(g.roles) == 0 && g.proxy == nil:
		return g.assignRole(identity)
	case strings.HasPrefix(identity.ID, accessTokenIDPrefix):
		return nil
	}
	return &denial{
		statusCode: http.StatusForbidden, reason: "access_token_required",
		description: "with roles or --oauth-proxy, " + MetricsPath + " requires a token from GATEWAY_ACCESS_TOKENS that is not a role's token",
	}
}

// assignRole sets identity.Role, or returns a denial if roles are configured and none matches.
func (g *Guard) assignRole(identity *caller.Caller) *denial {
	if len(g.roles) == 0 {
		return nil
	}
	if matched := g.roles.FindForCaller(identity); matched != nil {
		identity.Role = matched.Name
		return nil
	}
	if scopes := g.roles.ListScopes(); len(scopes) > 0 {
		return newScopeDenial(strings.Join(scopes, " or "))
	}
	return &denial{statusCode: http.StatusForbidden, reason: "no_role", description: "the token matches no role"}
}

// listOIDCScopes returns the scopes that a client should request from the OIDC provider, including those of roles.
func (g *Guard) listOIDCScopes() []string {
	scopes := slices.Clone(g.verifier.config.listAdvertisedScopes())
	for _, scope := range g.roles.ListScopes() {
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}
