// Package channel has non-blocking and time-limited channel operations.
package channel

import (
	"context"
	"time"
)

// TrySend drops value if c is full or nil, so that a slow receiver cannot block the sender.
func TrySend[T any](c chan<- T, value T) {
	select {
	case c <- value:
	default:
	}
}

// WaitForClose waits until c is closed, ctx is done or timeout elapses, and reports whether c is closed.
func WaitForClose(ctx context.Context, c <-chan struct{}, timeout time.Duration) bool {
	select {
	case <-c:
	case <-ctx.Done():
	case <-time.After(timeout):
	}
	return IsClosed(c)
}

// IsClosed reports whether c, on which nothing is ever sent, is closed.
func IsClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
