// Package access authenticates and authorizes HTTP requests to an MCP endpoint.
//
// A Guard checks, in this order, the Host header (host.go), the Origin header (origin.go), the bearer token with its
// scopes (authenticate.go) and the caller's rate limit (rate_limit.go). A check that fails returns a denial, which is
// written with the status and challenge that RFC 6750 and RFC 9728 define. No response, error or log line contains a
// token.
package access
