package fetch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// maxListedDocuments limits the URLs in the message of a specIndexError.
const maxListedDocuments = 200

// specIndexError lists the URLs in an index of several specs. Loading only one of them would silently serve an
// incomplete API.
type specIndexError struct{ urls []string }

func (e *specIndexError) Error() string {
	urls := e.urls
	var text strings.Builder
	fmt.Fprintf(&text, "this is an index of %d OpenAPI documents; pass the URL of each one that you need as --spec:", len(urls))
	for _, specURL := range urls[:min(len(urls), maxListedDocuments)] {
		text.WriteString("\n  " + syntax.TruncateString(specURL))
	}
	if omittedCount := len(urls) - maxListedDocuments; omittedCount > 0 {
		fmt.Fprintf(&text, "\n  and %d more", omittedCount)
	}
	return text.String()
}

// checkIndexURLs returns a specIndexError if urls has at least two distinct elements.
func checkIndexURLs(urls []string) error {
	slices.Sort(urls)
	if urls = slices.Compact(urls); len(urls) < 2 {
		return nil
	}
	return &specIndexError{urls}
}

// checkDocumentIndex rejects Kubernetes' /openapi/v3, a Swagger UI configuration with "urls",
// and Springfox's /swagger-resources.
func checkDocumentIndex(root syntax.Value) error {
	var urls []string
	for _, group := range root.GetProperty("paths").ListProperties() {
		for _, specURL := range syntax.ListStrings(group.GetProperty("serverRelativeURL")) {
			specURL, _, _ = strings.Cut(specURL, "?hash=") // a cache key that changes with the document
			urls = append(urls, specURL)
		}
	}
	for _, entry := range root.GetProperty("urls").ListItems() {
		urls = append(urls, syntax.ListStrings(entry.GetProperty("url"))...)
	}
	for _, entry := range root.ListItems() {
		if entry.GetProperty("swaggerVersion").IsPresent() {
			urls = append(urls, syntax.ListStrings(syntax.SelectFirstPresent(entry.GetProperty("url"), entry.GetProperty("location")))...)
		}
	}
	return checkIndexURLs(urls)
}

// urlListPattern matches the "urls" option of Swagger UI and the "sources" option of Scalar.
var urlListPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:urls|sources)["']?\s*:\s*\[[^\]]*`)
})

// checkPageIndex rejects a documentation page that links to several specs.
func checkPageIndex(page []byte) error {
	var urls []string
	for _, match := range linkPattern().FindAllSubmatch(urlListPattern().Find(page), -1) {
		urls = append(urls, string(match[1]))
	}
	return checkIndexURLs(urls)
}
