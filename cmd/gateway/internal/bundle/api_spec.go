package bundle

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// buildBundleSpec returns the spec of the operations that api serves.
func buildBundleSpec(ctx context.Context, api gateway.LoadedAPI) ([]byte, error) {
	if err := api.Document.CheckExpansion(); err != nil {
		return nil, terminal.NewExitError(terminal.ExitSpec, err)
	}
	selection := Selection{Operations: api.Served}
	if api.API.Name != "" {
		selection.NamePrefix = api.API.Name + "_"
	}
	var baseURL *url.URL
	if api.API.BaseURL != "" {
		baseURL, _ = url.Parse(api.API.BaseURL) // loading the API has validated it
	}
	spec, err := encodeSpec(ctx, api.Document, selection, baseURL)
	if err != nil {
		return nil, err
	}
	return spec, checkBundleSpec(ctx, api, spec)
}

// checkBundleSpec rejects a bundle that would not start, for example if only omitted operations have a --set argument.
func checkBundleSpec(ctx context.Context, api gateway.LoadedAPI, spec []byte) error {
	doc, err := normalize.Parse(ctx, spec, nil)
	if err == nil {
		_, err = openapi.New(doc, &openapi.Options{Set: api.API.Set})
	}
	if err != nil {
		return newStartupError(err)
	}
	return nil
}

// checkConfirmationPatterns rejects a --confirm pattern that matches no operation of specs, the bundled specs of apis.
func checkConfirmationPatterns(ctx context.Context, patterns []string, apis []gateway.LoadedAPI, specs [][]byte) error {
	if len(patterns) == 0 {
		return nil
	}
	bundled := make([]gateway.API, len(apis))
	for i, api := range apis {
		// No request is sent to BaseURL.
		bundled[i] = gateway.API{Name: api.API.Name, SpecData: specs[i], Set: api.API.Set, BaseURL: "http://localhost"}
	}
	g, err := gateway.New(ctx, bundled, &gateway.Options{Confirm: patterns, ListOnly: true, Getenv: func(string) string { return "" }})
	if err != nil {
		return newStartupError(err)
	}
	g.Close()
	return nil
}

func newStartupError(cause error) error {
	return terminal.NewExitError(terminal.ExitUsage, fmt.Errorf("the bundle contains only the served operations, and would not start: %w", cause))
}

// omitAppliedPatterns removes the --treat-as-read patterns, which buildBundleSpec has applied. In the bundle they
// might match nothing, and they would reveal omitted operations.
func omitAppliedPatterns(flag config.ExplicitFlag) config.ExplicitFlag {
	if flag.Name == "treat-as-read" {
		flag.Values = slices.DeleteFunc(slices.Clone(flag.Values), func(value string) bool { return strings.TrimSpace(value) != gateway.InferredReads })
	}
	return flag
}

// redactServerURLs redacts the token-like path segments that relative server URLs inherit from the spec's URL. It fails
// if calls would need such a segment.
func redactServerURLs(packedSpec []byte, api gateway.API) ([]byte, error) {
	specURL, err := url.Parse(api.Spec)
	if err != nil || !gateway.IsURL(api.Spec) {
		return packedSpec, nil //nolint:nilerr // a file path need not parse as a URL
	}
	baseURL, err := url.Parse(api.BaseURL)
	if err != nil {
		return nil, err
	}
	segments := slices.DeleteFunc(strings.Split(specURL.EscapedPath(), "/"), func(segment string) bool { return !gateway.IsTokenLike(segment) })
	for _, segment := range segments {
		pattern := regexp.MustCompile(`("url":\s*"[^"]*/)` + regexp.QuoteMeta(segment))
		if pattern.Match(packedSpec) && strings.Trim(baseURL.Path, "/") == "" {
			return nil, terminal.UsageErrorf("the spec's server has a token-like path segment of --spec, which a bundle must not contain; " +
				"pass --base-url with the whole path, and the bundle asks its users for that segment")
		}
		packedSpec = pattern.ReplaceAll(packedSpec, []byte("${1}REDACTED"))
	}
	return packedSpec, nil
}
