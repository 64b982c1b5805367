package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func newSampleBundle() *Bundle {
	return &Bundle{
		Name: "pets", Title: "Pets", Version: "v2", Description: "All pets.", Author: "Pet shop",
		Binaries: []Binary{{OS: "darwin", content: []byte("mac")}, {OS: "windows", content: []byte("win")}},
		Files:    []File{{"openapi.json", []byte("{}")}},
		Args:     []string{"--spec", RootDirectory + "/openapi.json"},
		Settings: []Setting{
			{Variable: "GATEWAY_TOKEN", Description: "A token.", Required: true},
			{Variable: "GATEWAY_AUTH_API_KEY", Description: "A key."},
		},
	}
}

const sampleManifest = `{
	"manifest_version": "0.3", "name": "pets", "display_name": "Pets", "version": "2.0.0", "description": "All pets.",
	"author": {"name": "Pet shop"}, "tools_generated": true, "compatibility": {"platforms": ["darwin", "win32"]},
	"server": {"type": "binary", "entry_point": "server/darwin/gateway", "mcp_config": {
		"command": "${__dirname}/server/darwin/gateway", "args": ["--spec", "${__dirname}/openapi.json"],
		"env": {"GATEWAY_TOKEN": "${user_config.gateway_token}", "GATEWAY_AUTH_API_KEY": "${user_config.gateway_auth_api_key}"},
		"platform_overrides": {"win32": {"command": "${__dirname}/server/windows/gateway.exe"}}}},
	"user_config": {
		"gateway_token": {"type": "string", "title": "Token", "description": "A token.", "sensitive": true, "required": true},
		"gateway_auth_api_key": {"type": "string", "title": "Auth api key", "description": "A key.", "sensitive": true, "required": false, "default": ""}}
}`

func TestZip(t *testing.T) {
	content, err := newSampleBundle().EncodeZip()
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := newSampleBundle().EncodeZip(); !bytes.Equal(content, again) {
		t.Error("a second run gave other bytes")
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	modes := map[string]fs.FileMode{}
	for _, file := range archive.File {
		modes[file.Name] = file.Mode()
	}
	expectedModes := map[string]fs.FileMode{"manifest.json": 0o644, "openapi.json": 0o644, "server/darwin/gateway": 0o755, "server/windows/gateway.exe": 0o755}
	if diff := cmp.Diff(expectedModes, modes); diff != "" {
		t.Errorf("files (-expected +actual):\n%s", diff)
	}
	manifest, _ := fs.ReadFile(archive, "manifest.json")
	var actual, expected any
	if json.Unmarshal(manifest, &actual) != nil || json.Unmarshal([]byte(sampleManifest), &expected) != nil {
		t.Fatalf("not JSON: %s", manifest)
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("manifest (-expected +actual):\n%s", diff)
	}
}

func TestReadBinaries(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if binary, err := readBinary(self); err != nil || binary.OS != runtime.GOOS || binary.Arch != runtime.GOARCH {
		t.Errorf("actual %s/%s, %v", binary.OS, binary.Arch, err)
	}
	for second, expected := range map[string]string{"bundle.go": "not a gateway binary", self: "two binaries are for " + runtime.GOOS} {
		if _, err := ReadBinaries([]string{self, second}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error is %v, expected %s", err, expected)
		}
	}
}

func TestSemanticVersion(t *testing.T) {
	for version, expected := range map[string]string{"1.2.3": "1.2.3", "v2": "2.0.0", "2026-03-01": "2026.3.1", "latest": "1.0.0", "0.1.0.9": "0.1.0"} {
		if actual := toSemanticVersion(version); actual != expected {
			t.Errorf("semanticVersion(%q) = %s, expected %s", version, actual, expected)
		}
	}
}
