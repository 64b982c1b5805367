package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/pagination"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/profile"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A Result is the protocol-independent outcome of a tool call. It may share memory with the response body, so it must
// not be modified.
type Result struct {
	Blocks     []Block
	IsError    bool
	Structured []byte // a JSON object, or nil
}

// CountBytes returns the size of the result's content before encoding.
func (r Result) CountBytes() int {
	size := len(r.Structured)
	for _, block := range r.Blocks {
		size += len(block.Data)
	}
	return size
}

// A Block is one content block of a Result.
type Block struct {
	Kind     response.BodyKind
	Data     []byte // valid UTF-8 for Text; otherwise raw, not base64
	MIMEType string // empty for Text
	URI      string // the source URL of a Resource
}

// A Call is the tool call whose response is rendered.
type Call struct {
	Operation    *openapi.Operation   // nil for a built-in tool
	Arguments    []byte               // a JSON object, after coercion
	JQExpression string               // the _jq argument, or ""
	NextPage     *pagination.NextPage // nil if there is none
	// GetOutputSchema is a memoized [CompileOutputSchema]. If it is nil, the result has no structured content.
	GetOutputSchema func() *OutputSchema
}

// DefaultMaxBytes is about 10,000 tokens.
const DefaultMaxBytes = 40_000

// Options are the settings of the gateway and of the client.
type Options struct {
	MaxBytes   int              // of a text or JSON body; 0 means DefaultMaxBytes
	Structured bool             // also fill Result.Structured
	JQ         sandbox.JQRunner // nil when _jq is not offered
	// WholeBinary disables the size limits of image, audio and resource blocks.
	WholeBinary bool
	// Profile is that of the client which receives the result.
	Profile profile.Profile
}

func (o Options) getMaxBytes() int { return cmp.Or(max(o.MaxBytes, 0), DefaultMaxBytes) }

// NewTextResult returns a successful Result with one text block.
func NewTextResult(text string) Result {
	return Result{Blocks: []Block{newTextBlock(text)}}
}

// NewErrorResult returns a tool error with the formatted text.
func NewErrorResult(format string, args ...any) Result {
	return Result{Blocks: []Block{newTextBlock(fmt.Sprintf(format, args...))}, IsError: true}
}

func newTextBlock(text string) Block {
	return Block{Kind: response.Text, Data: []byte(strings.ToValidUTF8(text, "\uFFFD"))}
}
