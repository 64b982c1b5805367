//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// startConformanceAPI serves testdata/conformance/openapi.yaml, and returns a copy of that file which POST /change edits.
func startConformanceAPI(t *testing.T) (spec, origin string) {
	t.Helper()
	original, err := os.ReadFile(filepath.Join("testdata", "conformance", "openapi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	spec = filepath.Join(t.TempDir(), "openapi.yaml")
	var revision atomic.Int64
	updateSpec := func() {
		added := "  /added:\n    get: {operationId: added_" + strconv.FormatInt(revision.Add(1), 10) + "}\n"
		if err := os.WriteFile(spec, []byte(string(original)+added), 0o600); err != nil {
			t.Error(err)
		}
	}
	updateSpec()

	mux := http.NewServeMux()
	addRoute := func(pattern string, status int, mediaType, body string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		})
	}
	addRoute("/", http.StatusOK, "text/plain", "Some text.")
	addRoute("/image", http.StatusOK, "image/png", "\x89PNG\r\n\x1a\n")
	addRoute("/audio", http.StatusOK, "audio/wav", "RIFF\x04\x00\x00\x00WAVE")
	addRoute("/binary", http.StatusOK, "application/octet-stream", "\x00\x01\xff")
	addRoute("/error", http.StatusInternalServerError, "text/plain", "This operation always fails.")
	mux.HandleFunc("POST /change", func(http.ResponseWriter, *http.Request) { updateSpec() })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return spec, server.URL
}

// The suite fails on an unexpected failure, and on an expected failure that passes.
func TestConformance(t *testing.T) {
	for _, protocolVersion := range protocolVersions {
		t.Run(protocolVersion, func(t *testing.T) {
			spec, origin := startConformanceAPI(t)
			address := allocateAddress(t)
			startServer(t, newGatewayCommand(t, "--spec", spec, "--base-url", origin, "--listen", address), address)

			suite := newCommand(t, "conformance", "server", "--url", "http://"+address+"/mcp",
				"--suite", "all", "--spec-version", protocolVersion,
				"--expected-failures", resolveRepositoryPath(t, "cmd", "gateway", "e2e", "testdata", "conformance", protocolVersion+".yaml"))
			suite.Dir = t.TempDir()
			_, summary, found := strings.Cut(runCommand(t, suite), "=== SUMMARY ===")
			if !found || !strings.Contains(summary, "tools-call-simple-text") {
				t.Fatal("the suite ran no scenarios")
			}
			t.Log(summary)
		})
	}
}
