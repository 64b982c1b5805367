package backend

import (
	"context"
	"net/http"
	"net/url"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

// Response is the backend's final response to a call. Secrets are masked in every field.
type Response struct {
	// Status may be that of a redirect that was not followed.
	Status int
	Header http.Header
	// Body is decompressed.
	Body []byte
	// IsSaved reports that a [BodySink] received the body, so Body is empty.
	IsSaved bool
	// URL is the final request URL, without credentials.
	URL *url.URL
	// Truncated reports that Body is a prefix of a stream that reached the size limit or the deadline, or was aborted.
	Truncated bool
	// Aborted reports that a connection failure caused the truncation.
	Aborted bool
	// Streamed reports that the response had no Content-Length.
	Streamed bool
	// OpenEnded reports that the body is a stream of a potentially unbounded media type, such as events or a log.
	OpenEnded bool
	// OmittedBytes is the number of bytes removed from the middle of Body. It is 0 for a read.
	OmittedBytes int64
	// Notes are messages for the model, such as the environment variable to set after a 401.
	Notes []string

	reservation membudget.Reservation
	secrets     credential.Secrets
}

// Release returns the memory reserved for Body to the budget. Call it after rendering.
func (r *Response) Release() { r.reservation.Release() }

// HoldUntilWritten is like Release, but resultSize bytes stay reserved for the rendered result until the transport
// releases the [membudget.Lease] of ctx.
func (r *Response) HoldUntilWritten(ctx context.Context, resultSize int) {
	r.reservation.TransferToLease(ctx, resultSize)
}

const maskedBodyNote = "The response contained one of the gateway's credentials, which is masked as " + credential.Mask + "."

// SetBody masks body and assigns it to r.Body. Use it after a charset conversion, which can expose a secret.
func (r *Response) SetBody(body []byte) {
	maskBody := r.secrets.MaskBody
	if r.Status >= http.StatusMultipleChoices {
		maskBody = r.secrets.MaskErrorBody
	}
	var found bool
	if r.Body, found = maskBody(body); found {
		r.Notes = append(r.Notes, maskedBodyNote)
	}
}
