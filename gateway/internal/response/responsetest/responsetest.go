// Package responsetest builds operations and backend responses for tests.
package responsetest

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// LoadOperation returns an operation named "op". route has the form "GET /t", and fields are the properties of the
// operation object in YAML flow style.
func LoadOperation(t testing.TB, route, fields string) *openapi.Operation {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	spec := fmt.Sprintf("openapi: 3.1.0\ninfo: {title: t, version: '1'}\npaths: {%q: {%s: {operationId: op, %s}}}", path, strings.ToLower(method), fields)
	doc, err := normalize.Parse(t.Context(), []byte(spec), nil)
	if err != nil {
		t.Fatal(err)
	}
	api, err := openapi.New(doc, nil)
	if err != nil || len(api.Operations) != 1 {
		t.Fatalf("loading %s: %v", spec, err)
	}
	return api.Operations[0]
}

// NewBackendResponse takes each header as "Name: value". Content-Type defaults to application/json.
func NewBackendResponse(status int, body string, headers ...string) *backend.Response {
	header := http.Header{"Content-Type": {"application/json"}}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, value)
	}
	return &backend.Response{Status: status, Header: header, Body: []byte(body), URL: &url.URL{Scheme: "http", Host: "api.test", Path: "/t"}}
}
