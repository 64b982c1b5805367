package install

import (
	"strings"
	"testing"
)

func parseConfig(clientName, text string) (*clientConfig, error) {
	client, err := findClient(clientName)
	if err != nil {
		return nil, err
	}
	c := &clientConfig{configFile: &configFile{path: "config", content: []byte(text)}, client: client}
	c.root, c.servers, err = client.decodeConfig(c.getText())
	return c, err
}

var editCases = []struct{ name, client, before, set, removed string }{{
	name: "only a comment", client: "cursor",
	before: "// none yet",
	set:    "// none yet\n{\n  \"mcpServers\": {\n    \"x\": {\n      \"command\": \"g\"\n    }\n  }\n}\n",
}, {
	name: "null servers", client: "cursor",
	before: "{\n    \"mcpServers\": null\n}\n",
	set:    "{\n    \"mcpServers\": {\n        \"x\": {\n            \"command\": \"g\"\n        }\n    }\n}\n",
}, {
	name: "comments on every side", client: "cursor",
	before:  "{\"mcpServers\": {\n \"a\": 1, // of a\n // above\n \"x\": {\"command\": \"old\" /* inside */}, // after\n \"b\": 2\n}}\n",
	set:     "{\"mcpServers\": {\n \"a\": 1, // of a\n // above\n \"x\": {\"command\": \"g\" /* inside */}, // after\n \"b\": 2\n}}\n",
	removed: "{\"mcpServers\": {\n \"a\": 1, // of a\n // above\n  // after\n \"b\": 2\n}}\n",
}, {
	name: "repeated name", client: "cursor",
	before:  `{"mcpServers": {"x": {"command": "1"}, "a": 1, "x": {"command": "2"}}}` + "\n",
	set:     `{"mcpServers": {"x": {"command": "1"}, "a": 1, "x": {"command": "g"}}}` + "\n",
	removed: `{"mcpServers": { "a": 1}}` + "\n",
}, {
	name: "sub-tables and comments", client: "codex",
	before:  "[mcp_servers.'x'] # head\ncommand = \"old\" # why\ntimeout = 5\n\n[mcp_servers.x.env]\nA = \"1\"\n\n# of y\n[mcp_servers.y]\n",
	set:     "[mcp_servers.'x'] # head\ncommand = 'g'\n# why\ntimeout = 5\n\n# of y\n[mcp_servers.y]\n",
	removed: "# head\n# why\n\n# of y\n[mcp_servers.y]\n",
}, {
	name: "a header inside a string", client: "codex",
	before: "note = \"\"\"\n[mcp_servers.x]\n\"\"\"",
	set:    "note = \"\"\"\n[mcp_servers.x]\n\"\"\"\n\n[mcp_servers.x]\ncommand = 'g'\n",
}, {
	name: "inline entry", client: "codex",
	before:  "[mcp_servers]\nx = {command = \"old\", timeout = 5}\ny.command = \"y\"\n",
	set:     "[mcp_servers]\ny.command = \"y\"\n\n[mcp_servers.x]\ncommand = 'g'\ntimeout = 5\n",
	removed: "[mcp_servers]\ny.command = \"y\"\n",
}}

var sampleFields = []entryField{{"command", "g"}, {"env", nil}}

func TestEdits(t *testing.T) {
	for _, test := range editCases {
		t.Run(test.name, func(t *testing.T) {
			config, err := parseConfig(test.client, test.before)
			if err != nil {
				t.Fatal(err)
			}
			text, err := config.encodeWithFields("x", sampleFields)
			assertEqual(t, err, nil)
			assertEqual(t, string(text), test.set)
			if test.removed != "" {
				text, err = config.encodeWithoutEntry("x")
				assertEqual(t, err, nil)
				assertEqual(t, string(text), test.removed)
			}
		})
	}
}

func TestInlineServersAreNotEdited(t *testing.T) {
	config, err := parseConfig("codex", `mcp_servers = {y = {command = "y"}}`)
	assertEqual(t, err, nil)
	_, err = config.encodeWithFields("x", sampleFields)
	assertErrorContains(t, err, "edit it by hand")
	_, err = config.encodeWithoutEntry("y")
	assertErrorContains(t, err, "edit it by hand")
}

func TestSpecialCharactersRoundTrip(t *testing.T) {
	const specialCharacters = "C:\\Users\\O'Neil \"é\" <&>\n]#\t\x01"
	for _, client := range ListClientNames() {
		target, server := newTarget(t, client, User), newPetsServer()
		server.Args = append(server.Args, specialCharacters)
		server.Env = map[string]string{"A.B": specialCharacters}
		mustInstall(t, target, server)
		entry := readEntry(t, target, "pets")
		assertCommandLine(t, target, "/bin/gateway", "--spec", "/pets.yaml", specialCharacters)
		assertEqual(t, getEntryEnv(entry), table{"A.B": specialCharacters})
	}
}

// FuzzEdit relies on the check that follows each edit: any JSON that parses can be edited, and no TOML panics.
func FuzzEdit(f *testing.F) {
	for _, test := range editCases {
		f.Add(test.before)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, client := range []string{"cursor", "codex"} {
			config, err := parseConfig(client, text)
			if err != nil {
				continue
			}
			_, setErr := config.encodeWithFields("x", sampleFields)
			_, removeErr := config.encodeWithoutEntry("x")
			if client == "cursor" && (setErr != nil || removeErr != nil) {
				t.Errorf("editing %q: %v, %v", text, setErr, removeErr)
			}
		}
	})
}

func BenchmarkEdit(b *testing.B) {
	for name, projects := range map[string]int{"small": 1000, "ten times": 10000} {
		text := `{"history": [` + strings.Repeat(`{"path": "/some/project", "cost": 1.5},`, projects) + `]}`
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				config, _ := parseConfig("claude-code", text)
				if _, err := config.encodeWithFields("x", sampleFields); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
