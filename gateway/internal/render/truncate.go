package render

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const (
	// MaxMediaBytes is the limit of an image or audio block, which in base64 stays under the 5 MB that model APIs accept.
	// Binary content is not tokenized and cannot be truncated, so it has separate limits.
	MaxMediaBytes    = 3 << 20
	maxResourceBytes = 1 << 20

	maxListedTruncations = 5
	maxURLChars          = 2000
)

// truncateBody reduces the body to the size limit, and adds notes that describe what was omitted.
func (r *renderer) truncateBody() {
	size, maxBytes := len(r.body.Data), r.opts.getMaxBytes()
	if r.response.IsWrite && r.response.OmittedBytes > 0 && r.body.Kind == response.Text {
		r.truncateMiddle(min(maxBytes, size/2)) // also removes the bytes on both sides of the omitted part
		return
	}
	if r.response.IsWrite && r.response.OmittedBytes > 0 {
		r.addNote("%d bytes are omitted from the middle of the stream.", r.response.OmittedBytes)
	}
	if size <= maxBytes {
		return
	}
	if r.body.Kind != response.Text {
		r.dropOversizedBinary()
		return
	}
	truncated, truncations, err := truncateJSON(r.body.Data, maxBytes)
	if err != nil || (!r.body.IsJSON && truncated.Kind() != '{' && truncated.Kind() != '[') {
		if r.response.IsWrite && r.response.Streamed {
			r.truncateMiddle(maxBytes)
			return
		}
		truncated, truncations = truncateText(r.body.Data, maxBytes)
	} else if !r.body.IsJSON {
		for i := range truncations {
			truncations[i].jqPrefix = "fromjson | "
		}
	}
	r.body.Data = truncated
	if len(truncations) > 0 {
		r.isTruncated = true
		r.addNote("Truncated from %d to %d bytes: %s.", size, len(truncated), describeTruncations(truncations))
		r.addContinuationNote(truncations[0])
	}
}

func (r *renderer) dropOversizedBinary() {
	maxBytes := max(r.opts.getMaxBytes(), MaxMediaBytes)
	if r.body.Kind == response.Resource {
		maxBytes = max(r.opts.getMaxBytes(), maxResourceBytes)
	}
	if !r.opts.Profile.CanShow(r.body.MediaType) {
		maxBytes = r.opts.getMaxBytes() // the client may give the model its base64 as text
	}
	if len(r.body.Data) <= maxBytes || r.opts.WholeBinary {
		return
	}
	r.addNote("The body, %d bytes of %s from %s, was not delivered: the limit is %d bytes, which the user can raise with --max-result-bytes.",
		len(r.body.Data), truncate.LimitRunes(r.body.MediaType, 100), truncate.LimitRunes(r.formatSourceURL(), maxURLChars), maxBytes)
	r.body = response.Body{}
	if !r.isError && r.response.IsWrite { // a tool error would prompt the caller to repeat the write
		r.addNote("The write succeeded, so do not repeat it.")
	} else {
		r.isError = true
	}
}

// truncateMiddle keeps the head and the tail of a write's stream, whose last lines report the outcome.
func (r *renderer) truncateMiddle(maxBytes int) {
	const separator = "\n" + truncate.Ellipsis + "\n"
	data, endSize := r.body.Data, max(0, maxBytes-len(separator))/2
	head, tail := data[:endSize], data[len(data)-endSize:]
	if end := bytes.LastIndexByte(head, '\n'); end > endSize/2 {
		head = head[:end]
	}
	if start := bytes.IndexByte(tail, '\n'); start < endSize/2 {
		tail = tail[start+1:]
	}
	r.body.Data, r.isTruncated = bytes.ToValidUTF8(slices.Concat(head, []byte(separator), tail), nil), true
	r.addNote("Truncated from %d to %d bytes: the result shows the start and the end of the stream.", int64(len(data))+r.response.OmittedBytes, len(r.body.Data))
	r.addContinuationNote(truncation{})
}

// truncateText keeps a prefix of text, which ends at a newline if there is one in its second half.
func truncateText(text []byte, maxBytes int) ([]byte, []truncation) {
	kept := truncate.LimitBytes(text, maxBytes)
	if line := bytes.LastIndexByte(kept, '\n'); line > len(kept)/2 {
		kept = kept[:line+1]
	}
	return kept, []truncation{{unit: unitCharacters, keptCount: utf8.RuneCount(kept), totalCount: utf8.RuneCount(text), omittedBytes: len(text) - len(kept)}}
}

// describeTruncations sorts truncations in place by omitted bytes, largest first, and formats the first few.
func describeTruncations(truncations []truncation) string {
	slices.SortStableFunc(truncations, func(a, b truncation) int { return cmp.Compare(b.omittedBytes, a.omittedBytes) })
	var parts []string
	for _, record := range truncations[:min(len(truncations), maxListedTruncations)] {
		location := cmp.Or(truncate.LimitRunes(record.path, maxPathChars), "the result")
		parts = append(parts, fmt.Sprintf("%s shows %d of %d %s", location, record.keptCount, record.totalCount, record.unit))
	}
	if omittedCount := len(truncations) - maxListedTruncations; omittedCount > 0 {
		parts = append(parts, fmt.Sprintf("%d smaller truncations are not listed", omittedCount))
	}
	return strings.Join(parts, "; ")
}

// addContinuationNote explains how to fetch the omitted data, unless that would repeat a write.
func (r *renderer) addContinuationNote(record truncation) {
	switch {
	case r.isError:
	case r.response.IsWrite:
		r.addNote("The write succeeded, so do not repeat it; a read operation can fetch the rest.")
	case r.opts.JQ == nil || len(record.path) > maxPathChars:
		r.addNote("To see the rest, narrow the request with its arguments.")
	case r.jqPlaceholder != "":
		r.addNote("To see more, select fewer fields, or call again with your _jq filter changed to: %s | %s", r.jqPlaceholder, record.formatContinuation())
	default:
		r.addNote("To see more, call again with a _jq filter, which runs on the whole response. It can select fields or items, or continue with: %s", record.formatContinuation())
	}
}
