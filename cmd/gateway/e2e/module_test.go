//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const modulePath = "github.com/openapi-mcp/mcp-gateway"

// getGoEnv returns the output of `go env name` in the developer's environment.
func getGoEnv(t *testing.T, name string) string {
	t.Helper()
	return strings.TrimSpace(runCommand(t, exec.CommandContext(t.Context(), "go", "env", name)))
}

// newOfflineGoCommand is [newCommand] for the go command, with the developer's caches and no network.
func newOfflineGoCommand(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := newCommand(t, filepath.Join(getGoEnv(t, "GOROOT"), "bin", "go"), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "GOCACHE="+getGoEnv(t, "GOCACHE"), "GOMODCACHE="+getGoEnv(t, "GOMODCACHE"),
		"GOPROXY=off", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off", "TEST_TELEMETRY_DIR="+filepath.Join(sharedTempDirectory, "telemetry"))
	return cmd
}

// cloneRepository clones HEAD, so the clone contains only committed files.
func cloneRepository(t *testing.T) string {
	t.Helper()
	clone := filepath.Join(t.TempDir(), "clone")
	runCommand(t, newCommand(t, "git", "-c", "safe.directory=*", "clone", "--quiet", resolveRepositoryPath(t), clone))
	return clone
}

func TestAnotherModuleRunsTheExamples(t *testing.T) {
	clone, consumer := cloneRepository(t), t.TempDir()
	packages := []string{"coerce", "normalize", "gateway"}
	for _, name := range packages {
		copyExamples(t, filepath.Join(clone, name), filepath.Join(consumer, name))
	}
	// A temporary GOMODCACHE keeps this commit out of the developer's module cache, which is the GOPROXY for
	// dependencies.
	env := []string{
		"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw -mod=mod -trimpath", "GOPRIVATE=" + modulePath, "GONOPROXY=" + modulePath,
		"GOPROXY=file://" + filepath.ToSlash(filepath.Join(getGoEnv(t, "GOMODCACHE"), "cache", "download")),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + filepath.ToSlash(clone) + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
	}
	run := func(args ...string) string {
		cmd := newOfflineGoCommand(t, consumer, args...)
		cmd.Env = append(cmd.Env, env...)
		return runCommand(t, cmd)
	}
	run("mod", "init", "example.test/consumer")
	run("get", modulePath+"@"+strings.TrimSpace(runCommand(t, newCommand(t, "git", "-C", clone, "rev-parse", "HEAD"))))
	for _, name := range packages {
		if log := run("test", "-v", "-vet=off", "./"+name); !strings.Contains(log, "--- PASS: Example") {
			t.Errorf("no example of %s ran:\n%s", name, log)
		}
	}
}

// copyExamples copies the examples that a package's documentation shows, with their data.
func copyExamples(t *testing.T, from, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(to)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name != "testdata" && !strings.HasPrefix(name, "example") {
			if err := os.RemoveAll(filepath.Join(to, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestInstalledBinaryNeedsNoClone(t *testing.T) {
	clone, bin, backend := cloneRepository(t), t.TempDir(), startNotesAPI(t)
	install := newOfflineGoCommand(t, clone, "install", "./cmd/gateway")
	install.Env = append(install.Env, "GOBIN="+bin)
	runCommand(t, install)

	// The entry that `go run` writes must not point at its temporary binary either.
	runCommand(t, newOfflineGoCommand(t, clone, "run", "./cmd/gateway", "install", "cursor", "--scope", "project", "--spec", backend))
	text, err := os.ReadFile(filepath.Join(clone, ".cursor", "mcp.json"))
	var config struct {
		MCPServers map[string]struct{ Command string }
	}
	if err != nil || json.Unmarshal(text, &config) != nil {
		t.Fatalf("reading %s: %v", text, err)
	}
	copied := config.MCPServers["notes"].Command
	if !strings.Contains(copied, filepath.Join("mcp-gateway", "bin")) {
		t.Errorf("the entry runs %s", copied)
	}

	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	for _, binary := range []string{filepath.Join(bin, formatExecutableName("gateway")), copied} {
		call := newCommand(t, binary, "call", "--spec", backend, "search_notes", `{"top_k":"5"}`)
		call.Dir = "/"
		if actual := runCommand(t, call); !strings.Contains(strings.ReplaceAll(actual, " ", ""), `"top_k":5`) {
			t.Errorf("%s returned %s", binary, actual)
		}
	}
}
