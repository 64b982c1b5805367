package response

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A Response is the decoded and checked output of a tool. Its readers must not modify it.
type Response struct {
	Status int // 0 for a local response
	Header http.Header
	URL    *url.URL // of the last request, without credentials; nil for a local response
	Body   Body
	// IsError is set for an error status, and for a 2xx response that is incomplete or did not come from the API.
	IsError bool
	// IsWrite is set if the operation is a write, which the caller must not be advised to repeat.
	IsWrite bool
	// Notes are lines for the model: the status unless it is 200, selected headers, and the cause of IsError.
	Notes []string

	// IsSaved, Truncated, Streamed and OmittedBytes are those of [backend.Response].
	IsSaved      bool
	Truncated    bool
	Streamed     bool
	OmittedBytes int64

	raw     *backend.Response // owns the memory reservation; empty for a local response
	release func()            // may be nil
}

// Decode converts raw, the backend's response to operation, and takes over its memory reservation.
// callNotes are added to Notes. maxBytes is the positive size limit at which the backend truncates a stream.
func Decode(operation *openapi.Operation, raw *backend.Response, callNotes []string, maxBytes int) *Response {
	r := &Response{
		Status: raw.Status, Header: raw.Header, URL: raw.URL, IsWrite: !operation.GetEffect().IsRead(),
		IsSaved: raw.IsSaved, Truncated: raw.Truncated, Streamed: raw.Streamed, OmittedBytes: raw.OmittedBytes, raw: raw,
	}
	r.IsError = isErrorStatus(r.Status, r.IsWrite)
	r.addHeaderNotes(operation.Method)
	r.decodeBody(maxBytes)
	r.Notes = append(append(r.Notes, callNotes...), raw.Notes...)
	if statusNote := r.formatStatusNote(); statusNote != "" {
		r.Notes = slices.Insert(r.Notes, 0, statusNote)
	}
	r.checkCompleteness(operation)
	return r
}

// NewLocal returns the successful response of a built-in tool. body is UTF-8 text or JSON.
func NewLocal(body []byte) *Response {
	return &Response{Body: Body{Kind: Text, Data: body, IsJSON: true}, raw: &backend.Response{}}
}

// NewJoined returns the successful response that consists of several pages. Release calls release.
func NewJoined(source *url.URL, body []byte, notes []string, release func()) *Response {
	joined := NewLocal(body)
	joined.Status, joined.URL, joined.Notes, joined.release = http.StatusOK, source, notes, release
	return joined
}

// ListSharedNotes returns the notes of a page that also apply to its items after they are joined with other pages.
func (r *Response) ListSharedNotes() []string {
	return append(slices.DeleteFunc(slices.Clone(r.Notes), func(note string) bool {
		name, _, _ := strings.Cut(note, ": ")
		return name != "Warning" && name != "Deprecation" && name != "Sunset"
	}), r.raw.Notes...)
}

// Release frees the memory reservation of the body. It may be called more than once.
func (r *Response) Release() {
	r.raw.Release()
	if r.release != nil {
		r.release()
	}
}

// HoldUntilWritten is Release, except that resultSize bytes stay reserved until the transport has written the result.
func (r *Response) HoldUntilWritten(ctx context.Context, resultSize int) {
	r.raw.HoldUntilWritten(ctx, resultSize)
}

func (r *Response) addNote(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
