package backend

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// callState is the state of one [Binding.SendRequest].
type callState struct {
	client *Client
	route  *operationRoute
	isRead bool
	// isRetryable is false for a write and for an inferred read, which are sent at most once.
	isRetryable bool

	// The next request. A redirect modifies these fields.
	method    string
	url       url.URL
	header    http.Header
	body      []byte
	isTrusted bool // the request carries credentials

	grant            credential.Grant
	digestHeader     []credential.Parameter // the response to a Digest challenge, valid for the current URL
	fixedHeaders     []credential.Parameter // the client's fixed headers, except those withheld from the caller
	forwardedHeaders []credential.Parameter
	callerSecrets    credential.Secrets // masked in this call only
	awsIdentity      *awsIdentity       // nil if the call is not signed
	cookieJar        *cookiejar.Jar     // nil without Config.CookieJar
	hasRenewedToken  bool
	isHeaderInUse    bool // a request references header
	redirectCount    int
	response         Response

	lacksCallerCredential bool // an HTTP caller sent no forwarded credential header
	isSignedIn            bool // the grant is that of a caller who signed in through the OAuth proxy
}

// SendRequest sends req with its credentials and returns the response, whatever its status. ctx carries the deadline
// and the caller identity. It modifies req.Header. The response must be released.
//
// An error states whether a write may have taken effect. It contains no secret, and wraps only ctx.Err().
func (b *Binding) SendRequest(ctx context.Context, op *openapi.Operation, req *openapi.Request) (*Response, error) {
	c, err := b.newCall(op, req)
	if err != nil {
		return nil, err
	}
	if inject := b.client.cfg.InjectTraceHeaders; inject != nil {
		inject(ctx, c.header)
	}
	if err := c.sendUntilFinal(ctx); err != nil {
		c.response.Release()
		return nil, &maskedError{message: c.getSecrets().MaskText(err.Error()), cause: ctx.Err()}
	}
	c.addAuthorizationNote()
	c.noteUncertainWrite()
	c.maskResponse()
	return &c.response, nil
}

func (b *Binding) newCall(op *openapi.Operation, req *openapi.Request) (*callState, error) {
	r, err := b.getRoute(op)
	if err != nil {
		return nil, err
	}
	c := &callState{client: b.client, route: r, isRead: op.GetEffect().IsRead(), method: req.Method, header: req.Header, body: req.Body, isTrusted: r.isTrusted}
	c.isRetryable = op.GetEffect() == openapi.EffectRead
	c.fixedHeaders = b.client.fixedHeaders
	if c.header == nil {
		c.header = http.Header{}
	}
	c.url, err = r.buildURL(req)
	return c, err
}

// sendUntilFinal handles retries, 401 responses and redirects, and stores the final response in c.response.
func (c *callState) sendUntilFinal(ctx context.Context) error {
	if err := c.selectCredentials(ctx); err != nil {
		return fmt.Errorf("%w. Nothing was sent to the API", err)
	}
	for {
		if err := c.sendWithRetries(ctx); err != nil {
			return err
		}
		if !c.handleUnauthorized(ctx) && !c.followRedirect() {
			return nil
		}
	}
}

// handleUnauthorized computes a Digest response or renews the token after a 401, and reports whether to resend the
// request. A 401 means that the request had no effect, so a write can be resent too.
func (c *callState) handleUnauthorized(ctx context.Context) bool {
	if c.response.Status != http.StatusUnauthorized || !c.isTrusted || c.digestHeader != nil {
		return false
	}
	if digestHeader, ok := c.grant.ComputeDigestAuthorization(c.response.Header, c.newRequest(ctx), c.body); ok {
		c.digestHeader = []credential.Parameter{digestHeader}
		return true
	}
	if c.hasRenewedToken || !c.grant.InvalidateTokens() {
		return false
	}
	c.hasRenewedToken = true
	err := c.selectCredentials(ctx)
	if err != nil {
		c.addNote("The token could not be renewed: %v.", err)
	}
	return err == nil
}

// addAuthorizationNote explains how to supply missing credentials. Some APIs return 403 instead of 401 for those.
func (c *callState) addAuthorizationNote() {
	switch status := c.response.Status; {
	case !c.route.isTrusted:
		c.addNote("No credentials were sent: a reload moved this operation to %s. Restart the gateway to trust that origin.", c.route.origin)
	case !c.isTrusted:
	case status == http.StatusUnauthorized, status == http.StatusForbidden && c.grant.IsEmpty():
		c.addNote("%s", c.formatAuthorizationHint())
	}
}

func (c *callState) addNote(format string, args ...any) {
	c.response.Notes = append(c.response.Notes, fmt.Sprintf(format, args...))
}
