package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
)

// UncertainWriteAdvice is the sentence, without its period, for a failed write whose outcome is unknown.
const UncertainWriteAdvice = "The write may have happened: check before sending it again"

// UnsentWriteAdvice is the sentence, without its period, for a failed write that did not reach the backend.
const UnsentWriteAdvice = "The request was not sent, so nothing has changed"

// Cloudflare's equivalents of 502 and 504.
const (
	statusOriginError   = 520
	statusOriginTimeout = 524
)

// noteUncertainWrite adds UncertainWriteAdvice if a write's error status does not prove that the write was rejected: a
// proxy lost the backend's response, or the backend returned a redirect that did not end in a success status.
func (c *callState) noteUncertainWrite() {
	if c.isRead {
		return
	}
	switch status := c.response.Status; status {
	case http.StatusSeeOther, http.StatusNotModified:
	case http.StatusBadGateway, http.StatusGatewayTimeout, statusOriginError, statusOriginTimeout:
		c.addNote("%s.", UncertainWriteAdvice)
	default:
		if status/100 == 3 || status >= http.StatusBadRequest && c.redirectCount > 0 {
			c.addNote("%s.", UncertainWriteAdvice)
		}
	}
}

// An attemptError describes an attempt that ended without a complete response.
type attemptError struct {
	err       error
	maybeSent bool // the request may have reached the backend; not tracked for reads
	status    int  // 0 unless the error occurred after the response headers
}

// isTransient reports whether a retry could succeed.
func (failure *attemptError) isTransient() bool {
	if _, ok := errors.AsType[bodyError](failure.err); ok {
		return false
	}
	if dns, ok := errors.AsType[*net.DNSError](failure.err); ok {
		return !dns.IsNotFound
	}
	return getTLSHint(failure.err) == ""
}

// formatAttemptError describes failure and, for a write, whether it may have taken effect.
func (c *callState) formatAttemptError(ctx context.Context, failure *attemptError, attempts int) error {
	cause := describeTransportError(failure.err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		cause = "timed out at the deadline (--timeout)"
	case ctx.Err() != nil:
		cause = "the call was cancelled"
	}
	if attempts > 1 {
		cause += fmt.Sprintf(" (%d attempts)", attempts)
	}
	message := fmt.Sprintf("%s %s://%s%s", c.method, c.url.Scheme, c.url.Host, c.url.EscapedPath())
	if failure.status != 0 {
		message += fmt.Sprintf(" returned %d %s, but the response body could not be read: %s", failure.status, http.StatusText(failure.status), cause)
	} else {
		message += " failed: " + cause
	}
	switch {
	case c.isRead:
	case failure.maybeSent, c.redirectCount > 0:
		message += ". " + UncertainWriteAdvice
	default:
		message += ". " + UnsentWriteAdvice
	}
	return errors.New(message)
}

func describeTransportError(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the backend closed the connection before its response was complete"
	}
	if hint := getTLSHint(err); hint != "" {
		return fmt.Sprintf("%v; %s", err, hint)
	}
	return err.Error()
}
