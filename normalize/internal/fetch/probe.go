package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// FindSpec reads the spec at u. If u is an HTTP URL that serves no spec, it probes well-known paths on that origin.
func (r *Reader) FindSpec(ctx context.Context, u *url.URL) (*syntax.Source, error) {
	src, page, err := r.readSpec(ctx, u)
	if err == nil || IsFile(u) || !isSpecAbsent(page, err) {
		return src, err
	}
	candidates := listWellKnownURLs(u, page)
	for _, candidate := range candidates {
		src, page, probeErr := r.readSpec(ctx, candidate)
		switch {
		case probeErr == nil:
			return src, nil
		case !isSpecAbsent(page, probeErr):
			return nil, probeErr
		case isAuthenticationError(probeErr) && !isAuthenticationError(err):
			err = probeErr
		}
	}
	if sourceErr, ok := errors.AsType[*syntax.Error](err); ok {
		sourceErr.Err = fmt.Errorf("%w; no OpenAPI document was found at %s or %d other well-known paths", sourceErr.Err, candidates[0].Path, len(candidates)-1)
	}
	return nil, err
}

// readSpec returns the spec at u. After a parse error it still returns the response body.
func (r *Reader) readSpec(ctx context.Context, u *url.URL) (*syntax.Source, []byte, error) {
	data, finalURL, err := r.readBytes(ctx, u, nil)
	if err != nil {
		return nil, nil, err
	}
	src, err := r.ParseSpec(data, finalURL)
	if errors.Is(err, syntax.ErrWebPage) {
		if indexErr := checkPageIndex(data); indexErr != nil {
			err = &syntax.Error{File: formatDisplayName(finalURL), Err: indexErr}
		}
	}
	return src, data, err
}

// isSpecAbsent distinguishes a URL that has no spec from a server error and from a malformed spec, which must be
// reported.
func isSpecAbsent(body []byte, err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status < http.StatusInternalServerError && status != http.StatusTooManyRequests
	}
	if _, isIndex := errors.AsType[*specIndexError](err); isIndex {
		return false
	}
	return body != nil && (errors.Is(err, syntax.ErrWebPage) || errors.Is(err, errNoSpec) || !versionPattern().Match(body))
}

func isAuthenticationError(err error) bool {
	return errors.Is(err, statusError(http.StatusUnauthorized)) || errors.Is(err, statusError(http.StatusForbidden))
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(openapi|swagger)["']?\s*:\s*["']?[0-9]`)
})

// linkPattern matches the spec URL option of Swagger UI, ReDoc, Scalar and similar pages.
var linkPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)url["']?\s*[:=]\s*["']([^"'\s]+)["']`)
})

// listWellKnownURLs returns the candidate spec URLs on u's origin: openapi.json at the service root, then the URLs in
// page, then the default paths of common frameworks.
func listWellKnownURLs(u *url.URL, page []byte) []*url.URL {
	var candidates []*url.URL
	add := func(candidate *url.URL) {
		same := func(other *url.URL) bool { return other.Path == candidate.Path }
		if SerializeOrigin(candidate) == SerializeOrigin(u) && !same(u) && !slices.ContainsFunc(candidates, same) {
			candidates = append(candidates, candidate)
		}
	}
	in := func(directory, name string) *url.URL {
		return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: path.Join(directory, name), RawQuery: u.RawQuery}
	}
	directories := listServiceRoots(u.Path)
	add(in(directories[0], "openapi.json"))
	for _, match := range linkPattern().FindAllSubmatch(page, 4) {
		if link, err := u.Parse(string(match[1])); err == nil {
			add(link)
		}
	}
	for _, directory := range directories {
		for _, name := range []string{
			"openapi.json", "openapi.yaml", "openapi.yml", "swagger.json", "swagger.yaml", "v3/api-docs", "v2/api-docs",
			"swagger/v1/swagger.json", "openapi/v1.json", "swagger/doc.json", "api/openapi.json", "api/v1/openapi.json",
			"api-docs", "api-json", "docs-json", "api/schema", "q/openapi", "openapi", ".well-known/openapi.json",
			"swagger.v1.json", "api/spec.yaml",
		} {
			add(in(directory, name))
		}
	}
	return candidates
}

// listServiceRoots returns the candidate root paths of the service that serves page, most likely first.
func listServiceRoots(page string) []string {
	page = path.Clean("/" + page)
	switch path.Ext(page) {
	case ".json", ".yaml", ".yml":
		return []string{path.Dir(page)} // a spec in another directory may be another API or version
	case ".html":
		page = path.Dir(page)
	}
	if slices.Contains([]string{"docs", "redoc", "swagger", "swagger-ui", "scalar"}, path.Base(page)) {
		return []string{path.Dir(page), page, "/"}
	}
	return []string{page, "/"}
}
