package fetch

import (
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

func TestIndentationOfJSONIsReduced(t *testing.T) {
	const yamlBlock = "a:\n  b: |\n    {\n      \"c\": 1\n    }\n"
	const yamlFlow = "{\n  a: {\n    b: 1\n  }\n}\n"
	tests := map[string]struct{ input, expected string }{
		"spaces":      {"{\n    \"a\": [\n        \"  b  \",\n\n      1\n    ]\n}\n", "{\n \"a\": [\n \"  b  \",\n\n 1\n ]\n}\n"},
		"tabs, CRLF":  {"{\r\n\t\"a\": {\r\n\t\t\"b\": 1\r\n\t}\r\n}", "{\r\n\t\"a\": {\r\n\t\"b\": 1\r\n\t}\r\n}"},
		"YAML marker": {"{\n  \"a\": 'b\n    ---\n    c'\n}", "{\n \"a\": 'b\n ---\n c'\n}"},
		"YAML block":  {yamlBlock, yamlBlock},
		"YAML flow":   {yamlFlow, yamlFlow},
	}
	for name, test := range tests {
		for _, from := range []io.Reader{strings.NewReader(test.input), iotest.OneByteReader(strings.NewReader(test.input))} {
			if actual, err := new(Reader).readAll(from, int64(len(test.input))); err != nil || string(actual) != test.expected {
				t.Errorf("%s from %T: actual %q, %v; expected %q", name, from, actual, err, test.expected)
			}
		}
	}
}

func TestIndentationCountsTowardSizeLimit(t *testing.T) {
	input := "{\n  \"a\":\n" + strings.Repeat(" ", 1000) + "1\n}"
	if _, err := newLimitedReader(len(input)-1).readAll(strings.NewReader(input), -1); !errors.Is(err, syntax.ErrTooLarge) {
		t.Errorf("actual %v, expected %v", err, syntax.ErrTooLarge)
	}
}

func TestIndentationOfEarlierFilesCountsTowardSizeLimit(t *testing.T) {
	const fileCount = 3
	content := "{\n  \"a\":\n" + strings.Repeat(" ", 1000) + "1\n}"
	location := &url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(t.TempDir(), "part.json"))}
	if err := os.WriteFile(ToFilePath(location), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	r := newLimitedReader(fileCount * len(content))
	for i := range fileCount + 1 {
		if _, err := r.OpenSource(t.Context(), location, nil); errors.Is(err, syntax.ErrTooLarge) != (i == fileCount) {
			t.Errorf("file %d, with a limit of %d files: error %v", i+1, fileCount, err)
		}
	}
}

func TestReadErrorInPrefixIsReturned(t *testing.T) {
	from := iotest.TimeoutReader(strings.NewReader("{\n  \"a\": 1}"))
	if _, err := new(Reader).readAll(from, -1); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("actual %v, expected %v", err, iotest.ErrTimeout)
	}
}
