package backend

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestWriteStreamIsReadToItsEnd(t *testing.T) {
	progress := strings.Repeat("progress\n", 100_000)
	for _, contentType := range []string{"text/event-stream", "application/x-ndjson", "text/plain"} {
		api := newServer(t, respondChunked(contentType, "started..\n", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, progress+"committed\n")
		}))
		response := mustCallOperation(t, testSetup{config: Config{StreamLimit: 10}}.newBinding(t, api.URL), "POST")
		assertEqual(t, "body", string(response.Body), "started..\ncommitted\n")
		assertEqual(t, "OmittedBytes", response.OmittedBytes, int64(len(progress)))
		assertEqual(t, "Truncated", response.Truncated, false)
	}
}

func TestWriteStreamIsTruncatedAtDeadline(t *testing.T) {
	t.Parallel()
	api := newServer(t, respondChunked("text/event-stream", "0123456789", blockUntilCancelled))
	response, err := callOperation(newTimeoutContext(t, time.Second), testSetup{config: Config{StreamLimit: 3}}.newBinding(t, api.URL), "POST")
	if err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "body", string(response.Body), "012789")
	assertEqual(t, "Truncated", response.Truncated, true)
	assertContains(t, response.Notes, "--timeout")
}

func TestWithWholeBodyReadsPastTheStreamLimit(t *testing.T) {
	stream := strings.Repeat("data: 1\n\n", 1000)
	api := newServer(t, respondChunked("text/event-stream", stream, func(http.ResponseWriter, *http.Request) {}))
	for _, method := range []string{"GET", "POST"} {
		response, err := callOperation(WithWholeBody(t.Context()), testSetup{config: Config{StreamLimit: 10}}.newBinding(t, api.URL), method)
		if err != nil {
			t.Fatal(err)
		}
		assertEqual(t, method+" body size", len(response.Body), len(stream))
	}
}

func TestUncertainWriteAdviceByStatus(t *testing.T) {
	for status, expected := range map[int]bool{200: false, 302: true, 303: false, 307: true, 400: false, 502: true, 504: true} {
		binding := testSetup{}.newBinding(t, newServer(t, respondWith(status, "")).URL)
		hasAdvice := strings.Contains(fmt.Sprint(mustCallOperation(t, binding, "POST").Notes), UncertainWriteAdvice)
		assertEqual(t, fmt.Sprint("advice after status ", status), hasAdvice, expected)
	}
	api := newServer(t, respondWith(504, "", "Retry-After", "3600"))
	assertNotContains(t, mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "GET").Notes, UncertainWriteAdvice)
}

func TestWriteMayHaveHappenedAfterAFailedRedirect(t *testing.T) {
	api := newServer(t, respondWith(307, "", "Location", "/missing"), respondWith(404, ""))
	assertContains(t, mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "POST").Notes, UncertainWriteAdvice)

	closed := newServer(t)
	api = newServer(t, respondWith(307, "", "Location", closed.URL))
	closed.Close()
	_, err := callOperation(t.Context(), testSetup{config: Config{AllowRedirects: []string{closed.URL}}}.newBinding(t, api.URL), "POST")
	assertContains(t, err, UncertainWriteAdvice)
}
