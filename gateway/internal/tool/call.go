package tool

import (
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/download"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/profile"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Request is a tool call as a transport, the command line or the library received it.
type Request struct {
	Name string
	// Arguments is nil where absent, and may be invalid JSON.
	Arguments []byte
	// IsDryRun shows the HTTP request in place of sending it.
	IsDryRun bool
	// TraceParent carries the client's trace context, or is nil.
	TraceParent propagation.TextMapCarrier
	Client      Client
}

// Client is the program that sent a request.
type Client struct {
	// Name and ProtocolVersion are as the client declared them, without authentication, or "".
	Name, ProtocolVersion string
	// Profile is set before the request enters the pipeline. Its MaxResultBytes is the limit of this call, never 0.
	Profile profile.Profile
	// Downloads is where binary bodies are saved. It is nil unless the client shares the gateway's file system.
	Downloads *download.Store
}

// Call is the state of one request in the pipeline. Each stage fills the fields that later stages read.
type Call struct {
	Request Request
	Tool    Tool
	// Input holds the unrepaired arguments for Tool.
	Input []byte

	// Arguments is Input after repair. Its Repairs include those of a tool that forwarded the call.
	Arguments coerce.Result
	// JQExpression is the _jq argument, or "".
	JQExpression string
	// PageLimit is the _pages argument, or 0.
	PageLimit int
	// isPage is set if the response is joined with other pages.
	isPage bool
	// Notes tell the model where the request differs in meaning from its arguments.
	Notes []string

	// IsApproved is set once the user has confirmed the call, or the first page of its read.
	IsApproved bool
	// ApprovalDuration is the time spent waiting for the user, which no timeout counts.
	ApprovalDuration time.Duration

	// HTTPRequest is the request of an operation, without credentials.
	HTTPRequest *openapi.Request
	variant     *operationVariant
	// fixedOperation is set if the caller's role takes arguments from claims.
	fixedOperation *openapi.Operation
}

// NewCall returns the initial state of a request for target.
func NewCall(request Request, target Tool) *Call {
	return &Call{Request: request, Tool: target, Input: request.Arguments}
}

// ForwardTo redirects the call to another tool, for a second pass through the pipeline.
// The repairs and the _jq expression of the first pass carry over.
func (c *Call) ForwardTo(target Tool, arguments []byte) { c.Tool, c.Input = target, arguments }
