package response

import (
	"net/http"
	"strconv"
	"strings"
)

// isErrorStatus includes redirects, since one that reaches this package was not followed.
func isErrorStatus(status int, isWrite bool) bool {
	return status >= http.StatusMultipleChoices && status != http.StatusNotModified && (status != http.StatusSeeOther || !isWrite)
}

// formatStatusNote returns "" for status 200 with a body.
func (r *Response) formatStatusNote() string {
	switch status := r.Status; {
	case status == http.StatusSeeOther && r.IsWrite:
		return FormatStatus(status) + ": the write was accepted, and its outcome is at Location."
	case status/100 == 3 && r.IsError:
		return FormatStatus(status) + ": the redirect was not followed."
	case len(r.Body.Data) == 0 && !r.IsSaved:
		return FormatStatus(status) + ", with no body."
	case status != http.StatusOK:
		return FormatStatus(status)
	}
	return ""
}

// FormatStatus returns a string such as "HTTP 404 Not Found".
func FormatStatus(status int) string {
	return strings.TrimSpace("HTTP " + strconv.Itoa(status) + " " + http.StatusText(status))
}
