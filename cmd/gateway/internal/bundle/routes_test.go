package bundle

import (
	"testing"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestCanReachRoute(t *testing.T) {
	for _, test := range []struct {
		served, method, path string
		expected             bool
	}{
		{"/users/{name}", "GET", "/users/{id}/sessions", true},
		{"/users/{name}", "GET", "/Users/admin/", true},
		{"/users/{name}", "GET", "/users", true},
		{"/users/{name}", "GET", "/{tenant}/admin", true},
		{"/users/{name}/posts", "GET", "/users/{name}/keys/{key}", true},
		{"/users/{name}/a/b", "GET", "/users/admin/{+rest}", true},
		{"/users/{name}", "PUT", "/users/admin", false},
		{"/users/{name}", "GET", "/admin/keys", false},
		{"/users/{name}/posts", "GET", "/users/{name}/keys", false},
		{"/users/me", "GET", "/users/{name}", false},
	} {
		routes := newRouteSet([]*openapi.Operation{{Method: "GET", Path: test.served}})
		if actual := routes.canReach(test.method, test.path); actual != test.expected {
			t.Errorf("GET %s reaches %s %s: actual %t, expected %t", test.served, test.method, test.path, actual, test.expected)
		}
	}
}
