package backend

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

func compressString[W io.WriteCloser](newWriter func(io.Writer) W, text string) string {
	var out bytes.Buffer
	w := newWriter(&out)
	_, _ = io.WriteString(w, text)
	w.Close()
	return out.String()
}

// respondChunked sends text without a Content-Length, and then runs next.
func respondChunked(contentType, text string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		respondWith(200, text, "Content-Type", contentType)(w, r)
		w.(http.Flusher).Flush()
		next(w, r)
	}
}

func writeOversizedStream(w http.ResponseWriter, _ *http.Request) {
	chunk := []byte(strings.Repeat("data: 1\n\n", 8000))
	for range 2 * maxResponseBytes / len(chunk) {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func TestEncodings(t *testing.T) {
	gzipped := compressString(gzip.NewWriter, "hello")
	for name, tc := range map[string]struct{ encoding, sent, expected string }{
		"gzip":           {"GZIP", gzipped, "hello"},
		"deflate":        {"deflate", compressString(zlib.NewWriter, "hello"), "hello"},
		"both":           {"gzip, deflate", compressString(zlib.NewWriter, gzipped), "hello"},
		"identity":       {"identity", "hello", "hello"},
		"a charset":      {"UTF-8", "hello", "hello"},
		"empty, chunked": {"gzip", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			api := newServer(t, func(w http.ResponseWriter, r *http.Request) {
				respondWith(200, tc.sent, "Content-Encoding", tc.encoding)(w, r)
				w.(http.Flusher).Flush()
			})
			response := mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "GET")
			assertEqual(t, "body", string(response.Body), tc.expected)
			assertEqual(t, "Accept-Encoding", api.assertCountAndGetLastRequest(t, 1).header.Get("Accept-Encoding"), "gzip")
		})
	}
}

func TestChunkedBodyIsReadCompletely(t *testing.T) {
	for _, size := range []int{1, smallResponseBytes - 1, smallResponseBytes, smallResponseBytes + 1, 3 * smallResponseBytes} {
		expected := strings.Repeat("0123456", size)[:size]
		api := newServer(t, respondChunked("application/json", expected, func(http.ResponseWriter, *http.Request) {}))
		assertEqual(t, strconv.Itoa(size)+" bytes are intact", string(mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "GET").Body) == expected, true)
	}
}

func TestUnreadableResponses(t *testing.T) {
	t.Parallel()
	bomb := strings.Repeat(compressString(gzip.NewWriter, strings.Repeat("0", 1<<20)), 65)
	for name, tc := range map[string]struct {
		handler  http.HandlerFunc
		expected string
	}{
		"Content-Length too large": {respondWith(200, "x", "Content-Length", strconv.Itoa(maxResponseBytes+1)), "limit of 64 MB"},
		"decompression bomb":       {respondWith(200, bomb, "Content-Encoding", "gzip"), "limit of 64 MB"},
		"brotli":                   {respondWith(200, "x", "Content-Encoding", "br"), "compressed with br"},
		"not gzip":                 {respondWith(200, "plain text after all", "Content-Encoding", "gzip"), "not valid gzip data"},
		"many layers":              {respondWith(200, "x", "Content-Encoding", strings.Repeat("gzip,", 100)), "layers"},
	} {
		t.Run(name, func(t *testing.T) {
			api := newServer(t, tc.handler)
			_, err := callOperation(t.Context(), testSetup{}.newBinding(t, api.URL), "GET")
			assertContains(t, err, "200 OK", tc.expected)
			api.assertCountAndGetLastRequest(t, 1)
		})
	}
}

func TestHeadHasNoBodyWhateverItsLength(t *testing.T) {
	api := newServer(t, respondWith(200, "", "Content-Length", "99999999999", "Content-Encoding", "gzip"))
	response := mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "HEAD")
	assertEqual(t, "Content-Length", response.Header.Get("Content-Length"), "99999999999")
}

func TestStreams(t *testing.T) {
	t.Parallel()
	const event, short, long = "data: 1\n\n", time.Second, time.Minute
	done := func(http.ResponseWriter, *http.Request) {}
	for name, tc := range map[string]struct {
		handler   http.HandlerFunc
		deadline  time.Duration
		expected  string
		truncated bool
	}{
		"events at the stream limit":     {respondChunked("text/event-stream; charset=utf-8", "", writeOversizedStream), long, event + event, true},
		"JSON lines at the stream limit": {respondChunked("application/x-ndjson", "", writeOversizedStream), long, event + event, true},
		"JSON lines that stay open":      {respondChunked("application/x-ndjson", event+event+event, blockUntilCancelled), long, event + event, true},
		"JSON lines that end":            {respondChunked("application/jsonl", event+event+event, done), long, event + event + event, false},
		"text at the size limit":         {respondChunked("text/plain", "", writeOversizedStream), long, event + event, true},
		"events at the deadline":         {respondChunked("text/event-stream", event, blockUntilCancelled), short, event, true},
		"empty stream at the deadline":   {respondChunked("text/event-stream", "", blockUntilCancelled), short, "", true},
		"JSON at the deadline":           {respondChunked("application/json", "{}\n", blockUntilCancelled), short, "{}\n", true},
		"events that are aborted":        {respondChunked("text/event-stream", event, abortConnection), long, event, true},
		"events that end":                {respondChunked("text/event-stream", event+event, done), long, event + event, false},
		"JSON ignores the stream limit":  {respondChunked("application/json", strings.Repeat("1", 99), done), long, strings.Repeat("1", 99), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := newServer(t, tc.handler)
			response, err := callOperation(newTimeoutContext(t, tc.deadline), testSetup{config: Config{StreamLimit: 18}}.newBinding(t, api.URL), "GET")
			if err != nil {
				t.Fatal(err)
			}
			assertEqual(t, "body", string(response.Body), tc.expected)
			assertEqual(t, "Truncated", response.Truncated, tc.truncated)
			api.assertCountAndGetLastRequest(t, 1)
		})
	}
}

func TestTruncatedDocumentIsAnError(t *testing.T) {
	api := newServer(t, respondChunked("application/json", `{"a":`, abortConnection))
	_, err := callOperation(t.Context(), testSetup{}.newBinding(t, api.URL), "POST")
	assertContains(t, err, "returned 200 OK", "closed the connection", "may have")
}
