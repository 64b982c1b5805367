package backend

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func fetchSpecStatus(t *testing.T, c *Client, address string) int {
	t.Helper()
	resp, err := c.NewSpecClient().Get(address)
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	return resp.StatusCode
}

func TestSpecBehindCredentials(t *testing.T) {
	token, key := envMap{"GATEWAY_TOKEN": "tok"}, http.Header{"X-Key": {"fixed"}}
	for name, tc := range map[string]struct {
		first    http.HandlerFunc
		env      envMap
		header   http.Header
		isAPI    bool
		expected []string
	}{
		"public spec":       {respondOK(), token, key, false, []string{""}},
		"token":             {respondWith(401, ""), token, nil, false, []string{"", "Authorization=Bearer tok"}},
		"header":            {respondWith(403, ""), nil, key, false, []string{"", "X-Key=fixed"}},
		"non-secret header": {respondOK(), nil, http.Header{"X-App": {"shop"}}, false, []string{"X-App=shop"}},
		"basic":             {respondWith(401, "", "WWW-Authenticate", "Basic"), envMap{"GATEWAY_TOKEN": "u:p"}, nil, false, []string{"", "Authorization=Basic dTpw"}},
		"on the API's host": {respondOK(), token, key, true, []string{"Authorization=Bearer tok X-Key=fixed"}},
		"no credentials":    {respondWith(401, ""), nil, nil, false, []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			host := newServer(t, tc.first, respondOK())
			s := testSetup{env: tc.env, config: Config{Spec: host.URL + "/docs", Headers: tc.header}}
			if tc.isAPI {
				s.config.BaseURL, _ = url.Parse(host.URL)
			}
			fetchSpecStatus(t, s.newClient(t), host.URL+"/openapi.json")
			var actual []string
			for _, r := range host.listRequests() {
				actual = append(actual, formatCredentials(r))
			}
			assertEqual(t, "credentials", strings.Join(actual, " | "), strings.Join(tc.expected, " | "))
		})
	}
}

func TestSpecCredentialsStayAtTheirOrigin(t *testing.T) {
	other := newServer(t, respondWith(401, ""))
	host := newServer(t, respondWith(401, ""), respondWith(302, "", "Location", other.URL))
	c := testSetup{env: envMap{"GATEWAY_TOKEN": "tok"}, config: Config{Spec: host.URL, Headers: http.Header{"X-App": {"a"}}}}.newClient(t)
	assertEqual(t, "status", fetchSpecStatus(t, c, host.URL+"?key=secret"), 401)
	assertEqual(t, "Referer", other.assertCountAndGetLastRequest(t, 1).header.Get("Referer"), "")
	assertEqual(t, "credentials", formatCredentials(other.assertCountAndGetLastRequest(t, 1)), "")
}
