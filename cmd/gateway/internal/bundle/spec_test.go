package bundle

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func TestSpecFromURLKeepsItsServers(t *testing.T) {
	for _, test := range []struct {
		name, members string
		hasBaseURL    bool
		expected      string
	}{
		{"none", `"paths":{}`, false, `"servers":[{"url":"ORIGIN/"}]`},
		{"absolute", `"servers":[{"url":"https://api.example"}],"paths":{}`, false, `"servers":[{"url":"https://api.example"}]`},
		{"variables", `"servers":[{"url":"/{v}","variables":{"v":{"default":"v2"}}}],"paths":{}`, false, `"servers":[{"url":"ORIGIN/v2"}]`},
		{"of an operation", `"paths":{"/a/b":{"get":{"servers":[{"url":"files"}]}}}`, false, `"get":{"servers":[{"url":"ORIGIN/specs/files"}]`},
		{"overridden", `"servers":[{"url":"v1"}],"paths":{}`, true, `"servers":[{"url":"/specs/v1"}]`},
		{"summary", `"paths":{}`, false, `"summary":"In short."`},
	} {
		t.Run(test.name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, `{"openapi":"3.1.0","info":{"title":"T","version":"1","summary":"In short."},`+test.members+`}`)
			}))
			defer server.Close()
			doc, err := normalize.Load(t.Context(), strings.Replace(server.URL, "//", "//me:hunter2@", 1)+"/specs/api.json?key=hunter2", nil)
			if err != nil {
				t.Fatal(err)
			}
			api, err := openapi.New(doc, nil)
			if err != nil {
				t.Fatal(err)
			}
			var baseURL *url.URL
			if test.hasBaseURL {
				baseURL = &url.URL{Scheme: "https", Host: "staging.example"}
			}
			spec, err := encodeSpec(t.Context(), doc, Selection{Operations: api.Operations}, baseURL)
			expected := strings.ReplaceAll(test.expected, "ORIGIN", server.URL)
			if err != nil || !strings.Contains(string(spec), expected) || strings.Contains(string(spec), "hunter2") {
				t.Errorf("actual %s, %v; expected %s in it, and no secret", spec, err, expected)
			}
		})
	}
}
