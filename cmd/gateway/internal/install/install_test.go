package install

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func newTarget(t *testing.T, client string, scope Scope) Target {
	t.Helper()
	target, err := NewTarget(client, scope, newHost(t))
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func newHost(t *testing.T) Host {
	return Host{OS: "linux", Home: t.TempDir(), ProjectDirectory: t.TempDir(), Getenv: func(string) string { return "" }}
}

func newPetsServer() Server {
	return Server{Title: "Pets API", Command: "/bin/gateway", Args: []string{"--spec", "/pets.yaml"}}
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func mustInstall(t *testing.T, target Target, server Server) Report {
	t.Helper()
	report, err := target.InstallServer(server)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func readEntry(t *testing.T, target Target, name string) table {
	t.Helper()
	config, err := target.openConfig()
	if err != nil {
		t.Fatal(err)
	}
	entry, _ := config.servers[name].(table)
	return entry
}

func assertCommandLine(t *testing.T, target Target, expected ...any) {
	t.Helper()
	program, args := getEntryCommand(readEntry(t, target, "pets"))
	assertEqual(t, append([]any{program}, args...), expected)
}

func assertEqual[T any](t *testing.T, actual, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("error is %v, expected one with %q", err, expected)
	}
}

// listSampleConfigs returns a config with comments and another server, and some that do not parse.
func listSampleConfigs(client Client) (commented string, broken []string) {
	if client.Name == "codex" {
		return "# mine\nmodel = \"m\" # fast\n\n[mcp_servers.other]\ncommand = \"other\"\n",
			[]string{"[mcp_servers\n", "a = 1\na = 2\n", "mcp_servers = 3\n", "[[mcp_servers]]\n"}
	}
	key := `"` + client.serversKey + `"`
	return "// mine\n{\n\t" + key + ": {\n\t\t\"other\": {\"command\": \"other\"} // keep\n\t},\n\t\"id\": 9007199254740993,\n}\n",
		[]string{"{" + key + ": {", "[]", "{} {}", "{" + key + ": []}", "\xff\xfe{\x00}\x00"}
}

func TestEveryClientAndStateOfItsConfig(t *testing.T) {
	for _, client := range listClients() {
		commented, broken := listSampleConfigs(client)
		t.Run(client.Name+"/missing", func(t *testing.T) {
			target := newTarget(t, client.Name, User)
			report := mustInstall(t, target, newPetsServer())
			assertEqual(t, report, Report{Outcome: Added, Name: "pets", File: report.File, Steps: []string{client.restartHint}})
			assertCommandLine(t, target, "/bin/gateway", "--spec", "/pets.yaml")
		})
		t.Run(client.Name+"/empty", func(t *testing.T) {
			for _, content := range []string{"", " \n", byteOrderMark} {
				target := newTarget(t, client.Name, User)
				writeFile(t, target.path, content)
				mustInstall(t, target, newPetsServer())
				assertCommandLine(t, target, "/bin/gateway", "--spec", "/pets.yaml")
			}
		})
		t.Run(client.Name+"/commented", func(t *testing.T) {
			for _, content := range []string{commented, byteOrderMark + strings.ReplaceAll(commented, "\n", "\r\n")} {
				assertRoundTrip(t, newTarget(t, client.Name, User), content)
			}
		})
		t.Run(client.Name+"/broken", func(t *testing.T) {
			for _, content := range broken {
				target := newTarget(t, client.Name, User)
				path := writeFile(t, target.path, content)
				_, err := target.InstallServer(newPetsServer())
				assertErrorContains(t, err, path+" was not modified")
				_, err = target.UninstallServer("pets")
				assertErrorContains(t, err, path+" was not modified")
				assertEqual(t, readFile(t, path), content)
				assertEqual(t, fileExists(path+backupSuffix), false)
			}
		})
		t.Run(client.Name+"/already installed", func(t *testing.T) {
			target, server := newTarget(t, client.Name, User), newPetsServer()
			path := mustInstall(t, target, server).File
			assertEqual(t, mustInstall(t, target, server).Outcome, Unchanged)
			assertEqual(t, fileExists(path+backupSuffix), false)
			server.Args = append(server.Args, "--read-only")
			assertEqual(t, mustInstall(t, target, server).Outcome, Updated)
			assertCommandLine(t, target, "/bin/gateway", "--spec", "/pets.yaml", "--read-only")
			assertEqual(t, target.ListServerNames(), []string{"pets"})
		})
	}
}

// assertRoundTrip checks that installing and uninstalling restores the original bytes.
func assertRoundTrip(t *testing.T, target Target, content string) {
	t.Helper()
	path := writeFile(t, target.path, content)
	assertEqual(t, readFile(t, mustInstall(t, target, newPetsServer()).Backup), content)
	assertCommandLine(t, target, "/bin/gateway", "--spec", "/pets.yaml")
	if edited := readFile(t, path); strings.Contains(content, "\r") {
		assertEqual(t, strings.Count(edited, "\r\n"), strings.Count(edited, "\n"))
	}
	if _, err := target.UninstallServer("pets"); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, readFile(t, path), content)
}

func TestUninstallUndoesTheLayoutThatInstallAdded(t *testing.T) {
	for client, contents := range map[string][]string{
		"cursor": {"", "{}", `{"mcpServers":{"a":{}}}`, "{\n  \"theme\": 1\n}\n", "{\"mcpServers\": {\"a\": {},\n\n}}\n// end"},
		"codex":  {`model = "m"`, "model = \"m\"\n\n\n", "a = {b = 1,\n  c = 2}\n"},
	} {
		for _, content := range contents {
			assertRoundTrip(t, newTarget(t, client, User), content)
			assertRoundTrip(t, newTarget(t, client, Project), content)
		}
	}
}

func TestUninstallKeepsALaterComment(t *testing.T) {
	target := newTarget(t, "cursor", User)
	writeFile(t, target.path, "{}")
	mustInstall(t, target, newPetsServer())
	writeFile(t, target.path, "// later\n"+readFile(t, target.path))
	_, err := target.UninstallServer("pets")
	assertEqual(t, err, nil)
	assertEqual(t, readFile(t, target.path), "// later\n{\n  \"mcpServers\": {}\n}\n")
}

func TestBackupOfAProjectFileStaysOutOfTheProject(t *testing.T) {
	const content = `{"mcpServers": {"other": {"env": {"KEY": "hunter2"}}}}`
	target := newTarget(t, "claude-code", Project)
	writeFile(t, target.path, content)
	assertEqual(t, readFile(t, mustInstall(t, target, newPetsServer()).Backup), content)
	files, err := os.ReadDir(target.host.ProjectDirectory)
	assertEqual(t, err, nil)
	assertEqual(t, len(files), 1)
}

func TestSecrets(t *testing.T) {
	server := newPetsServer()
	server.Env = map[string]string{"GATEWAY_HEADER": "X-Key: ${KEY}"}
	server.Secrets = []Secret{{Name: "KEY", Value: "hunter2", Purpose: "a key"}}
	for _, test := range []struct {
		client   string
		scope    Scope
		expected table
	}{
		{"claude-desktop", User, table{"GATEWAY_HEADER": "X-Key: ${KEY}", "KEY": "hunter2"}},
		{"codex", User, table{"GATEWAY_HEADER": "X-Key: ${KEY}", "KEY": "hunter2"}},
		{"gemini-cli", User, table{"GATEWAY_HEADER": "X-Key: [dollar]{KEY}", escapedVariable: "1", "KEY": "hunter2"}},
		{"claude-code", Project, table{"GATEWAY_HEADER": "X-Key: [dollar]{KEY}", escapedVariable: "1", "KEY": "${KEY:-}"}},
		{"cursor", Project, table{"GATEWAY_HEADER": "X-Key: [dollar]{KEY}", escapedVariable: "1", "KEY": "${env:KEY}"}},
		{"vscode", Project, table{"GATEWAY_HEADER": "X-Key: [dollar]{KEY}", escapedVariable: "1", "KEY": "${env:KEY}"}},
		{"gemini-cli", Project, table{"GATEWAY_HEADER": "X-Key: [dollar]{KEY}", escapedVariable: "1", "KEY": "${KEY}"}},
		{"opencode", Project, table{"GATEWAY_HEADER": "X-Key: ${KEY}", "GATEWAY_FROM_KEY": "KEY"}},
		{"qwen-code", Project, table{"GATEWAY_HEADER": "X-Key: [dollar]{KEY}", escapedVariable: "1", "GATEWAY_FROM_KEY": "KEY"}},
		{"codex", Project, table{"GATEWAY_HEADER": "X-Key: ${KEY}"}},
	} {
		t.Run(test.client+"/"+string(test.scope), func(t *testing.T) {
			target := newTarget(t, test.client, test.scope)
			report := mustInstall(t, target, server)
			entry := readEntry(t, target, "pets")
			assertEqual(t, getEntryEnv(entry), test.expected)
			if test.client == "codex" && test.scope == Project {
				assertEqual[any](t, entry["env_vars"], []any{"KEY"})
			}
			assertEqual(t, strings.HasPrefix(report.Steps[0], "KEY is a key. Set it"), test.scope == Project)
			assertEqual(t, mustInstall(t, target, server).Outcome, Unchanged)
			printed, _, err := target.FormatEntry(server)
			if err != nil || strings.Contains(string(printed), "hunter2") || !strings.Contains(string(printed), "KEY") {
				t.Errorf("Print gave %s, %v", printed, err)
			}
		})
	}
}

func TestEscapedValueRoundTripsWithoutExpansion(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"$", "{", "}", "%", "A", "[", "]", "dollar]", "env:", "file:", dollar, percent, bracket, brace})
	rapid.Check(t, func(t *rapid.T) {
		client := rapid.SampledFrom(listClients()).Draw(t, "client")
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		escaped := client.escapeValue(text)
		if unescapeValue(escaped) != text || client.expansionPattern != nil && client.expansionPattern.MatchString(escaped) {
			t.Errorf("%q is written as %q and read as %q", text, escaped, unescapeValue(escaped))
		}
	})
}

func TestCredentialsAreDroppedWhenBackendChanges(t *testing.T) {
	target, server := newTarget(t, "cursor", User), newPetsServer()
	server.Env = map[string]string{"HTTPS_PROXY": "proxy"}
	server.Secrets = []Secret{{Name: "GATEWAY_TOKEN", Value: "for production"}}
	mustInstall(t, target, server)
	server.Args, server.Env = append(server.Args, "--base-url", "http://127.0.0.1:1"), nil
	server.Secrets = []Secret{{Name: "GATEWAY_TOKEN", Missing: true}}
	report := mustInstall(t, target, server)
	assertEqual[any](t, readEntry(t, target, "pets")["env"], table{"HTTPS_PROXY": "proxy"})
	assertEqual(t, strings.HasPrefix(report.Steps[0], "GATEWAY_TOKEN is"), true)
}

func TestNewKeyInTheSpecURLUpdatesTheNamedEntry(t *testing.T) {
	target, server := newTarget(t, "cursor", User), newPetsServer()
	server.Args, server.Env = nil, map[string]string{"GATEWAY_SPEC": "http://127.0.0.1:1/?key=${KEY}"}
	for _, key := range []string{"old", "new"} {
		server.Secrets = []Secret{{Name: "KEY", Value: key, IsAddress: true, InSpecURL: true}}
		server.Name = mustInstall(t, target, server).Name
	}
	assertEqual(t, target.ListServerNames(), []string{"pets"})
}

func TestEntryWithALiteralQueryValueIsUpdated(t *testing.T) {
	target, server := newTarget(t, "cursor", User), newPetsServer()
	writeFile(t, target.path, `{"mcpServers": {"mine": {"command": "gateway", "args": ["--spec", "http://127.0.0.1:1/?format=json"],
		"env": {"GATEWAY_TOKEN": "kept"}}}}`)
	server.Args, server.Env = nil, map[string]string{"GATEWAY_SPEC": "http://127.0.0.1:1/?format=${GATEWAY_SPEC_FORMAT}"}
	server.Secrets = []Secret{{Name: "GATEWAY_SPEC_FORMAT", Value: "json", IsAddress: true, InSpecURL: true}}
	assertEqual(t, mustInstall(t, target, server).Name, "mine")
	assertEqual[any](t, readEntry(t, target, "mine")["env"].(table)["GATEWAY_TOKEN"], "kept")
}

func TestProjectEntriesReadSeparateTokens(t *testing.T) {
	target, server := newTarget(t, "cursor", Project), newPetsServer()
	server.Secrets = []Secret{{Name: "GATEWAY_TOKEN"}}
	for _, spec := range []string{"/a.yaml", "/b.yaml", "/a.yaml", "/b.yaml"} {
		server.Args = []string{"--spec", spec}
		mustInstall(t, target, server)
	}
	assertEqual[any](t, readEntry(t, target, "pets")["env"], table{"GATEWAY_TOKEN": "${env:GATEWAY_TOKEN}"})
	assertEqual[any](t, readEntry(t, target, "pets-2")["env"], table{"GATEWAY_TOKEN": "${env:GATEWAY_TOKEN_FOR_PETS_2}"})
}

func TestReinstallKeepsWhatTheUserAdded(t *testing.T) {
	target := newTarget(t, "claude-desktop", User)
	writeFile(t, target.path, `{"mcpServers": {"mine": {"command": "/old/gateway", "args": ["--spec", "/pets.yaml"],
		"disabled": true, "env": {"GATEWAY_TOKEN": "kept", "GATEWAY_HEADER_OLD": "1"}}}}`)
	server := newPetsServer()
	server.Secrets, server.Obsolete = []Secret{{Name: "GATEWAY_TOKEN", Missing: true}}, []string{"GATEWAY_HEADER*"}
	report := mustInstall(t, target, server)
	assertEqual(t, report.Steps, []string{target.client.restartHint})
	assertEqual(t, readEntry(t, target, "mine"), table{
		"command": "/bin/gateway", "args": []any{"--spec", "/pets.yaml"}, "disabled": true, "env": table{"GATEWAY_TOKEN": "kept"},
	})
}

func TestNameConflicts(t *testing.T) {
	target := newTarget(t, "claude-desktop", User)
	writeFile(t, target.path, `{"mcpServers": {"pets": {"command": "npx"},
		"pets-2": {"command": "gateway", "args": ["--spec", "/other.yaml"], "env": {"GATEWAY_TOKEN": "of the other API"}}}}`)
	server := newPetsServer()
	assertEqual(t, mustInstall(t, target, server).Name, "pets-3")

	server.Name = "pets"
	_, err := target.InstallServer(server)
	assertErrorContains(t, err, "not the gateway")

	server.Name = "pets-2"
	mustInstall(t, target, server)
	assertEqual(t, readEntry(t, target, "pets-2"), table{"command": "/bin/gateway", "args": []any{"--spec", "/pets.yaml"}})

	_, err = target.UninstallServer("cats")
	assertErrorContains(t, err, "it has pets, pets-2, pets-3")
}

func TestModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	mode := func(path string) os.FileMode {
		info, err := os.Lstat(path)
		if err != nil {
			t.Fatal(err)
		}
		return info.Mode()
	}
	server := newPetsServer()
	server.Secrets = []Secret{{Name: "KEY", Value: "hunter2"}}
	assertEqual(t, mode(mustInstall(t, newTarget(t, "cursor", User), server).File), 0o600)
	assertEqual(t, mode(mustInstall(t, newTarget(t, "cursor", Project), server).File), 0o644)

	target := newTarget(t, "claude-code", User)
	path := writeFile(t, target.path, "{}")
	assertEqual(t, os.Chmod(path, 0o664), nil)
	report := mustInstall(t, target, server)
	assertEqual(t, []os.FileMode{mode(path), mode(report.Backup)}, []os.FileMode{0o664, 0o600})
	assertEqual(t, strings.Contains(report.Steps[0], "chmod 600"), true)
	assertEqual(t, os.Chmod(path, 0o464), nil)
	_, err := target.UninstallServer("pets")
	assertErrorContains(t, err, "read-only")

	// A dangling symlink into a dotfiles repository.
	target = newTarget(t, "claude-code", User)
	writeFile(t, filepath.Join(target.host.Home, "dotfiles", ".git", "HEAD"), "")
	link := filepath.Join(target.host.Home, ".claude.json")
	assertEqual(t, os.Symlink("dotfiles/claude.json", link), nil)
	mustInstall(t, target, server)
	assertEqual(t, mode(link).Type(), os.ModeSymlink)
	assertEqual[any](t, readEntry(t, target, "pets")["env"], table{"KEY": "${KEY:-}"})
}

func TestNewDirectoryUnderSymlinkIntoRepositoryGetsNoSecret(t *testing.T) {
	target, server := newTarget(t, "vscode", User), newPetsServer()
	server.Secrets = []Secret{{Name: "KEY", Value: "hunter2"}}
	writeFile(t, filepath.Join(target.host.Home, "dotfiles", ".git", "HEAD"), "")
	writeFile(t, filepath.Join(target.host.Home, "dotfiles", "config", "other"), "")
	if err := os.Symlink("dotfiles/config", filepath.Join(target.host.Home, ".config")); err != nil {
		t.Skip(err)
	}
	mustInstall(t, target, server)
	assertEqual[any](t, readEntry(t, target, "pets")["env"], table{"KEY": "${env:KEY}"})
}

func TestChangeByAnotherProgramIsNotOverwritten(t *testing.T) {
	target := newTarget(t, "cursor", User)
	path := writeFile(t, target.path, "{}")
	file, err := target.readFile()
	assertEqual(t, err, nil)
	writeFile(t, path, `{"theirs": 1}`)
	_, err = file.replaceText([]byte(`{"ours": 1}`))
	assertErrorContains(t, err, "another program keeps modifying")
	assertEqual(t, readFile(t, path), `{"theirs": 1}`)
}

func TestConcurrentInstallsLoseNoEntry(t *testing.T) {
	target, names := newTarget(t, "cursor", User), strings.Fields("a b c d e f g h")
	var group sync.WaitGroup
	for _, name := range names {
		group.Go(func() {
			server := newPetsServer()
			server.Name = name
			_, err := target.InstallServer(server)
			assertEqual(t, err, nil)
		})
	}
	group.Wait()
	assertEqual(t, target.ListServerNames(), names)
}

func TestVariableConflictIsReported(t *testing.T) {
	for _, client := range []string{"cursor", "codex"} {
		target, server := newTarget(t, client, Project), newPetsServer()
		server.Secrets = []Secret{{Name: "KEY"}}
		mustInstall(t, target, server)
		assertEqual(t, len(mustInstall(t, target, server).Steps), 2)
		server.Args = []string{"--spec", "/other.yaml"}
		assertEqual(t, strings.HasPrefix(mustInstall(t, target, server).Steps[1], "The server pets gets KEY too."), true)
	}
}

func TestTemporaryBinaryIsCopied(t *testing.T) {
	for _, directory := range []string{"go-build123/b001/exe", "cache/ab/" + strings.Repeat("ab", 32) + "-d"} {
		target, server := newTarget(t, "cursor", User), newPetsServer()
		server.Command = writeFile(t, filepath.Join(t.TempDir(), directory, "gateway"), "machine code")
		persistentPath := filepath.Join(target.host.Home, ".config", "mcp-gateway", "bin", "gateway")
		assertEqual(t, mustInstall(t, target, server).Binary, persistentPath)
		assertEqual[any](t, readEntry(t, target, "pets")["command"], persistentPath)
		assertEqual(t, readFile(t, persistentPath), "machine code")
	}
}

func TestConfigPaths(t *testing.T) {
	const store = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	const roaming = "AppData/Roaming/Claude/claude_desktop_config.json"
	const storeMark = "AppData/Local/Packages/Claude_abc/Settings/settings.dat"
	for _, test := range []struct {
		client, os, variable string
		files                []string
		expected             string
	}{
		{"Claude Desktop", "darwin", "", nil, "Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude-desktop", "linux", "", nil, ".config/Claude/claude_desktop_config.json"},
		{"claude-desktop", "windows", "", nil, roaming},
		{"claude-desktop", "windows", "", []string{storeMark}, store},
		{"claude-desktop", "windows", "", []string{storeMark, roaming}, roaming},
		{"claude-desktop", "windows", "", []string{store, roaming}, store},
		{"claude-code", "darwin", "", nil, ".claude.json"},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR", nil, "moved/.claude.json"},
		{"cursor", "windows", "", nil, ".cursor/mcp.json"},
		{"vs-code", "darwin", "", nil, "Library/Application Support/Code/User/mcp.json"},
		{"vscode", "windows", "APPDATA", nil, "moved/Code/User/mcp.json"},
		{"vscode", "linux", "XDG_CONFIG_HOME", nil, "moved/Code/User/mcp.json"},
		{"gemini", "linux", "", nil, ".gemini/settings.json"},
		{"gemini-cli", "linux", "GEMINI_CLI_HOME", nil, "moved/.gemini/settings.json"},
		{"codex", "linux", "", nil, ".codex/config.toml"},
		{"codex", "linux", "CODEX_HOME", nil, "moved/config.toml"},
		{"opencode", "darwin", "", nil, ".config/opencode/opencode.json"},
		{"opencode", "linux", "XDG_CONFIG_HOME", []string{"moved/opencode/opencode.jsonc"}, "moved/opencode/opencode.jsonc"},
		{"qwen", "linux", "", nil, ".qwen/settings.json"},
		{"qwen-code", "linux", "QWEN_HOME", nil, "moved/settings.json"},
	} {
		host := newHost(t)
		home := host.Home
		host.OS = test.os
		host.Getenv = func(name string) string { return map[string]string{test.variable: filepath.Join(home, "moved")}[name] }
		for _, file := range test.files {
			writeFile(t, filepath.Join(home, file), "")
		}
		target, err := NewTarget(test.client, User, host)
		assertEqual(t, err, nil)
		assertEqual(t, mustInstall(t, target, newPetsServer()).File, filepath.Join(home, test.expected))
	}
	_, err := NewTarget("claude-desktop", Project, newHost(t))
	assertErrorContains(t, err, "no config for a project")
}

func TestDeriveServerName(t *testing.T) {
	for title, expected := range map[string]string{
		"Swagger Petstore - OpenAPI 3.0": "petstore",
		"GitHub v3 REST API":             "github",
		"my_cool service":                "my-cool",
		"Café Météo":                     "cafe-meteo",
		"Meteorological Office":          "meteorologi",
		"天気":                             "api",
	} {
		assertEqual(t, DeriveServerName(title), expected)
	}
	assertEqual(t, addNumberSuffix("meteorologi", 12), "meteorol-12")
}
