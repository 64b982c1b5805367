package normalize_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

func TestFileEncodingsAndFormats(t *testing.T) {
	const json = "{\n\t\"openapi\": \"3.1.0\",\n\t\"info\": {\"title\": \"Caf\u00e9\", \"version\": \"1\"}\n}\n"
	const yaml = "openapi: 3.1.0\n# comment\ninfo: {title: Caf\u00e9, version: '1'}\n"
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	files := map[string]string{
		"tabs.json": json, "json.yaml": json, "yaml.json": yaml, "bom.json": "\uFEFF" + json, "bom.yaml": "\uFEFF" + yaml,
		"crlf.json": strings.ReplaceAll(json, "\n", "\r\n"), "crlf.yaml": strings.ReplaceAll(yaml, "\n", "\r\n"),
		"le.json": utf16(unicode.LittleEndian, json), "be.yaml": utf16(unicode.BigEndian, yaml),
		"flow.yaml": strings.Replace(json, `"info"`, "info", 1), "odd name #1%.txt": yaml,
	}
	directory := writeFiles(t, files)
	for name := range files {
		t.Run(name, func(t *testing.T) {
			doc := loadSpec(t, filepath.Join(directory, name), nil)
			assertJSON(t, doc.Root(), `{'openapi':'3.1.0','info':{'title':'Café','version':'1'},'paths':{}}`)
			if file, line := doc.At(doc.Root().Get("info")); file != filepath.Join(directory, name) || line != 3 {
				t.Errorf("info is at %s:%d", file, line)
			}
		})
	}
}

func TestInvalidUTF8IsReported(t *testing.T) {
	assertDiagnostic(t, parseSpec(t, "openapi: 3.1.0\ninfo: {title: Caf\xe9, version: '1'}").Diagnostics(), ":2: repaired: bytes that are not UTF-8")
}

func TestYAMLValues(t *testing.T) {
	doc := parseSpec(t, `
openapi: 3.0
x-a: &a {one: 1, two: 2}
x-b: &b {two: b, three: b}
x-v:
  text: [NO, on, 2027-01-02, 12:30, 1_000, 1.2.3, .inf, !!str 1, "1"]
  numbers: [1.0, +1, .5, 1., 0x1F, 0o17, 007, -0, 1e3, 123456789012345678901234567890]
  others: [~, True, !!int "3"]
  200: {<<: [*a, *b], one: own}
  "<<": *a
`)
	assertJSON(t, doc.Root().Get("x-v"), `{
		'text':['NO','on','2027-01-02','12:30','1_000','1.2.3','.inf','1','1'],
		'numbers':[1.0,1,0.5,1,31,15,7,-0,1e3,123456789012345678901234567890],
		'others':[null,true,3], '200':{'one':'own','two':2,'three':'b'}, '<<':{'one':1,'two':2}}`)
}

func TestYAMLDirectiveAndSurrogatePairs(t *testing.T) {
	doc := parseSpec(t, "# note\n%YAML 1.2\n---\nopenapi: 3.1.0\n"+`x-v: ["\uD83D\uDE00", "\\uD83D"]`)
	assertJSON(t, doc.Root().Get("x-v"), `['😀','\\uD83D']`)
	if _, line := doc.At(doc.Root().Get("x-v")); line != 5 {
		t.Errorf("x-v is on line %d", line)
	}
}

func TestInvalidFiles(t *testing.T) {
	bomb := []byte("openapi: 3.1.0\nx-0: &a0 [x, x, x]\n")
	for i := range 30 {
		bomb = fmt.Appendf(bomb, "x-%d: &a%d [*a%d, *a%[3]d, *a%[3]d]\n", i+1, i+1, i)
	}
	nested := func(n int, inner string) string { return strings.Repeat("[", n) + inner + strings.Repeat("]", n) }
	tests := []struct{ name, text, expected string }{
		{"comma.json", "{\"openapi\": \"3.1.0\",\n\"paths\": {},\n}", ":2: JSON does not allow a trailing comma"},
		{"comment.json", "{\n// note\n\"openapi\": \"3.1.0\"}", ":2: JSON does not allow comments"},
		{"banner.json", "/* note */\n{\"openapi\": \"3.1.0\"}", ":1: JSON does not allow comments"},
		{"fence.yaml", "```yaml\nopenapi: 3.1.0\n```", ":1: invalid YAML: the line is a Markdown code fence"},
		{"pointer.json", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n", ": this is a Git LFS pointer"},
		{"latin.yaml", "openapi: 3.1.0\ntitle: caf\xe9\nenum: [caf\xe9]", ":3: a name or value has bytes that are not UTF-8"},
		{"latin.json", "{\"openapi\": \"3.1.0\",\n\"caf\xe9\": 1}", ":2: a name or value has bytes that are not UTF-8"},
		{"truncated.json", "{\"openapi\": \"3.1.0\",\n\"paths\": {", ":2: invalid JSON: unexpected end"},
		{"more.json", "{\"openapi\": \"3.1.0\"}\n\n{}\n", ":3: invalid JSON: unexpected data"},
		{"indent.yaml", "openapi: 3.1.0\ninfo:\n  title: a\n version: b\n", ":4: invalid YAML"},
		{"tab.yaml", "openapi: 3.1.0\ninfo:\n\ttitle: a\n", ":3: invalid YAML: the line is indented with a tab"},
		{"nbsp-indent.yaml", "openapi: 3.1.0\npaths:\n  /a:\n\u00a0 \u00a0 get: {}\n", ":4: invalid YAML: the line has a no-break space (U+00A0)"},
		{"nbsp-nested.yaml", "openapi: 3.1.0\ninfo:\n\u00a0\u00a0title: a\n  version: b\n", ":3: invalid YAML: the line has a no-break space"},
		{"nbsp-colon.yaml", "openapi:\u00a03.1.0\ninfo: {}\n", ":1: invalid YAML: the line has a no-break space"},
		{"nbsp-text.yaml", "openapi: 3.1.0\nx: |\n  \u00a0a\u00a0:\u00a0b\ninfo:\n\ttitle: a\n", ":5: invalid YAML: the line is indented with a tab"},
		{"control.yaml", "openapi: 3.1.0\ninfo: \x01\n", ":2: invalid YAML"},
		{"alias.yaml", "openapi: 3.1.0\ninfo: *gone\n", ":2: invalid YAML"},
		{"cycle.yaml", "openapi: 3.1.0\nx: &a [*a]\n", ":2: the YAML alias *a is inside its own anchor"},
		{"empty.yaml", "# nothing\n", ": the document is empty"},
		{"other.json", `{"name": "package"}`, ":1: not an OpenAPI document"},
		{"list.yaml", "- a\n", ":1: not an OpenAPI document"},
		{"page.html", "<!DOCTYPE html><html></html>", ": this is a web page"},
		{"future.yaml", "\nopenapi: 4.0.0\n", `:2: OpenAPI version "4.0.0" is not supported`},
		{"bomb.yaml", string(bomb), ":16: with its YAML aliases expanded, the spec is larger than the limit of 256 MB"},
		{"deep.json", `{"x":` + nested(512, "") + "}", ":1: nesting is deeper than the limit of 512"},
		{"deep.yaml", "x: " + nested(512, ""), ":1: nesting is deeper than the limit of 512"},
		{"deeper.yaml", "x: " + nested(20000, ""), ":1: nesting is deeper than the limit of 512"},
		{"dense.yaml", "x: [" + strings.Repeat("1,", 5_000_000), ": the file has more than the limit of 4 million values"},
		{"alias-key.yaml", "x: &a [1]\n*a : 1\n", ":2: a YAML key is a sequence"},
		{"deep-alias.yaml", "x: &a " + nested(300, "") + "\ny: " + nested(300, "*a"), ":2: nesting is deeper"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(writeFiles(t, map[string]string{test.name: test.text}), test.name)
			if _, err := normalize.Load(t.Context(), path, nil); err == nil || !strings.HasPrefix(err.Error(), path+test.expected) {
				t.Errorf("actual %v, expected %s", err, test.expected)
			}
		})
	}
	parseSpec(t, `{"openapi":"3.1.0","x":`+nested(511, "")+"}")
}

func TestMissingFile(t *testing.T) {
	t.Chdir(t.TempDir())
	path, _ := filepath.Abs("gone.yaml")
	if _, err := normalize.Load(t.Context(), "gone.yaml", nil); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), path+": ") {
		t.Errorf("actual %v", err)
	}
}

func TestOversizedFileIsRejectedBeforeReading(t *testing.T) {
	path := filepath.Join(writeFiles(t, map[string]string{"api.json": "{"}), "api.json")
	if err := os.Truncate(path, 257<<20); err != nil {
		t.Fatal(err)
	}
	if _, err := normalize.Load(t.Context(), path, nil); err == nil || !strings.Contains(err.Error(), "256 MB") {
		t.Errorf("actual %v", err)
	}
}

func TestNodesAreStableAndNilSafe(t *testing.T) {
	doc := parseSpec(t, string(buildLargeSpec(100)))
	var found [8]*normalize.Node
	var readers sync.WaitGroup
	for i := range found {
		readers.Go(func() {
			found[i] = doc.Resolve(getByPointer(doc.Root(), "/paths/~1things99~1{id}/put/requestBody/content/application~1json/schema"))
		})
	}
	readers.Wait()
	for _, n := range found {
		if n == nil || n != getByPointer(doc.Root(), "/components/schemas/Thing99") {
			t.Fatal("readers actual different nodes")
		}
	}
	missing := doc.Root().Get("gone").Get("deeper")
	if missing.Kind() != normalize.Missing || missing.Len() != 0 || missing.Text() != "" || missing.Bool() || doc.Resolve(missing) != nil {
		t.Error("a missing node has content")
	}
}

func TestPublishedDocuments(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(getDataDirectory(t, "TESTDATA_DIR"), "oai/spec-tests/*/*/*.yaml"))
	if len(files) == 0 {
		t.Fatal("no documents")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			doc, err := normalize.Load(t.Context(), file, nil)
			if err != nil {
				if filepath.Base(filepath.Dir(file)) == "pass" {
					t.Error(err)
				}
				return
			}
			assertIdempotent(t, doc)
			assertIdempotent30(t, doc)
			for _, diagnostic := range append(doc.Diagnostics(), doc.Validate(t.Context())...) {
				if diagnostic.File != file || diagnostic.Line == 0 || strings.HasPrefix(diagnostic.Message, "kin-openapi") {
					t.Errorf("bad diagnostic %v", diagnostic)
				}
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(buildLargeSpec(1))
	f.Add([]byte(buildSpecWithSchema("3.0.3", `{items: {$ref: '#/components/schemas/S/not'}, not: &a {enum: [1], type: string}, allOf: [{<<: *a}]}`)))
	f.Add([]byte(buildSpec("2.0", `paths: {"/{a}": {parameters: [{name: b, in: formData, type: array}], post: {responses: {200: {schema: {}}}}}}`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := normalize.Parse(t.Context(), data, nil)
		if err != nil {
			return
		}
		doc.Diagnostics()
		doc.To30(t.Context())
		parseSpec(t, string(doc.Root().AppendJSON(nil)))
	})
}
