package render

import (
	"bytes"
	"context"
	"fmt"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

// maxPreviewBytes limits the excerpt of the input that accompanies a jq error.
const maxPreviewBytes = 600

// applyJQ replaces the body with the output of the _jq expression.
func (r *renderer) applyJQ(ctx context.Context) {
	if r.call.JQExpression == "" || r.opts.JQ == nil || len(r.body.Data) == 0 {
		return
	}
	if r.body.Kind != response.Text {
		r.addNote("_jq was not applied, because the body is %s.", truncate.LimitRunes(r.body.MediaType, 100))
		return
	}
	if r.response.Truncated || r.response.OmittedBytes > 0 { // a count or a search over part of a stream would be wrong
		r.reportJQError("_jq needs the whole response, and the stream did not end within the deadline and the response size limit.",
			"Narrow the request with its arguments, or call without _jq to see the start of the stream.")
		return
	}
	input, isQuoted := r.body.EncodeJSON()
	lines, err := r.opts.JQ(ctx, r.call.JQExpression, input)
	if err == nil {
		r.body = response.Body{Kind: response.Text, Data: r.joinOutputs(lines), IsJSON: true}
		return
	}
	message := fmt.Sprintf("_jq failed: %v.", err)
	if isQuoted {
		message += " The body is text, so the filter's input is one string; fromjson parses one that contains JSON."
	}
	preview, _, _ := truncateJSON(input, maxPreviewBytes)
	r.reportJQError(message, "The filter's input, truncated if long: "+string(preview))
}

// reportJQError makes message the body of a tool error, with hint as a note. After a write it only adds a note, since a
// tool error would prompt the caller to repeat the write.
func (r *renderer) reportJQError(message, hint string) {
	if r.response.IsWrite {
		r.addNote("The write succeeded (%s), so do not repeat it. The body is shown unfiltered, because %s", response.FormatStatus(r.response.Status), message)
		return
	}
	r.isError, r.notes = true, append(r.notes, hint)
	r.body = response.Body{Kind: response.Text, Data: newTextBlock(message).Data}
}

// joinOutputs converts the newline-delimited outputs of _jq to one JSON value.
func (r *renderer) joinOutputs(lines []byte) []byte {
	r.jqPlaceholder = "FILTER"
	if lines = bytes.TrimSpace(lines); len(lines) == 0 {
		r.addNote("The _jq filter produced no output.")
		return []byte("[]")
	}
	count := bytes.Count(lines, []byte("\n")) + 1
	if count == 1 {
		return lines
	}
	r.jqPlaceholder = "[FILTER]"
	r.addNote("The _jq filter produced %d outputs, shown as one array.", count)
	return fmt.Appendf(nil, "[%s]", bytes.ReplaceAll(lines, []byte("\n"), []byte(",")))
}
