package tool

import (
	"context"
	"errors"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/pagination"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/render"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Tool is an API operation or a built-in tool. Its methods are called concurrently.
type Tool interface {
	// GetDefinition returns the tool's entry in the tool list.
	GetDefinition() Definition
	// GetOperation returns the API operation that the tool calls, or nil for a built-in tool.
	GetOperation() *openapi.Operation
	// ListPasswordNames returns the names that have format: password in the operations that a call with arguments can reach.
	ListPasswordNames(ctx context.Context, arguments []byte) []string
	// SelectSchema returns the full schema that applies to call.Input.
	SelectSchema(call *Call) (*coerce.Schema, error)
	// GetArgumentHint returns the hint that replaces the schema's own for an invalid argument at path, or "".
	GetArgumentHint(path string) string
	// Prepare does the remaining steps that can reject call.Arguments. It sends nothing.
	Prepare(call *Call) error
	// Invoke runs a prepared call. A backend's error status is a Response, not an error.
	// The caller releases the Response.
	Invoke(ctx context.Context, call *Call) (*Response, error)
}

// Definition is an entry of the tool list. It has the fields of the public gateway.Tool, which documents them.
type Definition struct {
	Name                 string
	Description          string
	Method, Path         string
	InputSchema          []byte
	OutputSchema         []byte
	ReadOnly, Idempotent bool
	Additive             bool
}

// Response is the decoded, unrendered outcome of [Tool.Invoke].
type Response struct {
	*response.Response
	// NextPage is nil on the last page and without pagination.
	NextPage *pagination.NextPage
	// DownloadURL is the file: URL of a saved body, which Body then only describes. It is "" for any other body.
	DownloadURL string
	// IsVerbatim exempts the body from _jq and truncation.
	IsVerbatim bool
	// GetOutputSchema returns the schema of structured content. It is nil for a built-in tool.
	GetOutputSchema func() *render.OutputSchema
}

// NewLocalResponse returns a response with a body that the gateway itself produced.
func NewLocalResponse(body []byte) *Response { return &Response{Response: response.NewLocal(body)} }

// ErrInputRequired is the cause of a [RejectionError] for a call that the client is to repeat with its user's answer.
var ErrInputRequired = errors.New("the user is being asked")

// RejectionError is the error of a call that was rejected before any request was sent.
type RejectionError struct{ Cause error }

// NewRejection marks cause as a [RejectionError].
func NewRejection(cause error) error { return &RejectionError{Cause: cause} }

// IsRejection reports whether err is or wraps a [RejectionError].
func IsRejection(err error) bool {
	_, isRejected := errors.AsType[*RejectionError](err)
	return isRejected
}

func (e *RejectionError) Error() string { return e.Cause.Error() }
func (e *RejectionError) Unwrap() error { return e.Cause }
