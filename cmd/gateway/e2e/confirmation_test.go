//go:build e2e && unix

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestConfirmationWithGitea(t *testing.T) {
	const currentVersion, legacyVersion = "2026-07-28", "2025-06-18"
	account := startGitea(t).createUser(t, "ann")
	flags := []string{
		"--spec", account.origin + "/swagger.v1.json", "--base-url", account.baseURL,
		"--header", "Authorization: token " + account.token, "--confirm", "writes",
	}
	address := allocateAddress(t)
	startServer(t, newGatewayCommand(t, append([]string{"--listen", address, "--legacy-sse"}, flags...)...), address)
	restClient{baseURL: "http://" + address}.waitUntilReady(t, "/readyz")
	for i, tc := range []struct {
		name, version string
		transport     mcp.Transport
		canAsk        bool
	}{
		{"stdio", currentVersion, &mcp.CommandTransport{Command: newGatewayCommand(t, flags...)}, true},
		{"stdio", legacyVersion, &mcp.CommandTransport{Command: newGatewayCommand(t, flags...)}, true},
		{"SSE", legacyVersion, &mcp.SSEClientTransport{Endpoint: "http://" + address + "/sse"}, true},
		{"HTTP", currentVersion, &mcp.StreamableClientTransport{Endpoint: "http://" + address + "/mcp"}, true},
		{"HTTP", legacyVersion, &mcp.StreamableClientTransport{Endpoint: "http://" + address + "/mcp"}, false},
	} {
		t.Run(tc.name+" "+tc.version, func(t *testing.T) {
			repository := fmt.Sprint("shop", i)
			issuesPath := account.createRepository(t, repository) + "/issues"
			session := connectSession(t, tc.transport, tc.version, &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					message := request.Params.Message
					if !strings.Contains(message, "POST "+account.baseURL+issuesPath+"\n") || strings.Contains(message, account.token) {
						t.Errorf("the prompt lacks the request line or contains the token: %s", message)
					}
					if strings.Contains(message, `{"title":"approved"}`) {
						return &mcp.ElicitResult{Action: "accept"}, nil
					}
					return &mcp.ElicitResult{Action: "decline"}, nil
				},
			})
			formatArguments := func(title string) string {
				return formatDispatchArguments("issueCreateIssue", fmt.Sprintf(`{"owner":"ann","repo":%q,"title":%q}`, repository, title))
			}
			type issue struct{ Title string }
			expected := []issue{}
			if tc.canAsk {
				assertToolError(t, session, "call_write_operation", formatArguments("other"), "declined")
				requireToolSuccess(t, session, "call_write_operation", formatArguments("approved"))
				expected = []issue{{"approved"}}
			} else {
				assertToolError(t, session, "call_write_operation", formatArguments("approved"), "cannot ask")
			}
			assertEqual(t, "issues", expected, requestJSON[[]issue](t, account.restClient, http.MethodGet, issuesPath, ""))
		})
	}
}
