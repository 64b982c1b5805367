//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestReadmeCommands runs each shell line of the README as a new user would, with the FastAPI example as the API.
func TestReadmeCommands(t *testing.T) {
	readme, err := os.ReadFile(resolveRepositoryPath(t, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	origin, address, directory := startNotesAPI(t), allocateAddress(t), t.TempDir()
	binDirectory := filepath.Join(directory, "bin")
	spec := runCommand(t, newGatewayCommand(t, "normalize", "--spec", origin, "--format", "yaml")) + "servers: [{url: '" + origin + "'}]\n"
	if err := os.WriteFile(filepath.Join(directory, "api.yaml"), []byte(spec), 0o600); err != nil {
		t.Fatal(err)
	}

	commandCount := 0
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(readme), -1) {
		for line := range strings.Lines(block[1]) {
			line, _, _ = strings.Cut(strings.NewReplacer("http://127.0.0.1:8000", origin, "127.0.0.1:8080", address).Replace(line), "#")
			words := strings.Fields(line)
			t.Log(line)
			commandCount++
			if words[0] == "make" {
				runMake(t, words[1], binDirectory)
				continue
			}
			cmd := newCommand(t, filepath.Join(binDirectory, words[0]), words[1:]...)
			cmd.Dir = directory
			if strings.Contains(line, "--listen") {
				startServer(t, cmd, address)
				requireToolSuccess(t, connectHTTP(t, "http://"+address+"/mcp", discoverProtocolVersion, nil), "search_notes", `{"top_k":"5"}`)
			} else {
				runCommand(t, cmd)
			}
		}
	}
	if commandCount == 0 {
		t.Error("the README has no commands")
	}
}

// runMake runs a make target. The target test is a dry run, since CI runs it separately.
func runMake(t *testing.T, target, binDirectory string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), findExecutable(t, "make"), "-C", resolveRepositoryPath(t), target)
	if target == "test" {
		cmd.Args = append(cmd.Args, "--dry-run")
	}
	cmd.Env = append(os.Environ(), "GOBIN="+binDirectory)
	runCommand(t, cmd)
}
