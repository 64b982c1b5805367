package normalize_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

func TestOverlays(t *testing.T) {
	const a, b = `'/a':{'get':{'tags':['x','y','z'],'x-n':1}}`, `'/b':{'get':{'x-n':2}}`
	tests := []struct{ name, actions, expected, err string }{
		{"merge", `{target: "$.paths['/a'].get", update: {tags: [w], x-n: 9007199254740993, summary: s}}`, `{'/a':{'get':{'tags':['x','y','z','w'],'x-n':9007199254740993,'summary':'s'}},` + b + `}`, ""},
		{"append", `{target: "$..tags", update: w}`, `{'/a':{'get':{'tags':['x','y','z','w'],'x-n':1}},` + b + `}`, ""},
		{"replace a scalar", `{target: "$.paths['/b'].get['x-n']", update: 3}`, `{` + a + `,'/b':{'get':{'x-n':3}}}`, ""},
		{"remove items", `{target: "$..tags[0,2]", remove: true}`, `{'/a':{'get':{'tags':['y'],'x-n':1}},` + b + `}`, ""},
		{"filter in another file", `{target: "$.paths.*[?@['x-n'] > 1]", remove: true}`, `{` + a + `,'/b':{}}`, ""},
		{"later actions see earlier ones", `{target: $.paths, update: {/c: {}}}, {target: "$.paths['/c']", copy: "$.paths['/b']"}, {target: "$.paths['/a','/b']", remove: true}`, `{'/c':{'get':{'x-n':2}}}`, ""},
		{"reference from the spec's directory", `{target: $.paths, update: {/c: {$ref: b.yaml}}}`, `{` + a + `,` + b + `,'/c':{'get':{'x-n':2}}}`, ""},
		{"bad target", `{target: "$.paths[", remove: true}`, "", "overlay.yaml:2: target"},
		{"remove without a match", `{target: "$.paths['/typo']", remove: true}`, "", "overlay.yaml:2: the overlay's target $.paths['/typo'] matches nothing"},
		{"hide without a match", `{target: $.typo, update: {delete: {x-mcp: {hidden: true}}}}`, "", "removes or hides must match"},
		{"x-mcp target without a match", `{target: "$.typo['x-mcp']", update: {hidden: true}}`, "", "removes or hides must match"},
		{"misspelled remove", `{target: $.paths, remvoe: true}`, "", `unknown key "remvoe"`},
		{"second document", "{target: $.info, update: {}}]\n---\noverlay: 1.1.0\nactions: [{target: $.paths, remove: true}", "", "several YAML documents"},
		{"no target", `{remove: true}`, "", "needs a JSONPath"},
		{"wrong kind", `{target: $.info, update: text}`, "", "cannot be merged"},
		{"doubling", strings.Repeat(`{target: "$..tags", copy: "$..tags"}, `, 40) + `{target: $}`, "", "overlay.yaml:2: the overlays write more than the limit"},
		{"deepening", `{target: "$..tags", update: ` + strings.Repeat("[", 509) + strings.Repeat("]", 509) + `}`, "", "overlay.yaml:2: nesting is deeper"},
		{"document root", `{target: $, remove: true}`, "", "document root"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			directory := writeFiles(t, map[string]string{
				"api.yaml": buildSpec("3.1.0", "paths: {"+a+", /b: {$ref: b.yaml}}"), "b.yaml": "get: {x-n: 2}",
				"o/overlay.yaml": "overlay: 1.1.0\nactions: [" + test.actions + ", {target: $.gone, update: {}}]",
			})
			doc, err := normalize.Load(t.Context(), filepath.Join(directory, "api.yaml"), &normalize.Options{Overlays: []string{filepath.Join(directory, "o/overlay.yaml")}})
			if test.err != "" || err != nil {
				if test.err == "" || err == nil || !strings.Contains(err.Error(), test.err) {
					t.Fatalf("actual %v, expected %q", err, test.err)
				}
				return
			}
			assertJSON(t, doc.Root().Get("paths"), test.expected)
			assertDiagnostic(t, doc.Diagnostics(), "overlay.yaml:2: ignored: the overlay's target $.gone matches nothing")
		})
	}
}

func TestPublishedOverlays(t *testing.T) {
	sets, _ := filepath.Glob(filepath.Join(getDataDirectory(t, "TESTDATA_DIR"), "oai/overlay/compliant-sets/*/overlay.yaml"))
	if len(sets) == 0 {
		t.Fatal("no overlay sets")
	}
	for _, overlay := range sets {
		set := filepath.Dir(overlay)
		t.Run(filepath.Base(set), func(t *testing.T) {
			decode := func(name string, overlays ...string) (decoded map[string]any) {
				doc := loadSpec(t, filepath.Join(set, name), &normalize.Options{Overlays: overlays})
				if err := json.Unmarshal(doc.Root().AppendJSON(nil), &decoded); err != nil {
					t.Fatal(err)
				}
				return decoded
			}
			if diff := cmp.Diff(decode("output.yaml"), decode("openapi.yaml", overlay)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
