//go:build e2e

package e2e

import (
	"archive/zip"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func TestFastAPIDialect(t *testing.T) {
	origin := startUvicorn(t, resolveRepositoryPath(t, "cmd", "gateway", "e2e", "testdata", "echo_values.py"), "--root-path", "/proxy")
	cmd := newGatewayCommand(t, "--spec", origin)
	cmd.Env = append(cmd.Env, "GATEWAY_AUTH_APIKEYHEADER=key", "GATEWAY_AUTH_HTTPBEARER=token", "GATEWAY_AUTH_HTTPBASIC=user:password")
	session := connectStdio(t, cmd, initializeProtocolVersion)
	for _, c := range []struct{ tool, arguments, expected string }{
		{"echo_headers", `{"x-tag":["a,b","café"]}`, `["a,b","café"]`},
		{"echo_cookies", `{"first":" a,b; second=\"é\\101%20","second":"x"}`, `[" a,b; second=\"é\\101%20","x"]`},
		{"echo_form", `{"title":"é","file":"data:;base64,AP8A"}`, `["é","00ff00"]`},
		{"echo_durations", `{"timeout":3600,"delay":1.5}`, `["1:00:00","0:00:01.500000"]`},
		{"echo_durations", `{"timeout":"PT1M","delay":"P1D"}`, `["0:01:00","1 day, 0:00:00"]`},
		{"echo_credentials", `{}`, `["key","token","None"]`},
	} {
		assertEqual(t, c.tool, c.expected, requireToolSuccess(t, session, c.tool, c.arguments))
	}
	assertToolError(t, session, "echo_headers", `{"x-tag":["€"]}`, "Latin-1")

	callEchoHeaders := func(t *testing.T, flags ...string) string {
		arguments := append(append([]string{"call"}, flags...), "echo_headers", `{"x-tag":["é"]}`)
		return strings.Join(strings.Fields(runCommand(t, newGatewayCommand(t, arguments...))), "")
	}
	t.Run("a dry run shows Latin-1 as text", func(t *testing.T) {
		output := callEchoHeaders(t, "--spec", origin, "--dry-run")
		assertEqual(t, output+" contains the header value", true, strings.Contains(output, "é"))
	})
	t.Run("a mounted application keeps its mount path", func(t *testing.T) {
		assertEqual(t, "result", `["é"]`, callEchoHeaders(t, "--spec", origin+"/mounted"))
	})
	t.Run("a bundle has the same base URL", func(t *testing.T) {
		assertEqual(t, "result", `["é"]`, callEchoHeaders(t, "--spec", extractBundleSpec(t, "--spec", origin)))
		assertEqual(t, "result with --base-url", `["é"]`,
			callEchoHeaders(t, "--spec", extractBundleSpec(t, "--spec", origin, "--base-url", origin), "--base-url", origin))
	})
}

// extractBundleSpec builds a bundle with flags, and returns the path of a copy of its spec.
func extractBundleSpec(t *testing.T, flags ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "api.mcpb")
	runCommand(t, newGatewayCommand(t, append([]string{"bundle", "-o", file}, flags...)...))
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	spec, err := fs.ReadFile(archive, "openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	return writeTempFile(t, "openapi.json", string(spec))
}
