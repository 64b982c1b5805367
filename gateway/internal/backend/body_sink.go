package backend

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// A BodySink receives a large binary body of a 2xx response as a stream, in place of [Response.Body].
type BodySink interface {
	// GetBufferLimit returns the size up to which a body is buffered as usual.
	GetBufferLimit() int
	// AcceptsBody reports whether a body is binary. It calls peek for the first bytes if contentType does not tell.
	AcceptsBody(contentType string, peek func() []byte) bool
	// SaveBody consumes body, in which secrets are masked. It is called again if the request is retried.
	SaveBody(source BodySource, body io.Reader) error
}

// A BodySource describes a body. Secrets are masked.
type BodySource struct {
	Disposition, Path string
	Size              int64 // as transferred, or -1
}

type bodySinkKey struct{}

// WithBodySink makes [Binding.SendRequest] offer bodies to sink.
func WithBodySink(ctx context.Context, sink BodySink) context.Context {
	return context.WithValue(ctx, bodySinkKey{}, sink)
}

// sniffSize is the prefix that http.DetectContentType reads.
const sniffSize = 512

// findBodySink returns nil unless the response may be too large to buffer.
func findBodySink(ctx context.Context, resp *http.Response) BodySink {
	sink, ok := ctx.Value(bodySinkKey{}).(BodySink)
	if !ok || resp.StatusCode/100 != 2 || classifyStream(resp, false) > streamDocument {
		return nil
	}
	if resp.ContentLength >= 0 && resp.ContentLength <= int64(sink.GetBufferLimit()) && resp.Header["Content-Encoding"] == nil {
		return nil
	}
	return sink
}

// offerBody streams body to sink if it is binary and large. Otherwise it returns a reader of the whole body.
func (c *callState) offerBody(ctx context.Context, sink BodySink, resp *http.Response, body io.Reader) (unread io.Reader, err error) {
	if !sink.AcceptsBody(resp.Header.Get("Content-Type"), func() []byte {
		buffered := bufio.NewReaderSize(body, sniffSize)
		body = buffered
		prefix, _ := buffered.Peek(sniffSize) // the next read repeats an error
		return prefix
	}) {
		return body, nil
	}
	if limit := min(sink.GetBufferLimit(), c.client.responseLimit); resp.ContentLength <= int64(limit) {
		prefix, reservation, err := c.client.cfg.Budget.ReadAll(ctx, body, limit)
		defer reservation.Release()
		if err != nil {
			return nil, err
		}
		if body = io.MultiReader(bytes.NewReader(prefix), body); len(prefix) <= limit {
			return body, nil
		}
	}
	secrets := c.getSecrets()
	reader := &maskingReader{source: body, secrets: secrets}
	source := BodySource{secrets.MaskText(resp.Header.Get("Content-Disposition")), secrets.MaskText(c.url.Path), resp.ContentLength}
	if err := sink.SaveBody(source, reader); err != nil {
		if reader.err != nil && !errors.Is(reader.err, io.EOF) {
			return nil, reader.err
		}
		return nil, bodyError(err.Error())
	}
	if c.response.IsSaved = true; reader.hasMasked {
		c.addNote("%s", maskedBodyNote)
	}
	return nil, nil
}

const (
	maskChunkSize = 256 << 10
	// maskOverlapSize is the longest encoded secret that is found where it spans two chunks.
	maskOverlapSize = 16 << 10
)

// A maskingReader masks secrets in a stream, one chunk at a time.
type maskingReader struct {
	source    io.Reader
	secrets   credential.Secrets
	buffer    bytes.Buffer
	pending   []byte // masked, and not yet returned
	err       error  // of source
	hasMasked bool
}

func (r *maskingReader) Read(p []byte) (int, error) {
	for len(r.pending) <= maskOverlapSize && r.err == nil {
		r.buffer.Reset()
		r.buffer.Write(r.pending) // an overlapping copy to the start of the buffer
		_, r.err = io.CopyN(&r.buffer, r.source, maskChunkSize)
		var isFound bool
		r.pending, isFound = r.secrets.MaskBody(r.buffer.Bytes())
		r.hasMasked = r.hasMasked || isFound
	}
	available := len(r.pending)
	if r.err == nil {
		available -= maskOverlapSize
	} else if available == 0 {
		return 0, r.err
	}
	count := copy(p, r.pending[:available])
	r.pending = r.pending[count:]
	return count, nil
}
