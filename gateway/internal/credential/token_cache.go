package credential

import (
	"context"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"
)

const (
	maxCachedTokens = 4096 // one per caller and scope set, with LRU eviction
	fetchTimeout    = 30 * time.Second
	renewalMargin   = 30 * time.Second
)

// accessToken is a cached OAuth access token.
type accessToken struct {
	header        string    // the Authorization header
	renewAt       time.Time // zero if the server gave no lifetime
	callerSecrets Secrets   // set if the token belongs to one caller
	isRejected    atomic.Bool
}

func newAccessToken(issued *oauth2.Token) *accessToken {
	t := &accessToken{header: "Bearer " + issued.AccessToken}
	if !issued.Expiry.IsZero() {
		t.renewAt = issued.Expiry.Add(-min(renewalMargin, time.Until(issued.Expiry)/2))
	}
	return t
}

func (t *accessToken) isUsable() bool {
	return t != nil && !t.isRejected.Load() && (t.renewAt.IsZero() || time.Now().Before(t.renewAt))
}

// tokenCache caches access tokens and deduplicates concurrent requests for the same key.
type tokenCache struct {
	baseContext context.Context
	tokens      *lru.Cache[string, *accessToken]
	fetchGroup  singleflight.Group
}

func newTokenCache(baseContext context.Context) *tokenCache {
	tokens, _ := lru.New[string, *accessToken](maxCachedTokens) // fails only for a size below one
	return &tokenCache{baseContext: baseContext, tokens: tokens}
}

// getOrFetch returns the token for key. If there is no usable one it calls fetch with the previous token or nil.
// Cancelling ctx does not cancel fetch, because other calls may be waiting for its result.
func (c *tokenCache) getOrFetch(ctx context.Context, key string, fetch func(context.Context, *accessToken) (*accessToken, error)) (*accessToken, error) {
	if t, _ := c.tokens.Get(key); t.isUsable() {
		return t, nil
	}
	flight := c.fetchGroup.DoChan(key, func() (any, error) {
		old, _ := c.tokens.Get(key)
		if old.isUsable() {
			return old, nil
		}
		ctx, cancel := context.WithTimeout(c.baseContext, fetchTimeout)
		defer cancel()
		t, err := fetch(ctx, old)
		if err == nil {
			c.tokens.Add(key, t)
		}
		return t, err
	})
	select {
	case result := <-flight:
		return result.Val.(*accessToken), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
