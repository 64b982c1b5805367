package install

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

// specIDVariable distinguishes entries whose spec URLs differ only in values that a shared config does not store.
const specIDVariable = "GATEWAY_SPEC_ID"

// withSpecID adds specIDVariable if a spec URL has secret parts. The ID is 16 bits of a slow hash: enough to
// distinguish a few entries, and too few to recover a value.
func (s Server) withSpecID() (Server, error) {
	const iterationCount, byteCount = 100_000, 2
	var values []string
	for _, secret := range s.Secrets {
		if secret.InSpecURL {
			values = append(values, secret.Value)
		}
	}
	if values == nil {
		return s, nil
	}
	id, err := pbkdf2.Key(sha256.New, strings.Join(values, "\x00"), []byte("mcp-gateway spec identifier"), iterationCount, byteCount)
	env := map[string]string{specIDVariable: hex.EncodeToString(id)}
	maps.Copy(env, s.Env)
	s.Env = env
	return s, err
}

// hasSameFlags compares the named flags of two entries after expanding the server's secrets. An older entry may contain
// a literal value that is now a variable.
func (s Server) hasSameFlags(a, b table, flags ...string) bool {
	expand := func(value string) string {
		return config.ReferencePattern().ReplaceAllStringFunc(unescapeValue(value), func(reference string) string {
			for _, secret := range s.Secrets {
				if reference == "${"+secret.Name+"}" {
					return secret.Value
				}
			}
			return reference
		})
	}
	return slices.EqualFunc(getFlagValues(a, flags...), getFlagValues(b, flags...), func(x, y string) bool { return expand(x) == expand(y) })
}

// hasOtherSpecValues reports whether entry was installed with other values for the variables in the server's spec URLs.
func (c *clientConfig) hasOtherSpecValues(entry table, server Server) bool {
	if c.isPrivate {
		return c.storesOtherValue(entry, server, func(s Secret) bool { return s.InSpecURL })
	}
	env := getEntryEnv(entry)
	id, hasID := env[specIDVariable]
	return hasID && id != server.Env[specIDVariable]
}

// storesOtherValue reports whether entry stores another value for a selected secret. A generated variable that entry
// lacks stands for a literal value, which hasSameFlags compares.
func (c *clientConfig) storesOtherValue(entry table, server Server, isSelected func(Secret) bool) bool {
	env := getEntryEnv(entry)
	return c.isPrivate && slices.ContainsFunc(server.Secrets, func(s Secret) bool {
		stored, isStored := env[s.Name]
		return isSelected(s) && (isStored || !isGatewayVariable(s.Name)) && stored != c.client.escapeValue(s.Value)
	})
}

func isGatewayVariable(name string) bool { return strings.HasPrefix(name, "GATEWAY_") }
