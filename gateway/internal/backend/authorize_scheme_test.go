package backend

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

const twoKeySchemes = `app-id: {type: apiKey, in: header, name: X-App}, key: {type: apiKey, in: query, name: key}`

// formatCredentials returns the query and the credential headers of r.
func formatCredentials(r recordedRequest) string {
	_, query, _ := strings.Cut(r.uri, "?")
	parts := []string{query}
	for _, name := range []string{"Authorization", "Cookie", "X-App", "X-Key"} {
		for _, value := range r.header[name] {
			parts = append(parts, name+"="+value)
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func TestSchemes(t *testing.T) {
	token, basicOrBearer := envMap{"GATEWAY_TOKEN": "tok"}, `b: {type: http, scheme: basic}, `+bearerScheme
	named := Config{Name: "my-shop"}
	for name, tc := range map[string]struct {
		testSetup
		expected string
	}{
		"bearer":                       {testSetup{bearerScheme, mainRequirement, token, Config{}}, "Authorization=Bearer tok"},
		"token with a Bearer prefix":   {testSetup{bearerScheme, mainRequirement, envMap{"GATEWAY_TOKEN": " bearer tok\n"}, Config{}}, "Authorization=Bearer tok"},
		"scheme variable has priority": {testSetup{bearerScheme, mainRequirement, envMap{"GATEWAY_TOKEN": "tok", "GATEWAY_AUTH_MAIN": "own"}, Config{}}, "Authorization=Bearer own"},
		"basic":                        {testSetup{basicScheme, mainRequirement, envMap{"GATEWAY_AUTH_MAIN": "u:p:q"}, Config{}}, "Authorization=Basic dTpwOnE="},
		"another HTTP scheme":          {testSetup{`main: {type: http, scheme: token}`, mainRequirement, token, Config{}}, "Authorization=Token tok"},
		"header key":                   {testSetup{headerScheme, mainRequirement, token, Config{}}, "X-Key=tok"},
		"query key is escaped":         {testSetup{queryScheme, mainRequirement, envMap{"GATEWAY_TOKEN": "a&b=c d"}, Config{}}, "key=a%26b%3Dc+d"},
		"cookie key":                   {testSetup{cookieScheme, mainRequirement, token, Config{}}, "Cookie=sid=tok"},
		"OAuth with a static token":    {testSetup{passwordScheme, mainRequirement, envMap{"GATEWAY_TOKEN": "a:b"}, Config{}}, "Authorization=Bearer a:b"},
		"OIDC with a static token":     {testSetup{`main: {type: openIdConnect, openIdConnectUrl: /oidc}`, mainRequirement, envMap{"GATEWAY_AUTH_MAIN": "tok"}, Config{}}, "Authorization=Bearer tok"},
		"no scheme declared":           {testSetup{"", "", token, Config{}}, "Authorization=Bearer tok"},
		"declared but never applied":   {testSetup{twoKeySchemes, "", envMap{"GATEWAY_AUTH_APP_ID": "a", "GATEWAY_AUTH_KEY": "b"}, Config{}}, "key=b X-App=a"},
		"default token selects bearer": {testSetup{basicOrBearer, `[{b: []}, {main: []}]`, token, Config{}}, "Authorization=Bearer tok"},
		"first satisfied requirement":  {testSetup{basicOrBearer, `[{b: []}, {main: []}]`, envMap{"GATEWAY_TOKEN": "tok", "GATEWAY_AUTH_B": "u:p"}, Config{}}, "Authorization=Basic dTpw"},
		"both required keys":           {testSetup{twoKeySchemes, `[{app-id: [], key: []}]`, envMap{"GATEWAY_AUTH_APP_ID": "a", "GATEWAY_AUTH_KEY": "b"}, Config{}}, "key=b X-App=a"},
		"one of two required keys":     {testSetup{twoKeySchemes, `[{app-id: [], key: []}]`, envMap{"GATEWAY_AUTH_KEY": "b"}, Config{}}, ""},
		"default token as second key":  {testSetup{twoKeySchemes, `[{app-id: [], key: []}]`, envMap{"GATEWAY_AUTH_APP_ID": "a", "GATEWAY_TOKEN": "b"}, Config{}}, "key=b X-App=a"},
		"--header as second key":       {testSetup{twoKeySchemes, `[{app-id: [], key: []}]`, envMap{"GATEWAY_AUTH_KEY": "b"}, Config{Headers: http.Header{"x-app": {"a"}}}}, "key=b X-App=a"},
		"unrelated cookie is ignored": {
			testSetup{cookieScheme + `, b: {type: http, scheme: bearer}`, `[{main: []}, {b: []}]`, token, Config{Headers: http.Header{"Cookie": {"theme=dark"}}}},
			"Authorization=Bearer tok Cookie=theme=dark",
		},
		"unused scheme is ignored":   {testSetup{twoKeySchemes, `[{key: []}]`, token, Config{}}, "key=tok"},
		"optional and set":           {testSetup{bearerScheme, `[{}, {main: []}]`, token, Config{}}, "Authorization=Bearer tok"},
		"anonymous only":             {testSetup{bearerScheme, `[{}]`, token, Config{}}, ""},
		"named API":                  {testSetup{bearerScheme, mainRequirement, envMap{"GATEWAY_MY_SHOP_TOKEN": "mine", "GATEWAY_TOKEN": "other"}, named}, "Authorization=Bearer mine"},
		"named API's scheme":         {testSetup{headerScheme, mainRequirement, envMap{"GATEWAY_MY_SHOP_AUTH_MAIN": "mine"}, named}, "X-Key=mine"},
		"named API needs its prefix": {testSetup{bearerScheme, mainRequirement, envMap{"GATEWAY_TOKEN": "a", "GATEWAY_AUTH_MAIN": "b"}, named}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			api := newServer(t)
			b := tc.newBinding(t, api.URL)
			mustCallOperation(t, b, "GET")
			assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), tc.expected)
			if mustCallOperation(t, b, "public"); tc.config.Headers == nil {
				assertEqual(t, "credentials of a public operation", formatCredentials(api.assertCountAndGetLastRequest(t, 2)), "")
			}
		})
	}
}

func TestUnusableVariablesFailAtStart(t *testing.T) {
	for name, tc := range map[string]struct {
		schemes  string
		env      envMap
		expected string
	}{
		"ambiguous default token": {twoKeySchemes, envMap{"GATEWAY_TOKEN": "hidden"}, "GATEWAY_AUTH_APP_ID, GATEWAY_AUTH_KEY"},
		"basic without pair":      {basicScheme, envMap{"GATEWAY_AUTH_MAIN": "hidden"}, "GATEWAY_AUTH_MAIN must contain user:password"},
		"line break":              {headerScheme, envMap{"GATEWAY_TOKEN": "hidden\r\nX: y"}, "GATEWAY_TOKEN contains a character"},
		"second cookie":           {cookieScheme, envMap{"GATEWAY_TOKEN": "hidden; a=b"}, "GATEWAY_TOKEN contains a character"},
		"unknown flow":            {clientScheme, envMap{"GATEWAY_AUTH_MAIN_FLOW": "implicit"}, "GATEWAY_AUTH_MAIN_FLOW must be"},
		"secret without id":       {clientScheme, envMap{"GATEWAY_AUTH_MAIN_CLIENT_SECRET": "hidden"}, "needs GATEWAY_AUTH_MAIN_CLIENT_ID"},
		"id without secret":       {clientScheme, envMap{"GATEWAY_AUTH_MAIN_CLIENT_ID": "app"}, "needs GATEWAY_AUTH_MAIN_CLIENT_SECRET"},
		"no token URL":            {bearerScheme, envMap{"GATEWAY_AUTH_MAIN_CLIENT_ID": "a", "GATEWAY_AUTH_MAIN_CLIENT_SECRET": "hidden"}, "set GATEWAY_AUTH_MAIN_TOKEN_URL"},
	} {
		t.Run(name, func(t *testing.T) {
			s := testSetup{schemes: tc.schemes, env: tc.env}
			_, err := s.newClient(t).BindAPI(parseAPI(t, s.buildSpec("http://127.0.0.1")))
			assertContains(t, err, tc.expected)
			assertNotContains(t, err, "hidden")
		})
	}
}

func TestBadConfig(t *testing.T) {
	for expected, config := range map[string]Config{
		"never goes to the backend":   {ForwardHeaders: []string{"authorization"}},
		"cannot name Authorization":   {ForwardHeaders: []string{"Authorization=X-Token"}},
		"connection-specific header":  {ForwardHeaders: []string{"X-A=Host"}},
		"must be a header name":       {ForwardHeaders: []string{"X A"}},
		"X-A has a value":             {Headers: http.Header{"X-A": {"a\nb"}}},
		"invalid header name":         {Headers: http.Header{"X A": {"b"}}},
		"must be an origin":           {AllowRedirects: []string{"files.example.com"}},
		"--ca-cert: open":             {CACert: "missing.pem"},
		"contains no PEM certificate": {CACert: "doc.go"},
		"requires --client-cert":      {ClientKey: "key.pem"},
	} {
		_, err := New(config)
		assertContains(t, err, expected)
	}
}

func TestArgumentsCannotReplaceCredentials(t *testing.T) {
	api := newServer(t)
	b := testSetup{
		schemes:  twoKeySchemes + ", " + cookieScheme,
		security: `[{app-id: [], key: [], main: []}]`,
		env:      envMap{"GATEWAY_AUTH_APP_ID": "a", "GATEWAY_AUTH_KEY": "b", "GATEWAY_AUTH_MAIN": "c"},
		config:   Config{Headers: http.Header{"Cookie": {"theme=dark"}}},
	}.newBinding(t, api.URL)
	op, req := buildRequest(b, "GET")
	req.Query, req.Header = "key=x&monkey=1&key", http.Header{"X-App": {"x"}, "Cookie": {"sid=x; lang=en"}}
	if _, err := b.SendRequest(t.Context(), op, req); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), "monkey=1&key=b Cookie=lang=en; theme=dark; sid=c X-App=a")
}

func TestRequestTarget(t *testing.T) {
	api := newServer(t)
	base, _ := url.Parse(api.URL + "/v%2F1/?tenant=7")
	base.User = url.UserPassword("u", "p")
	b := testSetup{config: Config{BaseURL: base, UserAgent: "gateway/1", Headers: http.Header{"Host": {"api.internal"}}}}.newBinding(t, "/")
	op, req := buildRequest(b, "GET")
	req.Path, req.Query = "/a%2Fb/c%20d(1)", "q=1"
	if _, err := b.SendRequest(t.Context(), op, req); err != nil {
		t.Fatal(err)
	}
	actual := api.assertCountAndGetLastRequest(t, 1)
	assertEqual(t, "URI", actual.uri, "/v%2F1/a%2Fb/c%20d(1)?tenant=7&q=1")
	assertEqual(t, "Host", actual.host, "api.internal")
	assertEqual(t, "User-Agent", actual.header.Get("User-Agent"), "gateway/1")
	assertEqual(t, "Authorization", actual.header.Get("Authorization"), "Basic dTpw")
}

func TestAuthorizationHintNamesVariable(t *testing.T) {
	for name, tc := range map[string]struct {
		testSetup
		status   int
		expected string
	}{
		"bearer":      {testSetup{schemes: bearerScheme, security: mainRequirement}, 401, "set GATEWAY_AUTH_MAIN to a bearer token (or set GATEWAY_TOKEN)."},
		"as a 403":    {testSetup{schemes: basicScheme, security: mainRequirement}, 403, "set GATEWAY_AUTH_MAIN to user:password"},
		"no scheme":   {testSetup{}, 401, "set GATEWAY_TOKEN to a bearer token."},
		"named API":   {testSetup{config: Config{Name: "shop"}}, 401, "set GATEWAY_SHOP_TOKEN"},
		"pair":        {testSetup{schemes: twoKeySchemes, security: `[{app-id: [], key: []}]`}, 401, "X-App header and set GATEWAY_AUTH_KEY"},
		"either":      {testSetup{schemes: twoKeySchemes, security: `[{app-id: []}, {key: []}]`}, 401, "X-App header; or set GATEWAY_AUTH_KEY"},
		"login":       {testSetup{schemes: codeScheme, security: mainRequirement}, 401, "run `gateway login`"},
		"certificate": {testSetup{schemes: `main: {type: mutualTLS}`, security: mainRequirement}, 403, "--client-cert"},
		"wrong token": {testSetup{schemes: bearerScheme, security: mainRequirement, env: envMap{"GATEWAY_TOKEN": "tok"}}, 401, "did not accept the credential from GATEWAY_TOKEN"},
	} {
		t.Run(name, func(t *testing.T) {
			api := newServer(t, respondWith(tc.status, ""))
			assertContains(t, mustCallOperation(t, tc.newBinding(t, api.URL), "GET").Notes, tc.expected)
			api.assertCountAndGetLastRequest(t, 1)
		})
	}
}

func TestCredentials(t *testing.T) {
	b := testSetup{
		schemes:  twoKeySchemes + ", " + basicScheme,
		security: `[{app-id: [], key: []}, {main: []}]`,
		env:      envMap{"GATEWAY_AUTH_KEY": "b"},
	}.newBinding(t, "http://127.0.0.1")
	expected := []Credential{
		{Scheme: "app-id", Variable: "GATEWAY_AUTH_APP_ID", Description: "the API key for the X-App header", Needed: true},
		{Scheme: "key", Variable: "GATEWAY_AUTH_KEY", Description: "the API key for the key query parameter", Set: true, Needed: true},
		{Scheme: "main", Variable: "GATEWAY_AUTH_MAIN", Description: "user:password"},
	}
	assertEqual(t, "difference", cmp.Diff(expected, b.ListCredentials()), "")
	expected = []Credential{{Variable: "GATEWAY_TOKEN", Description: "a bearer token"}}
	assertEqual(t, "difference", cmp.Diff(expected, testSetup{}.newBinding(t, "http://127.0.0.1").ListCredentials()), "")
}

func TestForwardedHeaders(t *testing.T) {
	api := newServer(t)
	b := testSetup{
		schemes: headerScheme, security: mainRequirement, env: envMap{"GATEWAY_TOKEN": "shared"},
		config: Config{ForwardHeaders: []string{"x-key", "X-Backend=Authorization"}},
	}.newBinding(t, api.URL)
	send := func(header http.Header) error {
		header.Set("Authorization", "Bearer for-the-gateway")
		_, err := callOperation(caller.NewContext(t.Context(), &caller.Caller{Header: header}), b, "GET")
		return err
	}
	assertEqual(t, "error", send(http.Header{"X-Key": {"ann"}, "X-Backend": {"Bearer b"}, "X-App": {"not named"}}), nil)
	assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), "Authorization=Bearer b X-Key=ann")
	assertEqual(t, "error", send(http.Header{}), nil)
	assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 2)), "")
	assertContains(t, send(http.Header{"X-Backend": {"Bearer for-the-gateway"}}), "never goes to the backend", "Nothing was sent")
	api.assertCountAndGetLastRequest(t, 2)
}

func TestReloadCannotMoveCredentials(t *testing.T) {
	api, other := newServer(t), newServer(t)
	s := testSetup{
		schemes: queryScheme, security: mainRequirement, env: envMap{"GATEWAY_TOKEN": "tok"},
		config: Config{Headers: http.Header{"X-Key": {"fixed"}}},
	}
	c := s.newClient(t)
	bindSpec(t, c, s.buildSpec(api.URL))
	assertContains(t, mustCallOperation(t, bindSpec(t, c, s.buildSpec(other.URL)), "GET").Notes, "No credentials were sent", "Restart")
	assertEqual(t, "credentials", formatCredentials(other.assertCountAndGetLastRequest(t, 1)), "")
	mustCallOperation(t, bindSpec(t, c, s.buildSpec(api.URL+"/v2")), "GET")
	assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), "key=tok X-Key=fixed")
}

func TestFailedLoadTrustsNoOrigin(t *testing.T) {
	api := newServer(t)
	s := testSetup{schemes: twoKeySchemes, env: envMap{"GATEWAY_TOKEN": "tok"}}
	c := s.newClient(t)
	_, err := c.BindAPI(parseAPI(t, s.buildSpec("http://127.0.0.1:1")))
	assertContains(t, err, "GATEWAY_TOKEN is ambiguous")
	mustCallOperation(t, bindSpec(t, c, testSetup{}.buildSpec(api.URL)), "GET")
	assertEqual(t, "credentials", formatCredentials(api.assertCountAndGetLastRequest(t, 1)), "Authorization=Bearer tok")
}

func TestAuthorizationHintQuotesKeyPrefix(t *testing.T) {
	const scheme = `main: {type: apiKey, in: header, name: authorization, description: 'Keys are free. Use the prefix "Token".'}`
	for _, env := range []envMap{nil, {"GATEWAY_TOKEN": "tok"}} {
		api := newServer(t, respondWith(401, ""))
		b := testSetup{schemes: scheme, security: mainRequirement, env: env}.newBinding(t, api.URL)
		assertContains(t, mustCallOperation(t, b, "GET").Notes, `The spec says: Use the prefix "Token".`)
	}
}
