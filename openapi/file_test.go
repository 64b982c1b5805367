package openapi_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestFileArguments(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "shared")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.MkdirAll(filepath.Join(dir, "sub"), 0o700))
	must(os.WriteFile(filepath.Join(dir, "sub", "a b.png"), []byte("inside"), 0o600))
	must(os.WriteFile(filepath.Join(outer, "secret"), []byte("outside"), 0o600))
	must(os.WriteFile(filepath.Join(dir, "huge"), nil, 0o600))
	must(os.Truncate(filepath.Join(dir, "huge"), 64<<20+1))
	root, err := os.OpenRoot(dir)
	must(err)
	defer root.Close()
	o := newBodySpec("*/*", "{type: string, format: binary}").loadOperation(t, &openapi.Options{FilesDir: dir})

	cases := map[string]string{
		"file:sub/a b.png":                             "image/png\ninside",
		"file:./sub/../sub/a b.png":                    "image/png\ninside",
		"file://sub/a%20b.png":                         "image/png\ninside",
		"file:" + filepath.Join(dir, "sub", "a b.png"): "image/png\ninside",
		"file:../secret":                               "outside --files-dir",
		"file:" + filepath.Join(outer, "secret"):       "outside --files-dir",
		"file:sub":                                     "not a regular file",
		"file:gone":                                    `"gone", which cannot be read`,
		"file:huge":                                    "limit of 64 MB",
		"file: not a path":                             "\nfile: not a path",
		"sub/a b.png":                                  `write "file:sub/a b.png"`,
		"data: 1":                                      "\ndata: 1",
		"data:,a%20b+c":                                "application/octet-stream\na b+c",
		"DATA:text/csv;charset=utf-8;BASE64,YQ==":      "text/csv; charset=utf-8\na",
		"data:;base64,YQ":                              "\na",
		"data:;base64,!!":                              "illegal base64",
		"data:image/png":                               "without a comma",
		"data:,100%":                                   "not a valid percent-escape",
		"data:a/b\r\nX: y,a":                           "media type is not valid",
	}
	cases["file:///"+strings.TrimPrefix(filepath.ToSlash(dir), "/")+"/sub/a%20b.png"] = "image/png\ninside"
	if os.Symlink(filepath.Join("..", "secret"), filepath.Join(dir, "link")) == nil {
		cases["file:link"] = "cannot be read"
	}
	for argument, expected := range cases {
		if actual := formatRequest(t, o, `{"body":`+strconv.Quote(argument)+`}`, root.FS()); !strings.Contains(actual, expected) {
			t.Errorf("%q: actual %q, expected %q in it", argument, actual, expected)
		}
	}
	if actual := formatRequest(t, o, `{"body":"file:sub/a b.png"}`, nil); !strings.Contains(actual, "requires --files-dir") {
		t.Errorf("without FilesDir: actual %q", actual)
	}
}

func TestFileArgumentMustBeContent(t *testing.T) {
	o := newBodySpec("*/*", "{type: string, format: binary}").loadOperation(t, nil)
	for expected, values := range map[string][]string{
		"looks like a path":  {"/srv/reports/q1.pdf", "./q1", "~/My Documents/q1 final.pdf", `C:\Users\ann\q1.pdf`, "reports/q1.dat", "Q1 report.PDF"},
		"looks like base64":  {"aGVsbG8=", "aGVsbG8gd29ybGQh", "JVBERi0xLjQKJeLjz9MK", "iVBORw0KGgoAAAANSUhEUgAA", strings.Repeat("q83v7Ab9", 20)},
		"application/octet-": {"hello", "password", "Hello world.", "example.com", "1.2.3", "a/b", "// comment", "/* a */", "KEY=", "a.pdf\nb.pdf", "12345678", strings.Repeat("0a1b", 16), "data:,/srv/q1.pdf"},
	} {
		for _, value := range values {
			assertContains(t, formatRequest(t, o, `{"body":`+strconv.Quote(value)+`}`, nil), expected)
		}
	}
	encoded := newBodySpec("application/octet-stream", "{type: string, format: byte}").loadOperation(t, nil)
	assertContains(t, formatRequest(t, encoded, `{"body":"aGVsbG8="}`, nil), "\naGVsbG8=")
}
