package gateway

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v7"
)

func (g *Gateway) loadWithRetries(ctx context.Context, source *specSource) {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.MaxInterval = 250*time.Millisecond, 10*time.Second
	var reportedError string
	for isFirst := true; ctx.Err() == nil; isFirst = false {
		_, isMismatch, err := g.reloadSpec(ctx, source)
		if err == nil {
			return
		}
		if recordErrorIfChanged(ctx, err, &reportedError) {
			failed := source.newFailedSnapshot(err)
			if isFirst && g.opts.OnMismatch != nil && isMismatch {
				g.opts.OnMismatch(failed.LoadError)
			} else {
				g.opts.Logger.Warn("the spec cannot be loaded, and will be tried again", "error", failed.LoadError)
			}
			_ = g.publishSpec(failed) // a catalog with a missing spec rejects no filter
		}
		source.finishAttempt()
		select {
		case <-time.After(delays.NextBackOff()):
		case <-source.retryNow:
		case <-ctx.Done():
		}
	}
}

// waitForSpecs returns the tool snapshot after one more attempt to load each missing spec, or after timeout.
func (g *Gateway) waitForSpecs(ctx context.Context, timeout time.Duration) *toolSnapshot {
	if snapshot := g.snapshot.Load(); snapshot.catalog.LoadError == nil {
		return snapshot
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var attempts []<-chan struct{}
	for _, source := range g.sources {
		attempts = append(attempts, source.requestRetry())
	}
	for _, attemptDone := range attempts {
		select {
		case <-attemptDone:
		case <-ctx.Done():
		}
	}
	return g.snapshot.Load()
}

// requestRetry skips the backoff delay, and returns a channel that is closed after the next attempt.
func (s *specSource) requestRetry() <-chan struct{} {
	s.attemptMutex.Lock()
	defer s.attemptMutex.Unlock()
	select {
	case s.retryNow <- struct{}{}:
	default:
	}
	return s.nextAttemptDone
}

func (s *specSource) finishAttempt() {
	s.attemptMutex.Lock()
	defer s.attemptMutex.Unlock()
	select {
	case <-s.retryNow: // this attempt satisfies a pending request
	default:
	}
	close(s.nextAttemptDone)
	s.nextAttemptDone = make(chan struct{})
}

// finishLastAttempt closes nextAttemptDone permanently.
func (s *specSource) finishLastAttempt() {
	s.attemptMutex.Lock()
	defer s.attemptMutex.Unlock()
	close(s.nextAttemptDone)
}
