package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const pathToken = "4f9a1c77d2e04b6a"

// serveSpecBelowToken returns the URL of a directory named pathToken. Its spec has a relative server and needs a repair.
func serveSpecBelowToken(t *testing.T) string {
	spec := strings.NewReplacer(`"/v1"`, `"v1"`, `"integer"`, `"int"`).Replace(shopSpec)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, spec) }))
	t.Cleanup(server.Close)
	return server.URL + "/" + pathToken
}

func TestURLSecretsAreMaskedInCommandOutput(t *testing.T) {
	t.Parallel()
	d, spec := newInstallFixture(t), serveSpecBelowToken(t)+"/${TENANT}/openapi.json"
	for _, command := range [][]string{{"check", "--json"}, {"call", "list_items", "--dry-run"}} {
		output := string(d.runGateway([]string{"TENANT=acme-europe"}, append(command, "--spec", spec)...))
		if strings.Contains(output, pathToken) || strings.Contains(output, "acme-europe") || !strings.Contains(output, "/REDACTED/REDACTED/") {
			t.Errorf("%s: expected both path segments to be masked:\n%s", command[0], output)
		}
	}
}

func TestBundleOmitsSecretsOfSpecRequest(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	directory := serveSpecBelowToken(t)
	b := packFlags(t, "--spec", directory+"/openapi.json", "--spec-header", "X-Key: "+pathToken, "--base-url", directory+"/v1")
	for _, file := range b.Files {
		if strings.Contains(string(file.Content), pathToken) {
			t.Errorf("%s contains the token:\n%s", file.Name, file.Content)
		}
	}
	if b.Settings[len(b.Settings)-1].Variable != "GATEWAY_BASE_URL_PATH" {
		t.Errorf("settings = %+v, expected GATEWAY_BASE_URL_PATH last", b.Settings)
	}
}
