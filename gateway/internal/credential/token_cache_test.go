package credential

import (
	"context"
	"strconv"
	"testing"
)

func TestTokenCacheEvictsLeastRecentlyUsed(t *testing.T) {
	cache, fetches := newTokenCache(t.Context()), 0
	get := func(key string) {
		if _, err := cache.getOrFetch(t.Context(), key, func(context.Context, *accessToken) (*accessToken, error) {
			fetches++
			return &accessToken{}, nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 2 * maxCachedTokens {
		get("busy")
		get(strconv.Itoa(i))
	}
	if cache.tokens.Len() != maxCachedTokens || fetches != 2*maxCachedTokens+1 {
		t.Errorf("%d tokens are cached after %d fetches", cache.tokens.Len(), fetches)
	}
}

func TestOnlyLastTwoTokensAreMasked(t *testing.T) {
	m := NewManager(Options{Getenv: func(string) string { return "" }})
	defer m.Close()
	for i := range 100 {
		m.rotateTokenSecrets("grant", newSecrets("token-"+strconv.Itoa(i)+"-end"))
	}
	if actual := m.GetSecrets().MaskText("token-97-end token-98-end token-99-end"); actual != "token-97-end REDACTED REDACTED" {
		t.Errorf("actual result: %q", actual)
	}
}
