package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/zalando/go-keyring"
)

const firstReleaseDirectory = "testdata/first_release"

func readFirstReleaseFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(firstReleaseDirectory, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func writeFileWithParents(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFirstReleaseConfigFileWorks(t *testing.T) {
	fixture := newInstallFixture(t)
	fixture.writeFile("gateway.yaml", readFirstReleaseFile(t, "gateway.yaml"))
	fixture.assertToolCall(clientEntry{
		Command: "gateway", Args: []string{"--config", filepath.Join(fixture.project, "gateway.yaml")},
		Env: map[string]string{"BACKEND": fixture.backend, "TENANT": "north", "GATEWAY_TOKEN": "shop-token"},
	}, "list_items", "/v2/items?limit=5&shop_key=fixed Bearer shop-token north eu")
}

func TestFirstReleaseClientEntryWorks(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the config paths are those of Linux")
	}
	executable, err := exec.LookPath("gateway")
	if err != nil {
		t.Fatal(err)
	}
	for _, client := range []struct {
		name, configPath string
		unmarshal        func([]byte, any) error
	}{
		{"claude-desktop", ".config/Claude/claude_desktop_config.json", json.Unmarshal},
		{"codex", ".codex/config.toml", toml.Unmarshal},
	} {
		t.Run(client.name, func(t *testing.T) {
			fixture := newInstallFixture(t)
			original := strings.NewReplacer("@GATEWAY@", executable, "@PROJECT@", fixture.project, "@BACKEND@", fixture.backend).
				Replace(readFirstReleaseFile(t, "clients/"+filepath.Base(client.configPath)))
			writeFileWithParents(t, filepath.Join(fixture.home, client.configPath), original)
			parseEntries := func(text string) map[string]clientEntry {
				var config struct {
					MCPServers map[string]clientEntry `toml:"mcp_servers"`
				}
				if err := client.unmarshal([]byte(text), &config); err != nil {
					t.Fatal(err)
				}
				return config.MCPServers
			}
			fixture.assertToolCall(parseEntries(original)["shop"], "list_items", "/v1/items?limit=5&shop_key=fixed Bearer shop-token north eu-${HOME}")

			// Installing the spec again updates that entry, and keeps its token.
			entry, updated := fixture.runInstall(nil, client.name, "--spec", "api.json", "--base-url", fixture.backend+"/v1", "--read-only")
			if len(parseEntries(updated)) != 1 {
				t.Errorf("expected one entry in %s", updated)
			}
			fixture.assertToolCall(entry, "list_items", "/v1/items?limit=5 Bearer shop-token")
		})
	}
}

// startLoginBackend serves the API and token endpoint of oauth.yaml. The API accepts only a refreshed token, so a call
// needs the saved refresh token, token URL and client. The port is fixed because the login's name is a hash of the origin.
func startLoginBackend(t *testing.T) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:19481")
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		clientID, secret, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/token" && clientID == "saved-client" && secret == "saved-secret" && r.FormValue("refresh_token") == "saved-refresh-token":
			fmt.Fprint(w, `{"access_token":"refreshed-token","token_type":"Bearer"}`)
		case r.Header.Get("Authorization") == "Bearer refreshed-token":
			fmt.Fprint(w, `{"authorized":true}`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})}}
	server.Start()
	t.Cleanup(server.Close)
}

func TestFirstReleaseLoginWorks(t *testing.T) {
	const loginName = "4f3a3bc1d58ae82908ce759312e1e865"
	startLoginBackend(t)
	for _, location := range []string{"file", "keyring"} {
		t.Run(location, func(t *testing.T) {
			keyring.MockInit()
			record := readFirstReleaseFile(t, "logins/"+loginName+".json")
			if location == "keyring" {
				if err := keyring.Set("mcp-gateway", loginName, record); err != nil {
					t.Fatal(err)
				}
				record = `{"version":1}`
			}
			configDirectory := t.TempDir()
			t.Setenv("XDG_CONFIG_HOME", configDirectory)
			writeFileWithParents(t, filepath.Join(configDirectory, "mcp-gateway", "logins", loginName+".json"), record)

			var output strings.Builder
			root := newRootCommand()
			root.SetArgs([]string{"call", "get_profile", "--spec", filepath.Join(firstReleaseDirectory, "oauth.yaml")})
			root.SetOut(&output)
			root.SetErr(t.Output())
			if err := root.ExecuteContext(t.Context()); err != nil || strings.TrimSpace(output.String()) != `{"authorized":true}` {
				t.Errorf("call printed %q and returned %v, expected an authorized response", &output, err)
			}
		})
	}
}
