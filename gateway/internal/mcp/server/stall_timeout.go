package server

import (
	"sync/atomic"
	"time"
)

const (
	maxStallTimeout = 5 * time.Second
	// minStallTimeout covers the pauses of a client that reads 200 KB/s, whose TCP window opens in steps of over 100 KB.
	minStallTimeout = time.Second
	// stallTimeoutResetDelay is the time after the last disconnection at which maxStallTimeout applies again.
	stallTimeoutResetDelay = 2 * maxStallTimeout
	// maxChunkBytes is the amount of data to which maxStallTimeout applies.
	maxChunkBytes = 256 << 10
)

// A stallTimeout is how long a client may block a write while other calls wait for the memory of its results. Each client
// that exceeds it halves it for later writes. With a constant timeout, a call would wait that long for each group of stalled
// clients that fills the memory budget.
//
// It is safe for concurrent use. The zero value, like a nil pointer, is maxStallTimeout.
type stallTimeout struct {
	reduced atomic.Pointer[reducedTimeout]
}

type reducedTimeout struct {
	duration time.Duration
	expiry   time.Time
}

func (s *stallTimeout) getDuration(now time.Time) time.Duration {
	if s != nil {
		if reduced := s.reduced.Load(); reduced != nil && now.Before(reduced.expiry) {
			return reduced.duration
		}
	}
	return maxStallTimeout
}

// recordDisconnection may count concurrent disconnections as one.
func (s *stallTimeout) recordDisconnection(now time.Time) {
	s.reduced.Store(&reducedTimeout{max(s.getDuration(now)/2, minStallTimeout), now.Add(stallTimeoutResetDelay)})
}

// getChunkSize returns the bytes that a client must accept within timeout. The rate is the same for every timeout.
func getChunkSize(timeout time.Duration) int { return int(maxChunkBytes * timeout / maxStallTimeout) }
