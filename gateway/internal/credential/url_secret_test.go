package credential

import (
	"net/url"
	"testing"
)

func TestIsTokenLike(t *testing.T) {
	for text, expected := range map[string]bool{
		"0123456789abcdef": true, "0b5f7c1e-2d44-4a57-9c1d-3e8f6a2b7d90": true, "bot123456:ABC-DEF1234ghIkl": true,
		"kQzXwPbNrTyVmLsD": true, "sk_live_4f9a1c77d2": true,
		"openapi.json": false, "payments-platform-eu": false, "api.github.com.2022-11-28.json": false,
		"CustomerManagementService": false, "apis__apps__v1alpha1_openapi.json": false, "OpenAPI3Specification": false,
	} {
		if IsTokenLike(text) != expected {
			t.Errorf("IsTokenLike(%q) = %v, expected %v", text, !expected, expected)
		}
	}
}

func TestShortQueryValueIsMaskedOnlyAfterItsName(t *testing.T) {
	secrets := findURLSecrets(&url.URL{RawQuery: "format=json&v=1&empty="})
	const text, expected = "application/json ?format=json&v=1&v=10&rev=1&empty=", "application/json ?format=REDACTED&v=REDACTED&v=10&rev=1&empty="
	if masked := secrets.MaskText(text); masked != expected {
		t.Errorf("MaskText(%q) = %q, expected %q", text, masked, expected)
	}
}
