package normalize_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// serveIndex serves index at /index, 404 below /v2, and a spec at every other path.
func serveIndex(t *testing.T, index string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/index":
			_, _ = io.WriteString(w, index)
		case strings.HasPrefix(r.URL.Path, "/v2/"):
			http.NotFound(w, r)
		default:
			_, _ = io.WriteString(w, buildSpec("3.1.0", "paths: {}"))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestSpecIndexIsAnErrorThatListsDocuments(t *testing.T) {
	for name, index := range map[string]string{
		"Kubernetes":        `{"paths":{"a":{"serverRelativeURL":"/docs/a?hash=1"},"b":{"serverRelativeURL":"/docs/b?hash=2"}}}`,
		"Swagger UI config": `{"urls":[{"name":"A","url":"/docs/a"},{"name":"B","url":"/docs/b"}]}`,
		"Springfox":         `[{"swaggerVersion":"2.0","location":"/docs/a"},{"swaggerVersion":"2.0","url":"/docs/b"}]`,
		"Swagger UI page":   `<html><script>SwaggerUIBundle({urls: [{url: "/docs/a"}, {url: "/docs/b"}]})</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := normalize.Load(t.Context(), serveIndex(t, index)+"/index", nil)
			if err == nil || !strings.HasSuffix(err.Error(), "--spec:\n  /docs/a\n  /docs/b") {
				t.Errorf("actual %v, expected an error that lists both documents", err)
			}
		})
	}
}

func TestIndexOfOneDocumentLoads(t *testing.T) {
	loadSpec(t, serveIndex(t, `{"urls":[{"url":"/docs/a"}]}`)+"/index", nil)
}

func TestMissingSpecFileIsNotReplacedFromAnotherDirectory(t *testing.T) {
	if doc, err := normalize.Load(t.Context(), serveIndex(t, "")+"/v2/openapi.json", nil); err == nil {
		t.Errorf("loaded %s, expected an error", doc.Location)
	}
}
