package render

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
)

// A renderer contains the state of one [Render] call. Each step may replace body and append to notes.
type renderer struct {
	call     Call
	response *response.Response
	opts     Options

	body          response.Body
	notes         []string
	isError       bool
	jqPlaceholder string // stands for the _jq expression in notes, if body is its output; otherwise ""
	isTruncated   bool
}

// Render converts decoded, which it does not modify, to the result of call. The result contains no empty block.
func Render(ctx context.Context, call Call, decoded *response.Response, opts Options) Result {
	r := renderer{call: call, response: decoded, opts: opts, body: decoded.Body, notes: slices.Clip(decoded.Notes), isError: decoded.IsError}
	if r.isError {
		r.rewriteValidationError()
	} else {
		r.applyJQ(ctx)
	}
	r.applyLineLimit()
	r.truncateBody()
	r.addNextPageNote()
	return r.buildResult()
}

func (r *renderer) addNote(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *renderer) buildResult() Result {
	result := Result{IsError: r.isError}
	if len(r.body.Data) > 0 {
		block := Block{Kind: r.body.Kind, Data: r.body.Data}
		if block.Kind != response.Text {
			block.MIMEType = r.body.MediaType
		}
		if block.Kind == response.Audio && !r.opts.Profile.CanShow(block.MIMEType) {
			block.Kind = response.Resource // every protocol version has this block
		}
		if block.Kind == response.Resource {
			block.URI = r.formatSourceURL()
		}
		result.Blocks = append(result.Blocks, block)
	}
	if len(r.notes) > 0 {
		result.Blocks = append(result.Blocks, newTextBlock(strings.Join(r.notes, "\n")))
	}
	if r.opts.Structured && !r.isError && r.call.GetOutputSchema != nil {
		result.Structured = r.buildStructuredContent()
	}
	return result
}

// formatSourceURL returns the response URL without userinfo, query and fragment, which may contain a signature.
func (r *renderer) formatSourceURL() string {
	source := *r.response.URL
	source.User, source.RawQuery, source.Fragment = nil, "", ""
	return source.String()
}
