//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func assertEqual[T any](t *testing.T, subject string, expected, actual T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("%s (-expected +actual):\n%s", subject, diff)
	}
}

// assertToolError calls a tool and fails the test unless the result is a tool error that contains expectedSubstring.
func assertToolError(t *testing.T, session *mcp.ClientSession, tool, arguments, expectedSubstring string) {
	t.Helper()
	if text, isError := callTool(t, session, tool, arguments); !isError || !strings.Contains(text, expectedSubstring) {
		t.Errorf("%s(%s) returned %.500s (isError: %t), expected an error that contains %q", tool, arguments, text, isError, expectedSubstring)
	}
}

// assertCommandFails runs cmd and fails the test unless the exit code is nonzero and the output contains expectedSubstring.
func assertCommandFails(t *testing.T, cmd *exec.Cmd, expectedSubstring string) {
	t.Helper()
	if combinedOutput, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(combinedOutput), expectedSubstring) {
		t.Errorf("%s printed %.500s (error: %v), expected a failure that contains %q", cmd, combinedOutput, err, expectedSubstring)
	}
}
