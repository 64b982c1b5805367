package response

import (
	"net/http"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const (
	maxHeaderCount = 16
	maxHeaderChars = 2000
)

// addHeaderNotes adds the response headers that a caller can act on, sorted by name.
func (r *Response) addHeaderNotes(method string) {
	var names []string
	for name, values := range r.Header {
		if len(values) > 0 && values[0] != "" && r.isRelevantHeader(method, name, values[0]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	remainingChars := 2 * maxHeaderChars
	for _, name := range names[:min(len(names), maxHeaderCount)] {
		value := truncate.LimitRunes(strings.Join(r.Header[name], ", "), max(min(remainingChars, maxHeaderChars), 100))
		remainingChars -= len(value)
		r.Notes = append(r.Notes, truncate.LimitRunes(name, 100)+": "+value)
	}
}

// isRelevantHeader expects name in canonical form.
func (r *Response) isRelevantHeader(method, name, value string) bool {
	switch name {
	case "Link", "Location", "Retry-After", "Content-Range", "Operation-Location", "Deprecation", "Sunset", "Warning":
		return true
	case "Etag": // If-Match accepts only a strong entity tag
		return !strings.HasPrefix(value, "W/") || method == http.MethodHead
	case "Content-Type", "Content-Length", "Last-Modified":
		return method == http.MethodHead
	case "Allow":
		return method == http.MethodOptions || r.Status == http.StatusMethodNotAllowed
	case "Www-Authenticate", "X-Request-Id":
		return r.IsError
	}
	if strings.Contains(name, "Ratelimit") || strings.Contains(name, "Rate-Limit") {
		return r.Status == http.StatusTooManyRequests || r.Status == http.StatusForbidden
	}
	return strings.HasSuffix(name, "-Count") || slices.ContainsFunc([]string{"Total", "Pagination", "Next-", "Cursor", "Continuation"},
		func(keyword string) bool { return strings.Contains(name, keyword) })
}
