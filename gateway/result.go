package gateway

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/render"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
)

// Block is one content block of a result: text, an image, audio or other bytes.
type Block = render.Block

// The kinds of [Block].
const (
	TextBlock     = response.Text
	ImageBlock    = response.Image
	AudioBlock    = response.Audio
	ResourceBlock = response.Resource
)

// Result is the outcome of a call. The first block is the response body or the error; a later one holds notes.
type Result struct {
	Blocks  []Block
	IsError bool
	// Refused is set if the call was rejected and no request was sent.
	Refused bool
	// Structured is a JSON object, or nil without [Options.Structured].
	Structured []byte
	// Repairs holds the first 10,000 repairs that were made to the arguments.
	Repairs []coerce.Repair
}

func newResult(rendered render.Result, repairs []coerce.Repair) Result {
	return Result{Blocks: rendered.Blocks, IsError: rendered.IsError, Structured: rendered.Structured, Repairs: repairs}
}

// Text returns the text blocks, separated by newlines.
func (r Result) Text() string {
	var texts []string
	for _, block := range r.Blocks {
		if block.Kind == response.Text {
			texts = append(texts, string(block.Data))
		}
	}
	return strings.Join(texts, "\n")
}
