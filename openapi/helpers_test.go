package openapi_test

import (
	"cmp"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A testSpec describes a document with one operation. Its parts are YAML in flow
// style, where "$ref: Name" is short for a reference to a named schema.
type testSpec struct {
	version    string // 3.1.0 if empty
	route      string // "GET /t" if empty, or "POST /t" with a body
	parameters string
	body       string // the schema of a required JSON body
	content    string // or a whole content map
	operation  string // additional properties of the operation
	schemas    string
	root       string // additional properties of the document
}

var shortReference = regexp.MustCompile(`\$ref: (\w+)`)

func (s testSpec) String() string {
	operation := "operationId: t, parameters: [" + s.parameters + "]"
	if s.body != "" {
		s.content = "application/json: {schema: " + s.body + "}"
	}
	if s.content != "" {
		operation += ", requestBody: {required: true, content: {" + s.content + "}}"
		s.route = cmp.Or(s.route, "POST /t")
	}
	if !strings.Contains(s.operation, "responses:") {
		operation += `, responses: {"200": {description: ok}}`
	}
	method, path, _ := strings.Cut(cmp.Or(s.route, "GET /t"), " ")
	text := "openapi: " + cmp.Or(s.version, "3.1.0") + "\ninfo: {title: T, version: '1'}\n" +
		"paths: {'" + path + "': {" + strings.ToLower(method) + ": {" + operation + ", " + s.operation + "}}}\n"
	if s.schemas != "" {
		text += "components: {schemas: {" + s.schemas + "}}\n"
	}
	return shortReference.ReplaceAllString(text+s.root, `$$ref: "#/components/schemas/$1"`)
}

func (s testSpec) loadOperation(t testing.TB, opts *openapi.Options) *openapi.Operation {
	t.Helper()
	return loadAPI(t, s.String(), opts).Operations[0]
}

func parseDocument(t testing.TB, text string) *normalize.Document {
	t.Helper()
	doc, err := normalize.Parse(t.Context(), []byte(text), nil)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return doc
}

func loadAPI(t testing.TB, text string, opts *openapi.Options) *openapi.API {
	t.Helper()
	api, err := openapi.New(parseDocument(t, text), opts)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func loadFile(t testing.TB, location string) *openapi.API {
	t.Helper()
	doc, err := normalize.Load(t.Context(), location, nil)
	if err != nil {
		t.Fatal(err)
	}
	api, err := openapi.New(doc, nil)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func getRealSpecPath(t testing.TB, name string) string {
	t.Helper()
	return getExternalFilePath(t, "SPECS_DIR", name)
}

func getExternalFilePath(t testing.TB, variable, name string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skip(variable + " is not set")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// iterateArguments yields the properties of a JSON object in order.
func iterateArguments(t testing.TB, object string) iter.Seq2[string, []byte] {
	t.Helper()
	var names []string
	var values [][]byte
	decoder := jsontext.NewDecoder(strings.NewReader(cmp.Or(object, "{}")), jsontext.AllowDuplicateNames(true))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var name jsontext.Token
		if name, err = decoder.ReadToken(); err == nil {
			names = append(names, name.String())
			var value jsontext.Value
			value, err = decoder.ReadValue()
			values = append(values, value.Clone())
		}
	}
	if err != nil {
		t.Fatalf("%s: %v", object, err)
	}
	return func(yield func(string, []byte) bool) {
		for i, name := range names {
			if !yield(name, values[i]) {
				return
			}
		}
	}
}

// formatRequest returns the request as its target, its sorted headers and its body on
// one line each, or else "rejected: " and the error.
func formatRequest(t testing.TB, o *openapi.Operation, arguments string, files fs.FS) string {
	t.Helper()
	request, err := o.Request(iterateArguments(t, arguments), files)
	if err != nil {
		return "rejected: " + err.Error()
	}
	var lines []string
	for name, values := range request.Header {
		lines = append(lines, name+": "+strings.Join(values, "|"))
	}
	slices.Sort(lines)
	lines = slices.Insert(lines, 0, strings.TrimSuffix(request.Path+"?"+request.Query, "?"))
	if request.Body != nil {
		lines = append(lines, string(request.Body))
	}
	return strings.Join(lines, "\n")
}

// A callCase is a call and the request that it makes. For a rejection, expected is a
// prefix of the error.
type callCase struct {
	name      string
	spec      testSpec
	options   *openapi.Options
	arguments string
	expected  string
}

func runCallCases(t *testing.T, cases []callCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			actual := formatRequest(t, c.spec.loadOperation(t, c.options), c.arguments, nil)
			if actual != c.expected && (!strings.HasPrefix(c.expected, "rejected: ") || !strings.HasPrefix(actual, c.expected)) {
				t.Errorf("actual:\n%s\nexpected:\n%s", actual, c.expected)
			}
		})
	}
}
