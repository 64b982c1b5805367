package backend

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// streamKind determines whether a partial response body is returned or is an error.
type streamKind uint8

const (
	streamFixedLength streamKind = iota // has a Content-Length: a partial body is an error
	streamDocument                      // finite: a partial body is returned at the deadline
	streamPlainText                     // uncompressed and possibly unbounded: also returned at the size limit
	streamJSONLines                     // a file or a feed: treated as streamEvents after jsonLinesGracePeriod
	streamEvents                        // unbounded: truncated at the stream limit, and returned if aborted
)

func classifyStream(resp *http.Response, compressed bool) streamKind {
	if resp.ContentLength >= 0 {
		return streamFixedLength
	}
	mediaType, parameters, _ := strings.Cut(strings.ToLower(resp.Header.Get("Content-Type")), ";")
	switch mediaType = strings.TrimSpace(mediaType); {
	case IsJSONLines(mediaType):
		return streamJSONLines
	case mediaType == "text/event-stream", mediaType == "multipart/x-mixed-replace", strings.Contains(parameters, "stream="):
		return streamEvents
	case mediaType == "text/plain" && !compressed, strings.HasPrefix(mediaType, "application/vnd.docker.") && strings.HasSuffix(mediaType, "-stream"):
		return streamPlainText
	}
	return streamDocument
}

// IsJSONLines reports whether a lower-case media type denotes one JSON value per line.
func IsJSONLines(mediaType string) bool {
	switch mediaType {
	case "application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines",
		"application/jsonlines", "application/json-seq", "application/stream+json":
		return true
	}
	return false
}

type wholeBodyKey struct{}

// WithWholeBody makes [Binding.SendRequest] read past Config.StreamLimit, up to the response size limit or the deadline.
func WithWholeBody(ctx context.Context) context.Context {
	return context.WithValue(ctx, wholeBodyKey{}, true)
}

// readUnknownLength reads a body whose decoded size is unknown. Closing source interrupts a blocked read.
func (c *callState) readUnknownLength(ctx context.Context, body io.Reader, source io.Closer, kind streamKind) error {
	c.response.Streamed, c.response.OpenEnded = kind != streamFixedLength, kind >= streamPlainText
	var data []byte
	var err error
	if c.isRead {
		data, err = c.readPrefix(ctx, body, source, kind)
	} else {
		data, err = c.readToEnd(ctx, body, kind)
	}
	expired := errors.Is(ctx.Err(), context.DeadlineExceeded)
	switch {
	case err == nil:
	case errors.Is(err, errTooLarge) && kind < streamPlainText:
		return c.client.newTooLargeError()
	case errors.Is(err, errTooLarge):
		c.response.Truncated = true
	case expired && (kind >= streamJSONLines || kind != streamFixedLength && len(data) > 0):
		c.response.Truncated = true
		c.addNote("The response had not ended at the deadline (--timeout).")
	case kind >= streamPlainText && len(data) > 0 && ctx.Err() == nil && (kind >= streamJSONLines || !c.isRead):
		c.response.Truncated, c.response.Aborted = true, true
		c.addNote("The stream was aborted: %s.", describeTransportError(err))
	default:
		return err
	}
	c.response.Body = data
	return nil
}

// readPrefix reads the response to a read. It returns the first StreamLimit bytes and errTooLarge for a stream that
// exceeds the limit of its kind.
func (c *callState) readPrefix(ctx context.Context, body io.Reader, source io.Closer, kind streamKind) (data []byte, err error) {
	limit, prefixSize := c.client.responseLimit, c.client.cfg.StreamLimit
	var graceReader *deadlineReader
	switch {
	case kind < streamJSONLines || ctx.Value(wholeBodyKey{}) != nil:
	case kind == streamEvents:
		limit = prefixSize
	default:
		graceReader = &deadlineReader{body: body, source: source, remainingBytes: prefixSize}
		body = graceReader
	}
	data, c.response.reservation, err = c.client.cfg.Budget.ReadAll(ctx, body, limit)
	graceExpired := graceReader != nil && graceReader.stopTimer()
	if len(data) > limit || graceExpired && err != nil {
		return data[:prefixSize], errTooLarge
	}
	return data, err
}

// readToEnd reads the response to a write. It never disconnects early, because that cancels the backend's handler. If a
// stream exceeds the limit of its kind, it keeps StreamLimit bytes at each end and sets Response.OmittedBytes.
func (c *callState) readToEnd(ctx context.Context, body io.Reader, kind streamKind) (data []byte, err error) {
	limit, endSize := c.client.responseLimit, c.client.cfg.StreamLimit
	if kind >= streamPlainText && ctx.Value(wholeBodyKey{}) == nil {
		limit = min(2*endSize, limit)
	}
	if data, c.response.reservation, err = c.client.cfg.Budget.ReadAll(ctx, body, limit); len(data) <= limit {
		return data, err
	}
	if kind < streamPlainText {
		c.response.Release()
		if _, err = io.Copy(io.Discard, body); err == nil {
			err = errTooLarge
		}
		return nil, err
	}
	endSize = min(endSize, limit/2)
	head, totalSize := slices.Clone(data[:endSize]), int64(len(data))
	tail := &tailWriter{size: endSize, data: slices.Clone(data[len(data)-endSize:])}
	c.response.reservation.ShrinkTo(3 * endSize)
	if err == nil {
		var restSize int64
		restSize, err = io.Copy(tail, body)
		totalSize += restSize
	}
	c.response.OmittedBytes = totalSize - 2*int64(endSize)
	return append(head, tail.getTail()...), err
}

// tailWriter keeps the last size bytes written to it. data starts with size bytes.
type tailWriter struct {
	size int
	data []byte
}

func (w *tailWriter) Write(p []byte) (int, error) {
	if w.data = append(w.data, p...); len(w.data) > 2*w.size {
		w.data = append(w.data[:0], w.getTail()...)
	}
	return len(p), nil
}

func (w *tailWriter) getTail() []byte { return w.data[len(w.data)-w.size:] }

// jsonLinesGracePeriod is how long a JSON Lines body may continue after it exceeds the stream limit.
const jsonLinesGracePeriod = time.Second

// deadlineReader closes source jsonLinesGracePeriod after remainingBytes becomes negative.
type deadlineReader struct {
	body           io.Reader
	source         io.Closer
	remainingBytes int
	timer          *time.Timer
}

func (r *deadlineReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if r.remainingBytes -= n; r.remainingBytes < 0 && r.timer == nil {
		r.timer = time.AfterFunc(jsonLinesGracePeriod, func() { r.source.Close() })
	}
	return n, err
}

// stopTimer cancels the timer and reports whether it had already closed source.
func (r *deadlineReader) stopTimer() (expired bool) { return r.timer != nil && !r.timer.Stop() }
