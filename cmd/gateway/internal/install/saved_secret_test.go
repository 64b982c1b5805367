package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSecretThatGeminiExpandsIsSavedOutsideTheProject(t *testing.T) {
	const value = "pa$$word $HOME"
	target, server := newTarget(t, "gemini-cli", Project), newPetsServer()
	server.Secrets = []Secret{{Name: "KEY", Value: value}, {Name: "PLAIN", Value: "hunter2"}}
	report := mustInstall(t, target, server)
	assertEqual(t, strings.Contains(readFile(t, report.File), "word"), false)
	directory := target.host.getSavedSecretsDirectory(getSavedSecretsID(getEntryEnv(readEntry(t, target, "pets"))))
	assertEqual(t, readFile(t, filepath.Join(directory, "KEY")), value)
	assertEqual(t, fileExists(filepath.Join(directory, "PLAIN")), false)
	assertEqual(t, mustInstall(t, target, server).Outcome, Unchanged)

	if _, err := target.UninstallServer("pets"); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, fileExists(directory), false)
}

func TestSavedSecretsIDCannotNameAnotherDirectory(t *testing.T) {
	target := newTarget(t, "gemini-cli", Project)
	kept := writeFile(t, filepath.Join(target.host.getStateDirectory(), "backups", "file"), "")
	writeFile(t, target.path, `{"mcpServers": {"pets": {"command": "gateway", "env": {"`+savedSecretsVariable+`": "../backups"}}}}`)
	if _, err := target.UninstallServer("pets"); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, fileExists(kept), true)
}

func TestSavedSecretReplacesOnlyItsOwnExpansion(t *testing.T) {
	const saved = "pa$$word-${HOME}.1"
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	host, err := DetectHost()
	assertEqual(t, err, nil)
	writeFile(t, filepath.Join(host.getSavedSecretsDirectory("ab12"), "KEY"), saved)
	t.Setenv(savedSecretsVariable, "ab12")
	for received, expected := range map[string]string{"pa$-/home/a.1": saved, "rotated": "rotated", "pa$-/home/a.2": "pa$-/home/a.2", "": ""} {
		t.Setenv("KEY", received)
		restoreSavedSecrets()
		assertEqual(t, os.Getenv("KEY"), expected)
	}
}
