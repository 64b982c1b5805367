package access

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

const (
	// maxCallers bounds the limiter's memory. Above it, the least recently used bucket is evicted.
	maxCallers = 10_000
	// minDefaultBurst allows a client's handshake, tools/list and first calls under a low rate limit.
	minDefaultBurst = 10
)

// rateLimiter maintains one token bucket per caller.
type rateLimiter struct {
	perSecond float64
	burst     int

	mu      sync.Mutex
	buckets *simplelru.LRU[string, *rate.Limiter]
}

// newRateLimiter returns nil for a rate of 0.
func newRateLimiter(perSecond float64, burst int) (*rateLimiter, error) {
	switch {
	case perSecond < 0 || burst < 0 || math.IsNaN(perSecond):
		return nil, fmt.Errorf("--rate-limit (%g) and --rate-burst (%d) must be non-negative numbers", perSecond, burst)
	case perSecond == 0 && burst > 0:
		return nil, errors.New("--rate-burst requires --rate-limit")
	case perSecond == 0:
		return nil, nil
	case burst == 0:
		burst = max(minDefaultBurst, int(min(math.Ceil(perSecond), math.MaxInt32)))
	}
	buckets, err := simplelru.NewLRU[string, *rate.Limiter](maxCallers, nil)
	return &rateLimiter{perSecond: perSecond, burst: burst, buckets: buckets}, err
}

func (l *rateLimiter) getBucket(id string) *rate.Limiter {
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket, ok := l.buckets.Get(id)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), l.burst)
		l.buckets.Add(id, bucket)
	}
	return bucket
}

// allowRequest consumes one token from the caller's bucket, or returns a denial with retryAfter and consumes none.
func (l *rateLimiter) allowRequest(id string, now time.Time) *denial {
	bucket := l.getBucket(id)
	if bucket.AllowN(now, 1) {
		return nil
	}
	seconds := (1 - bucket.TokensAt(now)) / l.perSecond
	return &denial{
		statusCode:  http.StatusTooManyRequests,
		reason:      "rate_limited",
		description: "rate limit exceeded; the request was not executed, so retry after Retry-After seconds",
		retryAfter:  max(time.Second, time.Duration(seconds*float64(time.Second))),
	}
}
