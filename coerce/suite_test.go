package coerce_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

// remoteDirectory serves the suite's localhost:1234 URIs from a directory.
type remoteDirectory string

func (dir remoteDirectory) readFile(uri string) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(dir), strings.TrimPrefix(uri, "http://localhost:1234/")))
}

func (dir remoteDirectory) Load(uri string) (any, error) {
	text, err := dir.readFile(uri)
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}

type suiteGroup struct {
	Description string
	Schema      json.RawMessage
	Tests       []suiteTest
}

type suiteTest struct {
	Description string
	Data        json.RawMessage
	Valid       bool
}

// TestSchemaSuite runs the required draft 2020-12 tests of the JSON Schema Test
// Suite. docs/coercion.md quotes these counts.
func TestSchemaSuite(t *testing.T) {
	if os.Getenv("TESTDATA_DIR") == "" {
		t.Skip("TESTDATA_DIR is not set")
	}
	suite := filepath.Join(os.Getenv("TESTDATA_DIR"), "json-schema-test-suite")
	files, _ := filepath.Glob(filepath.Join(suite, "tests", "draft2020-12", "*.json"))
	if len(files) == 0 {
		t.Fatalf("no tests in %s", suite)
	}
	counts := map[string]int{}
	for _, file := range files {
		var groups []suiteGroup
		content, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(content, &groups)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range groups {
			runSuiteGroup(t, filepath.Base(file), group, remoteDirectory(filepath.Join(suite, "remotes")), counts)
		}
	}
	expected := map[string]int{
		"valid, same bytes":                                762,
		"valid, integer normalized":                        1,
		"valid only because formats are annotations":       2,
		"invalid, rejected":                                442,
		"invalid, repaired to valid":                       71,
		"invalid, accepted because oneOf is read as anyOf": 21,
	}
	if diff := cmp.Diff(expected, counts); diff != "" {
		t.Error(diff)
	}
}

func runSuiteGroup(t *testing.T, file string, group suiteGroup, dir remoteDirectory, counts map[string]int) {
	t.Helper()
	s := mustCompile(t, string(group.Schema), &coerce.Options{Load: dir.readFile})
	reference, err := newOracle(group.Schema, dir)
	if err != nil {
		t.Fatalf("%s: %s: %v", file, group.Description, err)
	}
	for _, test := range group.Tests {
		result, err := s.Repair(test.Data)
		outcome := classifyOutcome(group, test, result.JSON, err, reference)
		if outcome == "" {
			t.Errorf("%s: %s: %s: valid=%v, %s became %s (%v)", file, group.Description, test.Description, test.Valid, test.Data, result.JSON, err)
		}
		if counts[outcome]++; err != nil {
			_ = checkError(t, err)
		} else if again, err := s.Repair(result.JSON); err != nil || !bytes.Equal(again.JSON, result.JSON) {
			t.Errorf("%s: %s: %s became %s and then %s", file, group.Description, test.Data, result.JSON, again.JSON)
		}
	}
}

// classifyOutcome returns the outcome for an instance, or "" if the outcome is not allowed.
func classifyOutcome(group suiteGroup, test suiteTest, actual []byte, err error, reference oracle) string {
	has := func(fragment string) bool { return bytes.Contains(group.Schema, []byte(fragment)) }
	switch {
	case test.Valid && err == nil && bytes.Equal(actual, test.Data):
		return "valid, same bytes"
	case test.Valid && err == nil && isSameValue(actual, test.Data):
		return "valid, integer normalized"
	case test.Valid && has(`"format": "date`):
		return "valid only because formats are annotations"
	case test.Valid:
		return ""
	case err != nil:
		return "invalid, rejected"
	case reference.isValid(actual):
		return "invalid, repaired to valid"
	case has(`"oneOf"`):
		if relaxed, err := newOracle(bytes.ReplaceAll(group.Schema, []byte(`"oneOf"`), []byte(`"anyOf"`)), nil); err == nil && relaxed.isValid(actual) {
			return "invalid, accepted because oneOf is read as anyOf"
		}
	}
	return ""
}
