package normalize_test

import (
	"bytes"
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// TestMain makes the property tests repeatable. -rapid.seed still overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // rapid declares the flag
	os.Exit(m.Run())
}

// testingT is the common interface of *testing.T, *testing.B and *rapid.T.
type testingT interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

func getDataDirectory(t *testing.T, variableName string) string {
	t.Helper()
	directory := os.Getenv(variableName)
	if directory == "" {
		t.Skip(variableName + " is not set")
	}
	return directory
}

func parseSpec(t testingT, text string) *normalize.Document {
	t.Helper()
	doc, err := normalize.Parse(t.Context(), []byte(text), nil)
	if err != nil {
		t.Fatalf("Parse: %v", err)
	}
	return doc
}

// buildSpec returns a spec of the given version, with the required fields on line 1 and rest from line 2.
func buildSpec(version, rest string) string {
	key := "openapi"
	if version == "2.0" {
		key = "swagger"
	}
	return "{" + key + ": '" + version + "', info: {title: T, version: '1'},\n" + rest + "}"
}

// writeFiles creates files in a temporary directory and returns its path.
func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	directory := t.TempDir()
	for name, text := range files {
		path := filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

func loadSpec(t *testing.T, location string, opts *normalize.Options) *normalize.Document {
	t.Helper()
	doc, err := normalize.Load(t.Context(), location, opts)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// getByPointer resolves a JSON Pointer whose tokens are all property names.
func getByPointer(n *normalize.Node, pointer string) *normalize.Node {
	for name := range jsontext.Pointer(pointer).Tokens() {
		n = n.Get(name)
	}
	return n
}

// assertJSON compares n with expected, which uses single quotes in place of double quotes.
func assertJSON(t *testing.T, n *normalize.Node, expected string) {
	t.Helper()
	compact := jsontext.Value(strings.ReplaceAll(expected, "'", `"`))
	if err := compact.Compact(); err != nil {
		t.Fatal(err)
	}
	if actual := n.AppendJSON(nil); !bytes.Equal(actual, compact) {
		t.Errorf("\n actual %s\nwant %s", actual, compact)
	}
}

// assertDiagnostic requires a diagnostic that contains substring, or no diagnostics if substring is "".
func assertDiagnostic(t *testing.T, diagnostics []normalize.Diagnostic, substring string) {
	t.Helper()
	for _, diagnostic := range diagnostics {
		if substring != "" && strings.Contains(diagnostic.String(), substring) {
			return
		}
	}
	if substring != "" || len(diagnostics) > 0 {
		t.Errorf("expected diagnostic %q, actual %v", substring, diagnostics)
	}
}

func assertSameBytes(t testingT, stepName string, first, second []byte) {
	t.Helper()
	if bytes.Equal(first, second) {
		return
	}
	i := 0
	for i < min(len(first), len(second)) && first[i] == second[i] {
		i++
	}
	from := max(0, i-150)
	t.Fatalf("%s changed the document:\n first %.400s\nsecond %.400s", stepName, first[from:], second[from:])
}

// assertIdempotent requires that normalizing the output again changes nothing.
func assertIdempotent(t testingT, doc *normalize.Document) {
	t.Helper()
	first := doc.Root().AppendJSON(nil)
	again := parseSpec(t, string(first))
	assertSameBytes(t, "a second run", first, again.Root().AppendJSON(nil))
}

// assertIdempotent30 is assertIdempotent for To30. It returns the converted document.
func assertIdempotent30(t testingT, doc *normalize.Document) []byte {
	t.Helper()
	root, _ := doc.To30(t.Context())
	first := root.AppendJSON(nil)
	root, _ = parseSpec(t, string(first)).To30(t.Context())
	assertSameBytes(t, "a second conversion", first, root.AppendJSON(nil))
	return first
}

// validateWithKinOpenAPI loads and validates data with kin-openapi's default options.
func validateWithKinOpenAPI(t testingT, data []byte) error {
	doc, err := openapi3.NewLoader().LoadFromData(data)
	if err != nil {
		return err
	}
	return doc.Validate(t.Context())
}
