package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Host is the machine whose clients are configured.
type Host struct {
	OS               string // as in runtime.GOOS
	Home             string
	ProjectDirectory string // the working directory
	Getenv           func(string) string
}

// DetectHost returns the machine that runs this process.
func DetectHost() (Host, error) {
	home, homeErr := os.UserHomeDir()
	directory, err := os.Getwd()
	return Host{OS: runtime.GOOS, Home: home, ProjectDirectory: directory, Getenv: os.Getenv}, cmp.Or(homeErr, err)
}

// Scope selects one of a client's config files.
type Scope string

// The scopes.
const (
	User    Scope = "user"    // applies to all of the user's projects
	Project Scope = "project" // in the project directory, where others may read it
)

// Client describes how one MCP client is configured.
type Client struct {
	Name  string // on the command line
	Title string // in messages

	userFile        func(Host) string
	projectFile     string // empty if the client has no project config
	hasJSONCVariant bool   // the client also reads each file with the extension .jsonc
	format          configFormat
	serversKey      string
	entryType       string // the value of an entry's "type", or empty
	// hasCommandArray selects "command": [PATH, ARGS...] and "environment", in place of "command", "args" and "env".
	hasCommandArray bool
	strictJSON      bool // the client cannot read comments or trailing commas

	// A client passes its own environment variables to a server in at most one of three ways.
	referenceFormat   string // the format of a reference inside a value
	forwardKey        string // the entry's key for an array of variable names
	inheritsVariables bool   // the server inherits all; see sourceVariablePrefix

	expansionPattern        *regexp.Regexp // matches what the client may expand as a variable reference
	expandsReferencedValues bool           // see savedSecretsVariable

	restartHint        string // how to make the client load a new entry
	projectRestartHint string // overrides restartHint for the project scope
}

// listClients lists the supported clients.
func listClients() []Client {
	braced := regexp.MustCompile(`\$\{`)
	return []Client{{
		Name: "claude-desktop", Title: "Claude Desktop",
		userFile: findClaudeDesktopConfig,
		format:   jsonFormat{}, serversKey: "mcpServers", strictJSON: true,
		restartHint: "Quit Claude Desktop fully, then open it again.",
	}, {
		Name: "claude-code", Title: "Claude Code",
		userFile:    func(h Host) string { return filepath.Join(h.getDirectory("CLAUDE_CONFIG_DIR"), ".claude.json") },
		projectFile: ".mcp.json",
		format:      jsonFormat{}, serversKey: "mcpServers", entryType: "stdio", strictJSON: true,
		// Without the empty default, an unset variable would arrive as the unexpanded reference.
		referenceFormat: "${%s:-}", expansionPattern: braced,
		restartHint:        "Start a new Claude Code session; /mcp shows the server.",
		projectRestartHint: "Start Claude Code in this directory and approve the server.",
	}, {
		Name: "cursor", Title: "Cursor",
		userFile:    func(h Host) string { return filepath.Join(h.Home, ".cursor", "mcp.json") },
		projectFile: ".cursor/mcp.json",
		format:      jsonFormat{}, serversKey: "mcpServers", entryType: "stdio",
		referenceFormat: "${env:%s}", expansionPattern: braced,
		restartHint: "Restart Cursor, and check that the server is enabled in its MCP settings.",
	}, {
		Name: "vscode", Title: "VS Code",
		userFile:    func(h Host) string { return filepath.Join(h.getAppDataDirectory(), "Code", "User", "mcp.json") },
		projectFile: ".vscode/mcp.json",
		format:      jsonFormat{}, serversKey: "servers", entryType: "stdio",
		referenceFormat: "${env:%s}", expansionPattern: braced,
		restartHint: `In VS Code, run "MCP: List Servers" and start the server.`,
	}, {
		Name: "gemini-cli", Title: "Gemini CLI",
		userFile: func(h Host) string {
			return filepath.Join(h.getDirectory("GEMINI_CLI_HOME"), ".gemini", "settings.json")
		},
		projectFile: ".gemini/settings.json",
		format:      jsonFormat{}, serversKey: "mcpServers",
		// It also reads $NAME and, on Windows, %NAME%.
		referenceFormat: "${%s}", expansionPattern: regexp.MustCompile(`\$|%(\w+%)+`), expandsReferencedValues: true,
		restartHint: "Start a new Gemini CLI session in a directory that it trusts; /mcp shows the server.",
	}, {
		Name: "codex", Title: "Codex",
		userFile:    func(h Host) string { return filepath.Join(h.getDirectory("CODEX_HOME", ".codex"), "config.toml") },
		projectFile: ".codex/config.toml",
		format:      tomlFormat{}, serversKey: "mcp_servers",
		forwardKey:         "env_vars",
		restartHint:        "Start a new Codex session; /mcp shows the server.",
		projectRestartHint: "Start Codex in this directory and trust the project; /mcp shows the server.",
	}, {
		Name: "opencode", Title: "opencode",
		userFile: func(h Host) string {
			return filepath.Join(h.getDirectory("XDG_CONFIG_HOME", ".config"), "opencode", "opencode.json")
		},
		projectFile: "opencode.json", hasJSONCVariant: true,
		format: jsonFormat{}, serversKey: "mcp", entryType: "local", hasCommandArray: true,
		// Its {env:NAME} pastes a value into the file's text, where a quote or backslash would be JSON syntax.
		inheritsVariables: true, expansionPattern: regexp.MustCompile(`\{(env|file):`),
		restartHint: "Start a new opencode session; 'opencode mcp list' shows the server.",
	}, {
		Name: "qwen-code", Title: "Qwen Code",
		userFile:    func(h Host) string { return filepath.Join(h.getDirectory("QWEN_HOME", ".qwen"), "settings.json") },
		projectFile: ".qwen/settings.json",
		format:      jsonFormat{}, serversKey: "mcpServers",
		// Its ${NAME} stays unexpanded if the variable is not set, and would be sent as the secret.
		inheritsVariables: true, expansionPattern: regexp.MustCompile(`\$`),
		restartHint:        "Start a new Qwen Code session; /mcp shows the server.",
		projectRestartHint: "Start Qwen Code in this directory and approve the server; /mcp shows it.",
	}}
}

// ListClientNames lists the clients that [NewTarget] knows.
func ListClientNames() []string {
	var names []string
	for _, client := range listClients() {
		names = append(names, client.Name)
	}
	return names
}

// findClient looks a client up by its name, its title, or the name of its command.
func findClient(name string) (Client, error) {
	commands := map[string]string{"gemini": "gemini-cli", "code": "vscode", "qwen": "qwen-code"}
	plain := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	lower := strings.ToLower(name)
	for _, client := range listClients() {
		if plain(client.Name) == plain(cmp.Or(commands[lower], lower)) {
			return client, nil
		}
	}
	return Client{}, fmt.Errorf("unknown client %q: choose one of %s", name, strings.Join(ListClientNames(), ", "))
}

// getConfigPath returns the path of the client's config file, which need not exist.
func (c Client) getConfigPath(h Host, scope Scope) (string, error) {
	switch {
	case scope == User:
		return filepath.Abs(c.selectVariant(c.userFile(h)))
	case scope != Project:
		return "", fmt.Errorf("unknown scope %q: choose %s or %s", scope, User, Project)
	case c.projectFile == "":
		return "", fmt.Errorf("%s has no config for a project: use --scope %s", c.Title, User)
	}
	return c.selectVariant(filepath.Join(h.ProjectDirectory, filepath.FromSlash(c.projectFile))), nil
}

// selectVariant returns the .jsonc sibling of path if only that exists.
func (c Client) selectVariant(path string) string {
	if c.hasJSONCVariant && !fileExists(path) && fileExists(path+"c") {
		return path + "c"
	}
	return path
}

// getDirectory returns the value of variable or, if that is empty, the path inHome under the home directory.
func (h Host) getDirectory(variable string, inHome ...string) string {
	return cmp.Or(h.Getenv(variable), filepath.Join(h.Home, filepath.Join(inHome...)))
}

// getAppDataDirectory returns the directory in which desktop programs store their settings.
func (h Host) getAppDataDirectory() string {
	switch h.OS {
	case "darwin":
		return filepath.Join(h.Home, "Library", "Application Support")
	case "windows":
		return h.getDirectory("APPDATA", "AppData", "Roaming")
	}
	return h.getDirectory("XDG_CONFIG_HOME", ".config")
}

// getStateDirectory returns the directory of the gateway's own files.
func (h Host) getStateDirectory() string {
	return filepath.Join(h.getAppDataDirectory(), "mcp-gateway")
}

// findClaudeDesktopConfig returns the config path. The Microsoft Store build has a virtualized roaming directory: it
// reads the file there if it exists, else the ordinary one, and creates new files there.
func findClaudeDesktopConfig(h Host) string {
	name := filepath.Join("Claude", "claude_desktop_config.json")
	var candidates []string
	if h.OS == "windows" {
		packages := filepath.Join(h.getDirectory("LOCALAPPDATA", "AppData", "Local"), "Packages")
		entries, _ := os.ReadDir(packages) // missing if no Store build is installed
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "Claude_") {
				candidates = append(candidates, filepath.Join(packages, entry.Name(), "LocalCache", "Roaming", name))
			}
		}
	}
	candidates = append(candidates, filepath.Join(h.getAppDataDirectory(), name))
	return candidates[max(0, slices.IndexFunc(candidates, fileExists))]
}
