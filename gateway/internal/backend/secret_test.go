package backend

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func TestSpecOnAnotherOriginGetsOnlySpecHeaders(t *testing.T) {
	for _, status := range []int{200, 401, 403, 404, 429} {
		api, specHost := newServer(t), newServer(t, respondWith(status, ""))
		s := testSetup{env: envMap{"GATEWAY_TOKEN": "api-token"}, config: Config{
			Spec: specHost.URL, Headers: http.Header{"X-App": {"1234"}}, SpecHeaders: http.Header{"x-key": {"spec-key"}},
		}}
		s.config.BaseURL, _ = url.Parse(api.URL)
		client := s.newClient(t)
		fetchSpecStatus(t, client, specHost.URL)
		assertEqual(t, "credentials at the spec host", formatCredentials(specHost.assertCountAndGetLastRequest(t, 1)), "X-Key=spec-key")
		mustCallOperation(t, bindSpec(t, client, s.buildSpec(specHost.URL)), "GET")
		assertEqual(t, "credentials at the API", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), "Authorization=Bearer api-token X-App=1234")
		assertEqual(t, "masked text", client.RedactSecrets("spec-key"), "REDACTED")
	}
}

func TestCredentialsFollowOnlyA401Or403WithoutBaseURL(t *testing.T) {
	for status, expectedCount := range map[int]int{400: 1, 401: 2, 403: 2, 404: 1, 429: 1} {
		specHost := newServer(t, respondWith(status, ""))
		fetchSpecStatus(t, testSetup{env: envMap{"GATEWAY_TOKEN": "api-token"}, config: Config{Spec: specHost.URL}}.newClient(t), specHost.URL)
		assertEqual(t, fmt.Sprint("token sent after ", status), formatCredentials(specHost.assertCountAndGetLastRequest(t, expectedCount)) != "", expectedCount == 2)
	}
}

func TestSpecHeadersDoNotFollowARedirect(t *testing.T) {
	other := newServer(t)
	specHost := newServer(t, respondWith(302, "", "Location", other.URL))
	fetchSpecStatus(t, testSetup{config: Config{Spec: specHost.URL, SpecHeaders: http.Header{"X-Key": {"spec-key"}}}}.newClient(t), specHost.URL)
	assertEqual(t, "credentials", formatCredentials(other.assertCountAndGetLastRequest(t, 1)), "")
}

func TestSharedCredentialsAndForwardedHeaders(t *testing.T) {
	for name, tc := range map[string]struct {
		schemes, forward string
		fixed, sent      http.Header
		expected         string
	}{
		"omitted, shared in the same header": {headerScheme, "X-Key", nil, http.Header{}, ""},
		"omitted, shared in another header":  {bearerScheme, "X-Key", nil, http.Header{}, ""},
		"omitted, shared in the query":       {queryScheme, "X-Key", nil, http.Header{}, ""},
		"omitted, shared by --header":        {bearerScheme, "X-User=Authorization", http.Header{"X-Key": {"fixed"}, "X-App": {"shop"}}, http.Header{}, "X-App=shop"},
		"empty":                              {headerScheme, "X-Key", nil, http.Header{"X-Key": {""}}, ""},
		"another cookie":                     {cookieScheme, "Cookie", nil, http.Header{"Cookie": {"lang=en"}}, "Cookie=lang=en"},
		"sent beside an application token":   {bearerScheme, "X-Key", nil, http.Header{"X-Key": {"ann"}}, "Authorization=Bearer shared X-Key=ann"},
		"not a credential":                   {bearerScheme, "X-App", http.Header{"X-App": {"shop"}}, http.Header{}, "Authorization=Bearer shared X-App=shop"},
		"idempotency key":                    {bearerScheme, "Idempotency-Key", nil, http.Header{}, "Authorization=Bearer shared"},
		"no HTTP caller":                     {headerScheme, "X-Key", nil, nil, "X-Key=shared"},
	} {
		t.Run(name, func(t *testing.T) {
			api := newServer(t, respondWith(401, ""))
			b := testSetup{
				schemes: tc.schemes, security: mainRequirement, env: envMap{"GATEWAY_TOKEN": "shared"},
				config: Config{ForwardHeaders: []string{tc.forward}, Headers: tc.fixed},
			}.newBinding(t, api.URL)
			response, err := callOperation(caller.NewContext(t.Context(), &caller.Caller{Header: tc.sent}), b, "GET")
			if err != nil {
				t.Fatal(err)
			}
			assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), tc.expected)
			if tc.expected == "" {
				assertContains(t, response.Notes, "has no X-Key header")
			}
		})
	}
}

func TestBaseURLSecretsAreMasked(t *testing.T) {
	api := newServer(t, echoRequest(200), echoRequest(404))
	s := testSetup{config: Config{URLSecrets: []string{"acme-europe"}}}
	s.config.BaseURL, _ = url.Parse(api.URL + "/bot4f9a1c77d2e0/acme-europe?appid=0123456789abcdef&pin=739")
	b := s.newBinding(t, api.URL)
	previewedOperation, previewedRequest := buildRequest(b, "GET")
	dryRun, err := b.FormatRequest(t.Context(), previewedOperation, previewedRequest)
	assertEqual(t, "error", err, nil)
	assertContains(t, dryRun, "/REDACTED/REDACTED/t?appid=REDACTED&pin=REDACTED\n")
	success, failure := mustCallOperation(t, b, "GET"), mustCallOperation(t, b, "GET")
	assertNotContains(t, string(success.Body), "4f9a1c77d2e0", "0123456789abcdef")
	assertNotContains(t, fmt.Sprint(success.Header, success.URL, failure.Header, string(failure.Body)), "4f9a1c77d2e0", "0123456789abcdef", "acme-europe", "pin=739")
}

func TestBodyMaskingDependsOnStatus(t *testing.T) {
	const uuid = "0b5f7c1e-2d44-4a57-9c1d-3e8f6a2b7d90"
	for name, tc := range map[string]struct {
		config                         Config
		value                          string
		maskedInSuccess, maskedInError bool
	}{
		"short key":        {Config{Headers: http.Header{"X-Key": {"8letters"}}}, "8letters", false, true},
		"shorter key":      {Config{Headers: http.Header{"X-Key": {"letters"}}}, "letters", false, false},
		"--set data":       {Config{FixedArguments: map[string]string{"project_key": "payments-platform-eu"}}, "payments-platform-eu", false, false},
		"--set password":   {Config{FixedArguments: map[string]string{"password": "correct-horse-battery"}}, "correct-horse-battery", false, true},
		"--set token":      {Config{FixedArguments: map[string]string{"key": uuid}}, uuid, true, true},
		"account in path":  {Config{Spec: "http://127.0.0.1/accounts/" + uuid}, uuid, false, true},
		"tenant in query":  {Config{Spec: "http://127.0.0.1/?tenant=" + uuid}, uuid, false, true},
		"unnamed in query": {Config{Spec: "http://127.0.0.1/?" + uuid}, uuid, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			body := `{"value":"` + tc.value + `"}`
			b := testSetup{config: tc.config}.newBinding(t, newServer(t, respondWith(200, body), respondWith(400, body)).URL)
			assertEqual(t, "masked in a 200", string(mustCallOperation(t, b, "GET").Body) != body, tc.maskedInSuccess)
			assertEqual(t, "masked in a 400", string(mustCallOperation(t, b, "GET").Body) != body, tc.maskedInError)
		})
	}
}
