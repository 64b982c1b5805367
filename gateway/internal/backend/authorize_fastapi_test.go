package backend

import "testing"

func TestFastAPIGetsEveryConfiguredScheme(t *testing.T) {
	// The closing brace ends securitySchemes, so that the schema which identifies FastAPI can follow.
	const schemes = twoKeySchemes + ", b: {type: http, scheme: basic}, " + bearerScheme + "}, schemas: {HTTPValidationError: {}"
	for expected, env := range map[string]envMap{
		"key=k Authorization=Bearer tok X-App=a": {"GATEWAY_AUTH_APP_ID": "a", "GATEWAY_AUTH_KEY": "k", "GATEWAY_TOKEN": "tok", "GATEWAY_AUTH_B": "u:p"},
		"key=k Authorization=Basic dTpw":         {"GATEWAY_AUTH_KEY": "k", "GATEWAY_AUTH_B": "u:p"},
	} {
		api := newServer(t)
		setup := testSetup{schemes: schemes, security: "[{app-id: []}, {key: []}, {main: []}, {b: []}]", env: env}
		mustCallOperation(t, setup.newBinding(t, api.URL), "GET")
		assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), expected)
	}
}
