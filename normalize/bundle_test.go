package normalize_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

func TestMultiFileSpec(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"api.yaml":       buildSpec("3.0.3", `paths: {/t: {$ref: paths/t.yaml}}, components: {schemas: {Tree: {$ref: node.yaml}, Count: {type: string}}}`),
		"paths/t.yaml":   `{get: {parameters: [{$ref: "../my%20common.yaml#/Page"}], requestBody: {content: {a/b: {schema: {$ref: ../node.yaml}}}}}}`,
		"node.yaml":      `{items: {$ref: "#"}, not: {$ref: "api.yaml#/components/schemas/Count"}, x-a: {$ref: unread.yaml}}`,
		"my common.yaml": "Page: {name: page, in: query, schema: {$ref: '#/Count'}}\nCount: {maximum: '3'}",
		"unread.yaml":    "{}",
	})
	doc := loadSpec(t, filepath.Join(directory, "api.yaml"), nil)
	assertJSON(t, getByPointer(doc.Root(), "/paths/~1t/get"), `{'parameters':[{'$ref':'#/components/parameters/Page'}],
		'requestBody':{'content':{'a/b':{'schema':{'$ref':'#/components/schemas/Tree'}}}}}`)
	assertJSON(t, doc.Root().Get("components"), `{'schemas':{
		'Tree':{'items':{'$ref':'#/components/schemas/Tree'},'not':{'$ref':'#/components/schemas/Count'},'x-a':{'$ref':'unread.yaml'}},
		'Count':{'type':'string'}, 'Count_2':{'maximum':3}},
		'parameters':{'Page':{'name':'page','in':'query','schema':{'$ref':'#/components/schemas/Count_2'}}}}`)
	assertDiagnostic(t, doc.Diagnostics(), filepath.Join(directory, "my common.yaml")+":2: repaired")
	assertIdempotent(t, doc)
	if len(doc.Sources) != 4 {
		t.Errorf("Sources = %v", doc.Sources)
	}
	if err := os.WriteFile(filepath.Join(directory, "node.yaml"), []byte("{}"), 0o644); err != nil {
		t.Fatal(err)
	}
	if loadSpec(t, doc.Location, nil).Digest == doc.Digest {
		t.Error("the digest misses a change in a referenced file")
	}
}

func TestReferenceAccessPolicy(t *testing.T) {
	tests := []struct{ name, ref, extra, allow, diagnostic string }{
		{name: "outside the directory", ref: "../other/s.yaml", diagnostic: "--allow-ref"},
		{name: "directory with a longer name", ref: "../api2/s.yaml", diagnostic: "--allow-ref"},
		{name: "symbolic link", ref: "link/s.yaml", diagnostic: "--allow-ref"},
		{name: "missing file", ref: "gone.yaml", diagnostic: "gone.yaml"},
		{name: "broken file", ref: "broken.yaml", diagnostic: "broken.yaml:2: invalid YAML"},
		{name: "directory", ref: "./", diagnostic: "not a regular file"},
		{name: "git repository", ref: "../other/s.yaml", extra: ".git/HEAD"},
		{name: "allowed directory", ref: "link/s.yaml", allow: "other"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			files := map[string]string{
				"api/api.yaml": buildSpecWithSchema("3.1.0", "{items: {$ref: '"+test.ref+"'}}"), "api/broken.yaml": "a: 1\n b: 2",
				"other/s.yaml": "title: PRIVATE", "api2/s.yaml": "title: PRIVATE",
			}
			if test.extra != "" {
				files[test.extra] = ""
			}
			directory := writeFiles(t, files)
			if err := os.Symlink(filepath.Join(directory, "other"), filepath.Join(directory, "api/link")); err != nil {
				t.Skip(err)
			}
			opts := &normalize.Options{}
			if test.allow != "" {
				opts.AllowRefs = []string{filepath.Join(directory, test.allow)}
			}
			doc := loadSpec(t, filepath.Join(directory, "api/api.yaml"), opts)
			if read := strings.Contains(string(doc.Root().AppendJSON(nil)), "PRIVATE"); read != (test.diagnostic == "") {
				t.Errorf("read = %v", read)
			}
			assertDiagnostic(t, doc.Diagnostics(), test.diagnostic)
		})
	}
}

// servePages serves a fixed body for each path. "-> URL" is a redirect; "401" and "503" are status codes.
func servePages(t *testing.T, pages map[string]string) (url string, requests *atomic.Int32) {
	t.Helper()
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch page, ok := pages[r.URL.Path]; {
		case !ok:
			http.NotFound(w, r)
		case page == "401":
			w.WriteHeader(http.StatusUnauthorized)
		case page == "503":
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.HasPrefix(page, "-> "):
			http.Redirect(w, r, page[3:], http.StatusFound)
		default:
			_, _ = w.Write([]byte(page))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestRemoteSpecReadsItsOriginOnly(t *testing.T) {
	other, otherRequests := servePages(t, map[string]string{"/s.yaml": "title: OTHER"})
	local := filepath.ToSlash(filepath.Join(writeFiles(t, map[string]string{"s.yaml": "title: LOCAL"}), "s.yaml"))
	url, _ := servePages(t, map[string]string{
		"/v1/api.yaml": buildSpecWithSchema("3.1.0", "{allOf: [{$ref: own.yaml}, {$ref: '"+other+"/s.yaml'}, {$ref: /moved}, {$ref: 'file://"+local+"'}]}"),
		"/v1/own.yaml": "title: OWN",
		"/moved":       "-> " + other + "/s.yaml",
	})
	assertJSON(t, getByPointer(loadSpec(t, url+"/v1/api.yaml", nil).Root(), schemaS), `{'allOf':[{'$ref':'#/components/schemas/own'},{},{},{}]}`)
	if otherRequests.Load() != 0 {
		t.Error("the other origin was called")
	}
	doc := loadSpec(t, url+"/v1/api.yaml", &normalize.Options{AllowRefs: []string{other}})
	assertJSON(t, getByPointer(doc.Root(), "/components/schemas/s"), `{'title':'OTHER'}`)
}

func TestProbing(t *testing.T) {
	spec := buildSpec("3.1.0", "")
	const docs = "<!DOCTYPE html><script>SwaggerUIBundle({url: '/custom/spec.json'})</script>"
	tests := []struct {
		name, start string
		pages       map[string]string
		found, err  string
	}{
		{"service root", "", map[string]string{"/": `{"hello": 1}`, "/openapi.json": spec, "/swagger.json": spec}, "/openapi.json", ""},
		{"docs page under a prefix", "/shop/docs", map[string]string{"/shop/docs": docs, "/shop/openapi.json": spec, "/openapi.json": spec}, "/shop/openapi.json", ""},
		{"link on the docs page", "/docs", map[string]string{"/docs": docs, "/custom/spec.json": spec}, "/custom/spec.json", ""},
		{"another framework", "/", map[string]string{"/": "401", "/v3/api-docs": spec}, "/v3/api-docs", ""},
		{"below /api", "/", map[string]string{"/api/openapi.json": spec}, "/api/openapi.json", ""},
		{"Gitea", "/", map[string]string{"/swagger.v1.json": spec}, "/swagger.v1.json", ""},
		{"YAML below /api", "/", map[string]string{"/api/spec.yaml": spec}, "/api/spec.yaml", ""},
		{"redirect", "/a", map[string]string{"/a": "-> /b", "/b": spec}, "/b", ""},
		{"no spec", "/", nil, "", "404 Not Found; no OpenAPI document was found at /openapi.json"},
		{"credentials", "/", map[string]string{"/openapi.json": "401"}, "", "needs credentials: pass --spec-header"},
		{"down", "/a.json", map[string]string{"/a.json": "503", "/openapi.json": spec}, "", "503"},
		{"broken spec", "/a.json", map[string]string{"/a.json": `{"openapi": "3.1.0",`, "/openapi.json": spec}, "", "/a.json:1: invalid JSON"},
		{"secret in the URL", "/a.json?key=SECRET", nil, "", "/a.json: the server returned 404"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			url, _ := servePages(t, test.pages)
			var progress int64
			doc, err := normalize.Load(t.Context(), url+test.start, &normalize.Options{Progress: func(read, _ int64) { progress = read }})
			switch {
			case test.err != "":
				if err == nil || !strings.Contains(err.Error(), test.err) || strings.Contains(err.Error(), "SECRET") {
					t.Errorf("actual %v, expected %s", err, test.err)
				}
			case err != nil:
				t.Error(err)
			case doc.Location != url+test.found || progress != int64(len(spec)):
				t.Errorf("Location = %s, progress = %d", doc.Location, progress)
			}
		})
	}
}

func TestExternalFileResolvesEntryComponents(t *testing.T) {
	directory := writeFiles(t, map[string]string{
		"api.yaml": buildSpec("3.0.3", "paths: {/a: {$ref: a.yaml}}, components: {schemas: {N: {type: integer}}, parameters: {P: {name: p, in: query, schema: {}}}}"),
		"a.yaml":   "parameters:\n- $ref: '#/components/parameters/P'\n- {name: n, in: query, schema: {$ref: '#/components/schemas/N'}}",
	})
	doc := loadSpec(t, filepath.Join(directory, "api.yaml"), nil)
	assertJSON(t, getByPointer(doc.Root(), "/paths/~1a/parameters"),
		`[{'$ref':'#/components/parameters/P'},{'name':'n','in':'query','schema':{'$ref':'#/components/schemas/N'}}]`)
	assertDiagnostic(t, doc.Diagnostics(), "a.yaml:2: repaired: $ref")
	assertDiagnostic(t, doc.Diagnostics(), "a.yaml:3: repaired: $ref")
}

func TestAnchorsAreScopedByID(t *testing.T) {
	doc := parseSpec(t, buildSpec("3.1.0", `components: {schemas: {
		A: {$id: "urn:a", items: {$ref: "#n"}, not: {$ref: "urn:b#n"}, $defs: {N: {$anchor: n, type: integer}}},
		B: {items: {$ref: "#n"}, not: {$ref: "urn:a#n"}, $defs: {N: {$anchor: n, type: string}}, $id: "urn:b"}}}`))
	for pointer, expected := range map[string]string{"A/items": "integer", "A/not": "string", "B/items": "string", "B/not": "integer"} {
		if actual := doc.Resolve(getByPointer(doc.Root(), "/components/schemas/"+pointer)).Get("type").Text(); actual != expected {
			t.Errorf("%s leads to type %q, expected %q", pointer, actual, expected)
		}
	}
}

func TestChainsOfReferences(t *testing.T) {
	doc := parseSpec(t, buildSpec("3.0.3", `paths: {
		/a: {$ref: '#/paths/~1b', summary: a}, /b: {$ref: '#/paths/~1c', summary: b, description: b}, /c: {description: c, get: {}}},
		components: {parameters: {A: {$ref: '#/components/parameters/B'}, B: {$ref: '#/components/parameters/C'}, C: {name: c, in: query}}}`))
	assertJSON(t, getByPointer(doc.Root(), "/paths/~1a"), `{'summary':'a','description':'b','get':{}}`)
	assertJSON(t, getByPointer(doc.Root(), "/paths/~1b"), `{'summary':'b','description':'b','get':{}}`)
	for name, parameter := range getByPointer(doc.Root(), "/components/parameters").Members() {
		if doc.Follow(parameter) != getByPointer(doc.Root(), "/components/parameters/C") {
			t.Errorf("%s does not lead to C", name)
		}
	}
}
