package backend

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

const (
	maxResponseBytes = 64 << 20
	maxEncodings     = 3
	// smallResponseBytes is the size up to which the concurrency limit alone bounds memory use.
	smallResponseBytes = 256 << 10
)

// NewResponseBudget returns the memory budget for large responses that are being read or rendered, which briefly takes
// twice their size. A response that exceeds the available budget waits, unread, until its call's deadline.
func NewResponseBudget() *membudget.Budget {
	return membudget.New(3*maxResponseBytes, smallResponseBytes)
}

// A bodyError is a permanent error in a response body; the request is not retried.
type bodyError string

func (e bodyError) Error() string { return string(e) }

const errTooLarge = bodyError("request less data with the operation's pagination or filter arguments")

func (c *Client) newTooLargeError() error {
	return fmt.Errorf("its size exceeds the limit of %d MB; %w", c.responseLimit>>20, errTooLarge)
}

// readBody sets c.response.Body, unless a [BodySink] takes the body.
func (c *callState) readBody(ctx context.Context, resp *http.Response) (err error) {
	if c.method == http.MethodHead || resp.ContentLength == 0 || resp.StatusCode < http.StatusOK ||
		resp.StatusCode == http.StatusNoContent || resp.StatusCode == http.StatusNotModified {
		return nil
	}
	encodings := resp.Header["Content-Encoding"]
	var body io.Reader = resp.Body
	sink := findBodySink(ctx, resp)
	if len(encodings) > 0 {
		var release func()
		if body, release, err = newDecompressor(body, encodings); errors.Is(err, io.EOF) {
			return nil // an empty body has no compression header
		} else if err != nil {
			return err
		}
		defer release()
		delete(resp.Header, "Content-Encoding")
		delete(resp.Header, "Content-Length")
	}
	if sink != nil {
		if body, err = c.offerBody(ctx, sink, resp, body); body == nil {
			return err
		}
	}
	return c.bufferBody(ctx, resp, body, len(encodings) > 0)
}

func (c *callState) bufferBody(ctx context.Context, resp *http.Response, body io.Reader, isCompressed bool) (err error) {
	switch {
	case resp.ContentLength > int64(c.client.responseLimit):
		return c.client.newTooLargeError()
	case resp.ContentLength > 0 && !isCompressed:
		c.response.Body, c.response.reservation, err = c.client.cfg.Budget.ReadFull(ctx, body, int(resp.ContentLength))
		return err
	}
	return c.readUnknownLength(ctx, body, resp.Body, classifyStream(resp, isCompressed))
}

// gzipReaders reuses the 40 KB of tables and window that each reader allocates.
var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// newDecompressor decodes a Content-Encoding. The gateway accepts only gzip, but some servers send deflate regardless.
// A value that is not a compression format, such as a charset, is ignored.
func newDecompressor(body io.Reader, encodings []string) (plain io.Reader, release func(), err error) {
	release = func() {}
	names := strings.Split(strings.Join(encodings, ","), ",")
	if len(names) > maxEncodings {
		return nil, nil, bodyError(fmt.Sprintf("Content-Encoding has %d layers; the maximum is %d", len(names), maxEncodings))
	}
	for _, name := range slices.Backward(names) {
		switch name = strings.ToLower(strings.TrimSpace(name)); name {
		case "gzip", "x-gzip":
			reader := gzipReaders.Get().(*gzip.Reader)
			body, err, release = reader, reader.Reset(body), func() { gzipReaders.Put(reader) }
		case "deflate":
			body, err = zlib.NewReader(body)
		case "br", "zstd", "compress":
			err = bodyError("it is compressed with " + name + "; only gzip and deflate are supported")
		}
		if errors.Is(err, gzip.ErrHeader) || errors.Is(err, zlib.ErrHeader) {
			err = bodyError("Content-Encoding is " + name + ", but the body is not valid " + name + " data")
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return body, release, nil
}
