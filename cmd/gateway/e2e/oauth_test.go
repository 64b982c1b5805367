//go:build e2e

package e2e

import (
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestFastAPIPasswordFlow(t *testing.T) {
	const variable = "GATEWAY_AUTH_OAUTH2PASSWORDBEARER"
	origin := startUvicorn(t, resolveRepositoryPath(t, "cmd", "gateway", "e2e", "testdata", "password_flow.py"))
	connectAs := func(t *testing.T, credentials string) *mcp.ClientSession {
		cmd := newGatewayCommand(t, "--spec", origin)
		cmd.Env = append(cmd.Env, variable+"="+credentials)
		return connectStdio(t, cmd, initializeProtocolVersion)
	}
	assertContains := func(t *testing.T, text string, fragments ...string) {
		t.Helper()
		for _, fragment := range fragments {
			if !strings.Contains(text, fragment) {
				t.Errorf("%q lacks %q", text, fragment)
			}
		}
	}

	t.Run("no credential", func(t *testing.T) {
		text, _ := callTool(t, connectAs(t, ""), "get_current_user", "{}")
		assertContains(t, text, "401", "set "+variable+" to user:password")
	})

	t.Run("wrong password", func(t *testing.T) {
		text, _ := callTool(t, connectAs(t, "ann:not-this-one"), "create_order", "{}")
		assertContains(t, text, variable, "REDACTED is not the password", "Nothing was sent")
	})

	t.Run("one login for all calls, and one more after the token is revoked", func(t *testing.T) {
		session := connectAs(t, "ann:p&ss: wörd")
		placeOrders := func() {
			var calls sync.WaitGroup
			for range 20 {
				calls.Go(func() {
					if result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "create_order"}); err != nil || result.IsError {
						t.Errorf("an order failed: %v %v", result, err)
					}
				})
			}
			calls.Wait()
		}
		placeOrders()
		assertContains(t, requireToolSuccess(t, session, "read_counts", "{}"), `{"logins":1,"orders":20}`)
		requireToolSuccess(t, session, "delete_sessions", "{}")
		placeOrders()
		assertContains(t, requireToolSuccess(t, session, "read_counts", "{}"), `{"logins":2,"orders":40}`)
		assertContains(t, requireToolSuccess(t, session, "get_current_user", "{}"), `{"user":"ann","token":"REDACTED"}`)
	})
}
