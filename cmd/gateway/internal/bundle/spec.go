package bundle

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// patchOperation is one operation of a JSON Patch.
type patchOperation struct {
	Op    string           `json:"op"`
	Path  jsontext.Pointer `json:"path"`
	Value any              `json:"value"`
}

// encodeSpec returns the selected operations as one JSON document that does not depend on the original location.
// baseURL is the value of --base-url, or nil.
func encodeSpec(ctx context.Context, doc *normalize.Document, selection Selection, baseURL *url.URL) ([]byte, error) {
	subset, err := normalize.Parse(ctx, writeSubset(doc, selection), nil)
	if err != nil {
		return nil, err
	}
	root := subset.Root()
	var patches []patchOperation
	if doc.Summary != "" && root.Get("info").Kind() == normalize.Object {
		patches = append(patches, patchOperation{"add", "/info/summary", doc.Summary}) // normalization removed it
	}
	if specURL, err := url.Parse(doc.Location); err == nil && specURL.Host != "" {
		r := serverURLResolver{specURL: &url.URL{Scheme: specURL.Scheme, Host: specURL.Host, Path: specURL.Path, RawPath: specURL.RawPath}, hasBaseURL: baseURL != nil}
		r.resolveDocument(root)
		r.addCorrectedServers(root, selection, baseURL)
		patches = append(patches, r.patches...)
	}
	encoded := root.AppendJSON(nil)
	if len(patches) == 0 {
		return encoded, nil
	}
	patch, err := json.Marshal(patches)
	if err != nil {
		return nil, err
	}
	value, err := hujson.Parse(encoded)
	if err != nil {
		return nil, err
	}
	err = value.Patch(patch)
	return value.Pack(), err
}

// serverURLResolver resolves relative server URLs against the spec's URL.
type serverURLResolver struct {
	specURL    *url.URL
	hasBaseURL bool
	patches    []patchOperation
}

func (r *serverURLResolver) resolveDocument(root *normalize.Node) {
	if root.Get("servers").Len() == 0 {
		r.patches = append(r.patches, patchOperation{"add", "/servers", []map[string]string{{"url": r.resolveURL("/")}}})
	}
	r.resolveServers(root, "")
	for path, item := range root.Get("paths").Members() {
		pointer := jsontext.Pointer("/paths").AppendToken(path)
		r.resolveServers(item, pointer)
		for method, operation := range item.Members() {
			r.resolveServers(operation, pointer.AppendToken(method))
		}
		for method, operation := range item.Get("additionalOperations").Members() {
			r.resolveServers(operation, pointer.AppendToken("additionalOperations").AppendToken(method))
		}
	}
}

// addCorrectedServers records the corrections that depend on the spec's URL, which the bundle does not have.
func (r *serverURLResolver) addCorrectedServers(root *normalize.Node, selection Selection, baseURL *url.URL) {
	for _, operation := range selection.Operations {
		server, key := operation.FindCorrectedServer(baseURL), strings.ToLower(operation.Method)
		if server == "" {
			continue
		}
		item := jsontext.Pointer("/paths").AppendToken(operation.Path)
		pointer := item.AppendToken(key)
		if root.Get("paths").Get(operation.Path).Get(key).Kind() != normalize.Object {
			pointer = item.AppendToken("additionalOperations").AppendToken(operation.Method)
		}
		r.patches = append(r.patches, patchOperation{"add", pointer + "/servers", []map[string]string{{"url": r.resolveURL(server)}}})
	}
}

func (r *serverURLResolver) resolveServers(owner *normalize.Node, pointer jsontext.Pointer) {
	i := 0
	for server := range owner.Get("servers").Items() {
		serverURL := server.Get("url").Text()
		for name, variable := range server.Get("variables").Members() {
			serverURL = strings.ReplaceAll(serverURL, "{"+name+"}", variable.Get("default").Text())
		}
		if resolved := r.resolveURL(serverURL); resolved != serverURL {
			r.patches = append(r.patches, patchOperation{"replace", (pointer + "/servers").AppendToken(strconv.Itoa(i)), map[string]string{"url": resolved}})
		}
		i++
	}
}

func (r *serverURLResolver) resolveURL(serverURL string) string {
	server, err := url.Parse(serverURL)
	if err != nil || server.IsAbs() {
		return serverURL
	}
	resolved := r.specURL.ResolveReference(server)
	if r.hasBaseURL && server.Host == "" {
		return resolved.EscapedPath() // a --base-url without a path keeps the server's path only if the server URL is relative
	}
	return resolved.String()
}
