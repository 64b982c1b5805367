package backend

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	maxAttempts       = 4
	initialRetryDelay = 100 * time.Millisecond
	maxRetryDelay     = time.Minute // for a context without a deadline
)

// sendWithRetries sends the next request until a response or error is not retryable, or maxAttempts is reached.
func (c *callState) sendWithRetries(ctx context.Context) error {
	var delays *backoff.ExponentialBackOff
	for attempt := 1; ; attempt++ {
		failure := c.sendAttempt(ctx)
		if c.shouldRetry(failure) && attempt < maxAttempts {
			if delays == nil {
				delays = &backoff.ExponentialBackOff{InitialInterval: initialRetryDelay, RandomizationFactor: 0.25, Multiplier: 3, MaxInterval: maxRetryDelay}
			}
			delay := delays.NextBackOff()
			if failure == nil {
				delay = max(delay, parseRetryAfter(c.response.Header.Get("Retry-After")))
			}
			if waitForRetry(ctx, delay) {
				continue
			}
		}
		if failure != nil {
			return c.formatAttemptError(ctx, failure, attempt)
		}
		if attempt > 1 && c.response.Status >= http.StatusBadRequest {
			c.addNote("The gateway tried %d times.", attempt)
		}
		return nil
	}
}

// sendAttempt sends the request once. If it returns nil, c.response is set.
func (c *callState) sendAttempt(ctx context.Context) *attemptError {
	c.response.Release()
	var trace *connectionTrace
	if !c.isRetryable {
		ctx, trace = traceConnection(ctx)
	}
	req := c.newRequest(ctx)
	if c.isTrusted && c.awsIdentity != nil {
		if err := c.client.signer.signRequest(req, c.body, c.awsIdentity); err != nil {
			return &attemptError{err: err}
		}
	}
	resp, err := c.client.transports.selectTransport(c.isTrusted).RoundTrip(req)
	if err != nil {
		return &attemptError{err: err, maybeSent: trace != nil && trace.connected.Load()}
	}
	defer resp.Body.Close()
	if c.isTrusted && c.cookieJar != nil {
		c.storeJarCookies(resp)
	}
	c.response = Response{Status: resp.StatusCode, Header: resp.Header}
	if err := c.readBody(ctx, resp); err != nil {
		return &attemptError{err: err, maybeSent: true, status: resp.StatusCode}
	}
	return nil
}

func (c *callState) shouldRetry(failure *attemptError) bool {
	if failure != nil {
		return (c.isRetryable || !failure.maybeSent) && failure.isTransient()
	}
	switch c.response.Status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return c.isRetryable
	}
	return false
}

// connectionTrace records whether a request obtained a connection. If it did not, it was not sent.
type connectionTrace struct {
	trace     httptrace.ClientTrace
	connected atomic.Bool
}

func traceConnection(ctx context.Context) (context.Context, *connectionTrace) {
	t := new(connectionTrace)
	// The transport requests a second connection only if it wrote nothing to the first.
	t.trace.GetConn = func(string) { t.connected.Store(false) }
	t.trace.GotConn = func(httptrace.GotConnInfo) { t.connected.Store(true) }
	return httptrace.WithClientTrace(ctx, &t.trace), t
}

// preventReplay stops net/http from resending a write when a reused connection fails. net/http does so if it finds an
// idempotency key under the canonical header name; servers accept any case. It also replays any GET, unless the request
// has a body that it cannot rewind.
func preventReplay(req *http.Request) {
	if req.Body == nil && req.Method == http.MethodGet {
		req.Body = io.NopCloser(strings.NewReader(""))
	}
	header := req.Header
	for _, name := range [...]string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := header[name]; ok {
			delete(header, name)
			header[strings.ToLower(name)] = values
		}
	}
}

// parseRetryAfter parses a number of seconds or an HTTP date. It returns 0 for an invalid value.
func parseRetryAfter(text string) time.Duration {
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	return 0
}

// waitForRetry sleeps for delay. It returns false if ctx is cancelled or its deadline would pass first.
func waitForRetry(ctx context.Context, delay time.Duration) bool {
	remaining := maxRetryDelay
	if deadline, ok := ctx.Deadline(); ok {
		remaining = time.Until(deadline)
	}
	if delay >= remaining {
		return false
	}
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}
