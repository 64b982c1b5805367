//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestFastAPI(t *testing.T) {
	for _, protocolVersion := range protocolVersions {
		t.Run("stdio/"+protocolVersion, func(t *testing.T) {
			testNotesTools(t, connectStdio(t, newGatewayCommand(t, "--spec", startNotesAPI(t)), protocolVersion))
		})
		t.Run("http/"+protocolVersion, func(t *testing.T) {
			address := allocateAddress(t)
			startServer(t, newGatewayCommand(t, "--spec", startNotesAPI(t)+"/docs", "--listen", address), address)
			testNotesTools(t, connectHTTP(t, "http://"+address+"/mcp", protocolVersion, nil))
		})
	}
}

// testNotesTools calls each tool of a newly started examples/fastapi.
func testNotesTools(t *testing.T, session *mcp.ClientSession) {
	expected := []string{"attach_file", "create_note", "delete_note", "get_note", "search_notes", "update_note"}
	if diff := cmp.Diff(expected, listToolNames(t, session)); diff != "" {
		t.Errorf("tools (-expected +actual):\n%s", diff)
	}
	for _, step := range []struct {
		name, tool, arguments string
		isError               bool
		expected              string
	}{
		{"a quoted integer", "search_notes", `{"top_k":"5"}`, false, `{"top_k":5,"notes":[{`},
		{"null for an optional parameter", "search_notes", `{"top_k":null}`, false, `{"top_k":10,`},
		{
			"a quoted body", "create_note", `{"title":"Ship","priority":"2","text":"soon","due":"March 5, 2027","tags":"[\"a\"]"}`,
			false, `{"title":"Ship","priority":2,"text":"soon","due":"2027-03-05","tags":["a"],"id":3}`,
		},
		{"null clears and absent keeps", "update_note", `{"note_id":"3","text":null}`, false, `"text":null,"due":"2027-03-05"`},
		{"a quoted null", "update_note", `{"note_id":3,"due":"None"}`, false, `"due":null`},
		{"text as a file", "attach_file", `{"note_id":3,"file":"hello","caption":"hi"}`, false, `"size":5,"caption":"hi"`},
		{"bytes as a file", "attach_file", `{"note_id":3,"file":"data:image/png;base64,AP8A"}`, false, `"size":3,"caption":null`},
		{"rejected by the gateway", "search_notes", `{"top_k":"many"}`, true, "top_k"},
		{"rejected by FastAPI", "create_note", `{"title":"  "}`, true, "422"},
		{"FastAPI's validation message", "create_note", `{"title":"  "}`, true, "title: Value error, title must not be blank"},
		{"no content", "delete_note", `{"note_id":3}`, false, "204"},
		{"not found", "get_note", `{"note_id":3}`, true, "note 3 not found"},
	} {
		if text, isError := callTool(t, session, step.tool, step.arguments); isError != step.isError || !strings.Contains(text, step.expected) {
			t.Errorf("%s: received %s (error: %t), expected %s (error: %t)", step.name, text, isError, step.expected, step.isError)
		}
	}
}

func TestFastAPIReload(t *testing.T) {
	source, err := os.ReadFile(resolveRepositoryPath(t, "examples", "fastapi", "app.py"))
	if err != nil {
		t.Fatal(err)
	}
	app := filepath.Join(t.TempDir(), "app.py")
	if err := os.WriteFile(app, source, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := newGatewayCommand(t, "--spec", startUvicorn(t, app, "--reload"))
	captureStderr(t, cmd)
	var isNotified atomic.Bool
	session := connectSession(t, &mcp.CommandTransport{Command: cmd}, initializeProtocolVersion, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { isNotified.Store(true) },
	})
	requireToolSuccess(t, session, "get_note", `{"note_id":1}`)
	isNotified.Store(false)

	const route = "\n\n@app.get(\"/double\")\ndef double(n: int) -> int:\n    return 2 * n\n"
	if err := os.WriteFile(app, append(source, route...), 0o600); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "notifications/tools/list_changed", isNotified.Load)
	waitUntil(t, "the new tool", func() bool { return slices.Contains(listToolNames(t, session), "double") })
	if actual := requireToolSuccess(t, session, "double", `{"n":"21"}`); actual != "42" {
		t.Errorf("double returned %s, expected 42", actual)
	}
}
