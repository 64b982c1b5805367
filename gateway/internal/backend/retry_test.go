package backend

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func writeTruncatedBody(w http.ResponseWriter, r *http.Request) {
	respondWith(http.StatusOK, `{"a":`, "Content-Length", "100")(w, r)
}

func TestReadsAreRetried(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		first    http.HandlerFunc
		requests int
		status   int
	}{
		"429":                {respondWith(429, ""), 2, 200},
		"502":                {respondWith(502, ""), 2, 200},
		"503":                {respondWith(503, "", "Retry-After", "soon"), 2, 200},
		"504":                {respondWith(504, ""), 2, 200},
		"aborted":            {abortConnection, 2, 200},
		"truncated response": {writeTruncatedBody, 2, 200},
		"500":                {respondWith(500, ""), 1, 500},
		"long Retry-After":   {respondWith(429, "", "Retry-After", "3600"), 1, 429},
		"huge Retry-After":   {respondWith(429, "", "Retry-After", "99999999999999999999999"), 1, 429},
		"far date":           {respondWith(503, "", "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), 1, 503},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api := newServer(t, tc.first, respondOK())
			response, err := callOperation(newTimeoutContext(t, time.Minute), testSetup{}.newBinding(t, api.URL), "GET")
			if err != nil {
				t.Fatal(err)
			}
			assertEqual(t, "status", response.Status, tc.status)
			api.assertCountAndGetLastRequest(t, tc.requests)
		})
	}
}

func TestRetryAfterDelaysRetry(t *testing.T) {
	api := newServer(t, respondWith(429, "", "Retry-After", "1"), respondOK())
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		assertEqual(t, "status", mustCallOperation(t, testSetup{}.newInMemoryBinding(t, api), "GET").Status, 200)
		assertEqual(t, "elapsed time", time.Since(start), time.Second)
	})
}

func TestAttemptLimit(t *testing.T) {
	t.Parallel()
	api := newServer(t, respondWith(503, "busy"))
	response := mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "GET")
	assertEqual(t, "body", string(response.Body), "busy")
	assertContains(t, response.Notes, "tried 4 times")
	api.assertCountAndGetLastRequest(t, 4)
}

func TestWritesAreNotRepeated(t *testing.T) {
	for _, status := range []int{429, 502, 503, 504} {
		api := newServer(t, respondWith(status, "", "Retry-After", "0"), respondOK())
		assertEqual(t, "status", mustCallOperation(t, testSetup{}.newBinding(t, api.URL), "DELETE").Status, status)
		api.assertCountAndGetLastRequest(t, 1)
	}
}

// On a reused connection net/http replays a request with an idempotency key by itself.
func TestAbortedWriteIsNotReplayed(t *testing.T) {
	for _, method := range []string{"POST", "DELETE"} {
		for _, key := range []string{"Idempotency-Key", "X-Idempotency-Key", "X-Other"} {
			for _, failingHandler := range []http.HandlerFunc{abortConnection, writeTruncatedBody} {
				api := newServer(t, respondOK(), failingHandler, respondOK())
				b := testSetup{}.newBinding(t, api.URL)
				mustCallOperation(t, b, method)
				op, req := buildRequest(b, method)
				req.Header.Set(key, "7")
				_, err := b.SendRequest(t.Context(), op, req)
				assertContains(t, err, "may have happened")
				assertEqual(t, key, api.assertCountAndGetLastRequest(t, 2).header.Get(key), "7")
			}
		}
	}
}

func TestUnsentWriteIsRetried(t *testing.T) {
	t.Parallel()
	api := newServer(t)
	b := testSetup{}.newBinding(t, api.URL)
	transport, attempts := b.client.transports.trusted, 0
	b.client.transports.trusted = roundTripFunc(func(req *http.Request) (*http.Response, error) {
		if attempts++; attempts == 1 {
			return nil, syscall.ECONNREFUSED
		}
		return transport.RoundTrip(req)
	})
	mustCallOperation(t, b, "POST")
	assertEqual(t, "body", api.assertCountAndGetLastRequest(t, 1).body, `{"a":1}`)

	api.Close()
	b.client.transports.closeIdle()
	_, err := callOperation(t.Context(), b, "POST")
	assertContains(t, err, "4 attempts", "was not sent")
	assertNotContains(t, err, "may have")
}

func TestDeadline(t *testing.T) {
	t.Parallel()
	api := newServer(t, blockUntilCancelled)
	b := testSetup{}.newBinding(t, api.URL)
	_, err := callOperation(newTimeoutContext(t, time.Second), b, "POST")
	assertContains(t, err, "POST "+api.URL+"/t", "timed out", "may have")
	assertEqual(t, "wraps the deadline", errors.Is(err, context.DeadlineExceeded), true)
	_, err = callOperation(newTimeoutContext(t, time.Second), b, "GET")
	assertContains(t, err, "timed out")
	assertNotContains(t, err, "may have")
}

func TestCancellationReachesTheBackend(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	api := newServer(t, func(w http.ResponseWriter, r *http.Request) {
		cancel()
		blockUntilCancelled(w, r)
		close(ended)
	})
	_, err := callOperation(ctx, testSetup{}.newBinding(t, api.URL), "GET")
	assertEqual(t, "wraps the cancellation", errors.Is(err, context.Canceled), true)
	<-ended
}

func TestConnectionsAreKeptFor256Calls(t *testing.T) {
	const calls = 256
	var arrived, dialled atomic.Int32
	rounds := []chan struct{}{make(chan struct{}), make(chan struct{})}
	api := newServer(t, func(w http.ResponseWriter, r *http.Request) {
		n := arrived.Add(1)
		round := rounds[(n-1)/calls]
		if n%calls == 0 {
			close(round)
		}
		select {
		case <-round:
			respondOK()(w, r)
		case <-r.Context().Done():
		}
	})
	b := testSetup{}.newBinding(t, api.URL)
	ctx := httptrace.WithClientTrace(newTimeoutContext(t, time.Minute), &httptrace.ClientTrace{ConnectStart: func(_, _ string) { dialled.Add(1) }})
	for range rounds {
		runConcurrently(t, calls, func(int) error {
			_, err := callOperation(ctx, b, "GET")
			return err
		})
	}
	assertEqual(t, "connections", dialled.Load(), calls)
}
