//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// resolveManifestScript prints the command of an unpacked bundle, as resolved by the library of the official mcpb tool.
const resolveManifestScript = `
import { readFileSync, realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
const [tool, directory] = process.argv.slice(1);
const { getMcpConfigForManifest } = await import(new URL("../index.js", pathToFileURL(realpathSync(tool))));
console.log(JSON.stringify(await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(directory + "/manifest.json")), extensionPath: directory,
  systemDirs: {}, pathSeparator: "/", userConfig: { gateway_header_x_key: "the user's key" },
})));
`

func TestBundle(t *testing.T) {
	file, directory := filepath.Join(t.TempDir(), "notes.mcpb"), filepath.Join(t.TempDir(), "with spaces")
	runCommand(t, newGatewayCommand(t, "bundle", "--spec", startNotesAPI(t), "--read-only", "--header", "X-Key: the author's key", "-o", file))
	runCommand(t, newCommand(t, "mcpb", "unpack", file, directory))
	if validationOutput := runCommand(t, newCommand(t, "mcpb", "validate", filepath.Join(directory, "manifest.json"))); !strings.Contains(validationOutput, "passes") {
		t.Errorf("mcpb validate printed: %s", validationOutput)
	}
	jsonFiles, _ := filepath.Glob(filepath.Join(directory, "*.json"))
	for _, name := range jsonFiles {
		if content, err := os.ReadFile(name); err != nil || strings.Contains(string(content), "author's key") {
			t.Errorf("%s contains the author's key, or cannot be read: %v", name, err)
		}
	}

	var launch struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	resolved := runCommand(t, newCommand(t, "node", "--input-type=module", "-e", resolveManifestScript, findExecutable(t, "mcpb"), directory))
	if err := json.Unmarshal([]byte(resolved), &launch); err != nil {
		t.Fatalf("%v: %s", err, resolved)
	}
	cmd := newCommand(t, launch.Command, launch.Args...)
	cmd.Dir, cmd.Env = "/", []string{}
	for name, value := range launch.Env {
		if strings.Contains(value, "${") {
			t.Errorf("%s is still a placeholder: %s", name, value)
		}
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	session := connectStdio(t, cmd, initializeProtocolVersion)
	if actual := session.InitializeResult().Instructions; !strings.Contains(actual, "Keep and search short notes.") {
		t.Errorf("the instructions lack the spec's summary: %s", actual)
	}
	if actual := strings.Join(listToolNames(t, session), " "); actual != "get_note search_notes" {
		t.Errorf("the tools are %s, expected only the read operations", actual)
	}
	if actual := requireToolSuccess(t, session, "search_notes", `{"top_k":"1"}`); !strings.HasPrefix(actual, `{"top_k":1,`) {
		t.Errorf("search_notes returned %s", actual)
	}
}
