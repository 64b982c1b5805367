package backend

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

const maxRedirects = 10

// followRedirect updates the next request from the response's Location, and reports whether the redirect is allowed.
func (c *callState) followRedirect() bool {
	status := c.response.Status
	keepsMethod := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
	if !keepsMethod && (status < http.StatusMovedPermanently || status > http.StatusSeeOther) {
		return false
	}
	location := c.response.Header.Get("Location")
	target, err := c.url.Parse(location)
	switch {
	case location == "" || err != nil || !weburl.IsHTTP(target):
		return false
	case !c.isRead && status == http.StatusSeeOther:
		return false // the write succeeded, and Location identifies its result
	case !c.isRetryable && !keepsMethod && status != http.StatusSeeOther:
		c.addNote("This %s request follows only a 307 or 308 redirect. If the API has moved, correct --base-url.", c.method)
		return false
	case c.redirectCount == maxRedirects:
		c.addNote("The gateway stopped after %d redirects.", maxRedirects)
		return false
	}
	target.User, target.Fragment, target.RawFragment = nil, "", ""
	c.header = c.header.Clone() // the transport may still be reading the previous request's header
	if origin := weburl.FormatOrigin(target); origin != c.route.origin && !c.prepareCrossOriginRedirect(origin, target) {
		return false
	}
	if status == http.StatusSeeOther && c.method != http.MethodHead {
		c.method, c.body = http.MethodGet, nil
		c.header.Del("Content-Type")
	}
	if c.digestHeader != nil {
		c.header.Del("Authorization")
	}
	c.url, c.digestHeader = *target, nil
	c.redirectCount++
	return true
}

// prepareCrossOriginRedirect reports whether origin is allowed and, if so, removes all credentials for the rest of the call.
func (c *callState) prepareCrossOriginRedirect(origin string, target *url.URL) bool {
	if !slices.Contains(c.client.redirectOrigins, origin) {
		c.addNote("The redirect leads to another origin. The gateway follows it, without credentials, if started with --allow-redirect %s.", origin)
		return false
	}
	// A backend that copies the query into Location also copies an API key in it.
	secrets := c.getSecrets()
	containsSecret := func(text string) bool { return secrets.MaskText(text) != text }
	target.RawQuery = removePairs(target.RawQuery, "&", containsSecret)
	if containsSecret(target.EscapedPath()) {
		c.addNote("The redirect was not followed, because its path contains a credential.")
		return false
	}
	c.isTrusted = false
	c.header.Del("Cookie")
	for _, parameter := range slices.Concat(c.client.fixedHeaders, c.grant.Parameters, c.forwardedHeaders) {
		if parameter.In == credential.InHeader {
			c.header.Del(parameter.Name)
		}
	}
	return true
}
