package access

import (
	"errors"
	"fmt"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// OIDCConfig specifies which JWTs are accepted. gateway.OIDCOptions documents the fields.
type OIDCConfig struct {
	Issuer     string
	Audience   string
	Scopes     []string
	ReadScope  string
	WriteScope string
}

func (c OIDCConfig) validateFields() error {
	issuer := weburl.ParseHTTP(c.Issuer)
	switch {
	case c.Issuer == "":
		return errors.New("an OIDC audience or scope requires an issuer: set --oidc-issuer")
	case c.Audience == "":
		return errors.New("an OIDC issuer requires an audience, to reject tokens issued for other services: set --oidc-audience")
	case issuer == nil || issuer.User != nil || !weburl.IsSecure(issuer):
		return errors.New("--oidc-issuer must be an https URL, or an http URL on loopback, without userinfo")
	case c.ReadScope != "" && c.ReadScope == c.WriteScope:
		return fmt.Errorf("--oidc-read-scope and --oidc-write-scope must differ; both are %q", c.ReadScope)
	}
	return c.validateScopes()
}
