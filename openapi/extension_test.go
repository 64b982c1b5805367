package openapi_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestUnreadableExtensionIsRejected(t *testing.T) {
	const misplaced = "x-mcp is supported only on"
	const modern, swagger = "openapi: 3.1.0\n", "swagger: '2.0'\n"
	for text, expected := range map[string]string{
		modern + "paths: {/a: {delete: {x-mcp: {hidden: yes}}}}":                              `:2: x-mcp.hidden must be true or false, without quotes, but is "yes"`,
		modern + "paths: {/a: {delete: {x-mcp: {hidden: 'true'}}}}":                           "x-mcp.hidden must be true or false",
		modern + "paths: {/a: {delete: {x-mcp: {hidden: }}}}":                                 "but is null",
		modern + "paths: {/a: {delete: {x-mcp: {hiden: true}}}}":                              `unknown key "hiden"; the keys at this level are description, hidden, name, readOnly`,
		modern + "paths: {/a: {delete: {x-mcp: hidden}}}":                                     "x-mcp must be an object, true or false",
		modern + "paths: {/a: {get: {x-mcp: {readOnly: no}}}}":                                "x-mcp.readOnly must be true or false",
		modern + "paths: {/a: {get: {x-mcp: {name: [a]}}}}":                                   "x-mcp.name must be a string, but is an array",
		modern + "paths: {/a: {x-mcp: {hidden: 1}, get: {}}}":                                 "but is 1",
		modern + "paths: {/a: {x-mcp: {name: a}, get: {}}}":                                   `unknown key "name"`,
		modern + "paths: {/a: {parameters: [{name: q, in: query, x-mcp: {Hidden: true}}]}}":   `unknown key "Hidden"`,
		modern + "components: {parameters: {q: {name: q, in: query, x-mcp: {hidden: on}}}}":   "x-mcp.hidden must be",
		modern + "x-base: &b {x-mcp: {hidden: yes}}\npaths: {/a: {get: {<<: *b}}}":            "x-mcp.hidden must be",
		modern + "x-mcp: {hidden: true}\npaths: {}":                                           misplaced,
		modern + "paths: {x-mcp: false}":                                                      misplaced,
		modern + "tags: [{name: admin, x-mcp: false}]\npaths: {}":                             misplaced,
		modern + "components: {schemas: {A: {properties: {admin: {x-mcp: {hidden: true}}}}}}": misplaced,
		modern + "paths: {/a: {get: {parameters: [{$ref: '#/components/parameters/q', x-mcp: {hiden: true}}]}}}\n" +
			"components: {parameters: {q: {name: q, in: query}}}": `unknown key "hiden"`,
		`{"openapi": "3.1.0", "components": {"schemas": {"A": {"items": {"x-mcp": false}}}}}`:                misplaced,
		modern + "x-base: &b {x-mcp: false}\ncomponents: {schemas: {A: {items: *b}}}":                        misplaced,
		swagger + "paths: {/a: {post: {parameters: [{name: q, in: formData, type: string, x-mcp: false}]}}}": misplaced,
		swagger + "paths: {/a: {post: {parameters: [{name: q, in: query, type: string, x-mcp: 'no'}]}}}":     "x-mcp must be an object",
	} {
		if _, err := openapi.New(parseDocument(t, text), nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s\nerror is %v, expected %q", text, err, expected)
		}
	}
}

func TestDataNamedLikeTheExtensionIsAccepted(t *testing.T) {
	api := loadAPI(t, `openapi: 3.1.0
x-mcp: {protocolVersion: '2025-06-18', tools: []}
paths:
  /a:
    x-mcp: false
    get:
      x-mcp: true
      parameters: [{name: x-mcp, in: header, schema: {properties: {x-mcp: {type: string}}}, example: {x-mcp: 1}}]
      responses: {'200': {description: x-mcp, headers: {x-mcp: {schema: {type: string}}}}}
`, nil)
	if len(api.Operations) != 1 {
		t.Errorf("operation count is %d, expected 1", len(api.Operations))
	}
}

func TestExtensionIsCheckedInOverlaysAndReferencedFiles(t *testing.T) {
	directory := t.TempDir()
	for name, text := range map[string]string{
		"plain.yaml":   "openapi: 3.1.0\npaths: {/a: {delete: {}}}",
		"overlay.yaml": "overlay: 1.0.0\nactions: [{target: '$.paths.*.delete', update: {x-mcp: {hiden: true}}}]",
		"split.yaml":   "openapi: 3.1.0\npaths: {/a: {$ref: item.yaml}}",
		"item.yaml":    "delete: {x-mcp: {hiden: true}}",
	} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for spec, opts := range map[string]*normalize.Options{"split.yaml": nil, "plain.yaml": {Overlays: []string{filepath.Join(directory, "overlay.yaml")}}} {
		doc, err := normalize.Load(t.Context(), filepath.Join(directory, spec), opts)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := openapi.New(doc, nil); err == nil || !strings.Contains(err.Error(), `unknown key "hiden"`) {
			t.Errorf("%s: error is %v, expected an unknown key", spec, err)
		}
	}
}
