package backend

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func TestRedirectsWithinTheOrigin(t *testing.T) {
	for _, method := range []string{"GET", "POST"} {
		for _, status := range []int{300, 301, 302, 303, 304, 307, 308} {
			t.Run(fmt.Sprint(method, status), func(t *testing.T) {
				api := newServer(t, respondWith(status, "", "Location", "t/?page=2#top"), respondOK())
				b := testSetup{schemes: queryScheme, security: mainRequirement, env: envMap{"GATEWAY_TOKEN": "tok"}}.newBinding(t, api.URL)
				response := mustCallOperation(t, b, method)
				if followed := status >= 307 || method == "GET" && status >= 301 && status <= 303; !followed {
					assertEqual(t, "status", response.Status, status)
					assertEqual(t, "Location", response.Header.Get("Location"), "t/?page=2#top")
					api.assertCountAndGetLastRequest(t, 1)
					return
				}
				actual := api.assertCountAndGetLastRequest(t, 2)
				assertEqual(t, "request", actual.method+" "+actual.uri, method+" /t/?page=2&key=tok")
				assertEqual(t, "body", actual.body, api.listRequests()[0].body)
				assertEqual(t, "URL", response.URL.String(), api.URL+"/t/?page=2")
			})
		}
	}
}

func TestRedirectLimit(t *testing.T) {
	api := newServer(t, respondWith(302, "", "Location", "/t"))
	assertContains(t, mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "GET").Notes, "after 10 redirects")
	api.assertCountAndGetLastRequest(t, 11)
}

func TestUnusableLocationIsReturned(t *testing.T) {
	for _, location := range []string{"", "file:///etc/hosts", "http://[", "mailto:a@example.com"} {
		api := newServer(t, respondWith(302, "", "Location", location))
		assertEqual(t, "status", mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "GET").Status, 302)
		api.assertCountAndGetLastRequest(t, 1)
	}
}

func TestRedirectToAnotherOriginNeedsTheFlag(t *testing.T) {
	other := newServer(t)
	api := newServer(t, respondWith(307, "", "Location", other.URL+"/file"))
	response := mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "GET")
	assertEqual(t, "status", response.Status, 307)
	assertContains(t, response.Notes, "--allow-redirect "+other.URL)
	other.assertCountAndGetLastRequest(t, 0)
}

func TestCrossOriginRedirectRemovesCredentials(t *testing.T) {
	for _, scheme := range []string{bearerScheme, headerScheme, queryScheme, cookieScheme} {
		var api *recordingServer
		other := newServer(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, api.URL+"/back", http.StatusTemporaryRedirect)
		})
		api = newServer(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL+"/file?sig=1&"+r.URL.RawQuery, http.StatusTemporaryRedirect)
		}, respondOK())
		b := testSetup{
			schemes: scheme, security: mainRequirement, env: envMap{"GATEWAY_TOKEN": "canary"},
			config: Config{AllowRedirects: []string{other.URL + "/"}, Headers: http.Header{"X-Org": {"canary-org"}}, ForwardHeaders: []string{"X-User"}},
		}.newBinding(t, api.URL)
		ctx := caller.NewContext(t.Context(), &caller.Caller{Header: http.Header{"X-User": {"canary-user"}}})
		if _, err := callOperation(ctx, b, "POST"); err != nil {
			t.Fatal(err)
		}
		assertContains(t, api.listRequests()[0], "canary-org", "canary-user")
		assertContains(t, other.assertCountAndGetLastRequest(t, 1), "/file?sig=1", `{"a":1}`)
		assertNotContains(t, other.assertCountAndGetLastRequest(t, 1), "canary")
		assertNotContains(t, api.assertCountAndGetLastRequest(t, 2), "canary") // the redirect came from an untrusted origin
	}
}
