package render

import (
	"bytes"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
)

// applyLineLimit fits the body to a client that truncates by lines. JSON loses only its whitespace; other text gets
// a lower byte limit, so that the truncation has its usual notes.
func (r *renderer) applyLineLimit() {
	maxLines := r.opts.Profile.MaxResultLines
	if maxLines == 0 || r.body.Kind != response.Text || bytes.Count(r.body.Data, []byte("\n")) <= maxLines {
		return
	}
	if compacted, err := compactJSON(r.body.Data); err == nil {
		r.body.Data = compacted
		return
	}
	size := 0
	for range maxLines {
		size += bytes.IndexByte(r.body.Data[size:], '\n') + 1
	}
	r.opts.MaxBytes = min(r.opts.getMaxBytes(), size)
}
