package install

import (
	"testing"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

func TestReplaceSecrets(t *testing.T) {
	t.Setenv("V", "v")
	var settings config.Settings
	settings.BindFlags(&cobra.Command{}, config.StdioScopes)
	for _, test := range []struct{ flag, value, redacted, secret string }{
		{"header", "Authorization: Bearer ${V}", "Authorization: Bearer ${V}", "v"},
		{"header", "Cookie: id=s3cret; org=${V}", "Cookie: ${GATEWAY_HEADER_COOKIE}", "id=s3cret; org=v"},
		{"base-url", "http://me:${V}@h", "http://me:${V}@h", "v"},
		{"base-url", "http://${V}:s3cret@h", "http://${GATEWAY_BASE_URL_USERINFO}@h", "v:s3cret"},
		{"spec", "http://h/?group=s3cret", "http://h/?group=${GATEWAY_SPEC_GROUP}", "s3cret"},
		{"base-url", "http://127.0.0.1:18080/v1/4f9a1c77d2e0/api", "http://127.0.0.1:18080/v1/${GATEWAY_BASE_URL_PATH}/api", "4f9a1c77d2e0"},
		{"spec-header", "Authorization: Bearer s3cret", "Authorization: ${GATEWAY_SPEC_HEADER_AUTHORIZATION}", "Bearer s3cret"},
		{"spec", "http://h/?s3cret", "http://h/?${GATEWAY_SPEC_QUERY}", "s3cret"},
		{"set", "hook=http://h/?page=1&token=s3cret", "hook=http://h/?page=1&token=${GATEWAY_SET_TOKEN}", "s3cret"},
	} {
		var secrets SecretExtractor
		redacted := secrets.ReplaceSecrets(config.ExplicitFlag{Flag: settings.FindFlag(test.flag), Values: []string{test.value}})
		if redacted.Values[0] != test.redacted || len(secrets.Secrets) != 1 || secrets.Secrets[0].Value != test.secret {
			t.Errorf("%s became %s with %+v, expected %s with %s", test.value, redacted.Values[0], secrets.Secrets, test.redacted, test.secret)
		}
	}
}
