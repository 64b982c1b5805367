package caller

import (
	"context"
	"errors"
	"net/http"

	"golang.org/x/time/rate"
)

// Caller identifies the sender of an HTTP request. It must not be modified once it is in a context.
type Caller struct {
	// ID is the same for every request of one principal, and contains no secret.
	ID string
	// Token is the caller's verified OIDC token. It is used only for token exchange.
	Token string
	// APIToken is the provider's access token of a caller who signed in through the OAuth proxy. It goes to the backend.
	APIToken string
	// ReadOnly restricts the caller to read operations.
	ReadOnly bool
	// Claims is the JSON object of the caller's verified claims, or nil. Roles match on it.
	Claims []byte
	// Scopes are the OAuth scopes that were granted to the caller.
	Scopes []string
	// Role is the name of the caller's role, or "" without roles.
	Role string
	// Header is the header of the inbound request.
	Header http.Header
	// RateLimiter is the caller's token bucket, or nil without a rate limit.
	RateLimiter *rate.Limiter
}

// IsSignedIn reports whether c, which may be nil, signed in through the OAuth proxy.
func (c *Caller) IsSignedIn() bool { return c != nil && c.APIToken != "" }

// WaitForRateLimit blocks until the caller's rate limit allows a call that is not an HTTP request of its own.
func WaitForRateLimit(ctx context.Context) error {
	if c := FromContext(ctx); c != nil && c.RateLimiter != nil && c.RateLimiter.Wait(ctx) != nil {
		return errors.New("your rate limit allows no further call before the timeout")
	}
	return nil
}

// AllowRequest is [WaitForRateLimit] without blocking. It reports whether the rate limit allows a request now.
func AllowRequest(ctx context.Context) bool {
	c := FromContext(ctx)
	return c == nil || c.RateLimiter == nil || c.RateLimiter.Allow()
}

type contextKey struct{}

// NewContext returns a context that carries c.
func NewContext(ctx context.Context, c *Caller) context.Context {
	return context.WithValue(ctx, contextKey{}, c)
}

// FromContext returns the caller in ctx, or nil if there is none, as on stdio.
func FromContext(ctx context.Context) *Caller {
	c, _ := ctx.Value(contextKey{}).(*Caller)
	return c
}

// GetID returns the ID of the caller in ctx, or "" if there is none.
func GetID(ctx context.Context) string {
	if c := FromContext(ctx); c != nil {
		return c.ID
	}
	return ""
}
