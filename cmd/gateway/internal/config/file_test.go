package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDecodeFileDropsNoSetting(t *testing.T) {
	tests := []struct{ name, content, expected string }{
		{"document markers", "---\r\nread-only: true\r\n---\r\n# end\r\n", "map[read-only:true]"},
		{"second document", "spec: a.yaml\n---\nread-only: true\n", "several YAML documents"},
		{"invalid second document", "spec: a.yaml\n---\nread-only: [\n", "several YAML documents"},
		{"tab", "include:\n\t- a\n", "line 2: the line is indented with a tab"},
		{"code fence", "```yaml\nspec: a.yaml\n```\n", "line 1: the line is a Markdown code fence"},
		{"duplicate YAML key", "exclude: a\nexclude: b\n", `"exclude" already defined`},
		{"keys that differ in case", "apis: [{exclude: a, Exclude: b}]\n", `"exclude" appears twice`},
		{"duplicate JSON key", `{"roles": [{"exclude": "a", "exclude": "b"}]}`, `duplicate object member name "exclude"`},
		{"JSON in Windows-1252", "{\"set\": \"color=gr\xfcn\"}", "invalid UTF-8"},
		{"JSON with a BOM and comments", "\ufeff{\"set\": \"color=grün\", // comment\n}", "map[set:color=grün]"},
	}
	for _, test := range tests {
		path := filepath.Join(t.TempDir(), "gateway.yaml")
		if err := os.WriteFile(path, []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if actual := fmt.Sprint(decodeFile(path)); !strings.Contains(actual, test.expected) {
			t.Errorf("%s: got %s, expected %s", test.name, actual, test.expected)
		}
	}
}
