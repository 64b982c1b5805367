package backend

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/cookiejar"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// maxCookieJars bounds the sessions in memory. The least recently used caller must log in again.
const maxCookieJars = 4096

// cookieJars has one jar for each caller.
type cookieJars = lru.Cache[[sha256.Size]byte, *cookiejar.Jar]

func newCookieJars(isEnabled bool) *cookieJars {
	if !isEnabled {
		return nil
	}
	jars, _ := lru.New[[sha256.Size]byte, *cookiejar.Jar](maxCookieJars) // fails only for a size below 1
	return jars
}

// selectCookieJar sets c.cookieJar. Callers who share an access token but forward different credentials get
// different jars. identity is nil on stdio.
func (c *callState) selectCookieJar(identity *caller.Caller) {
	var owner []string
	if identity != nil {
		owner = append(owner, identity.ID)
		for _, rule := range c.route.credentialForwards {
			owner = append(owner, identity.Header.Get(rule.from))
		}
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q", owner))
	empty, _ := cookiejar.New(nil) // never fails; only trusted origins use the jar, so it needs no public suffix list
	c.client.cookieJars.ContainsOrAdd(key, empty)
	if c.cookieJar, _ = c.client.cookieJars.Get(key); c.cookieJar == nil {
		c.cookieJar = empty
	}
}

// addJarCookies sets the jar's cookies for req, and marks their values as secrets of the call.
func (c *callState) addJarCookies(req *http.Request) {
	for _, cookie := range c.cookieJar.Cookies(req.URL) {
		setParameters(req, []credential.Parameter{{Name: "Cookie", Value: cookie.String()}})
		c.maskCookie(cookie)
	}
}

func (c *callState) storeJarCookies(resp *http.Response) {
	cookies := resp.Cookies()
	c.cookieJar.SetCookies(&c.url, cookies)
	for _, cookie := range cookies {
		c.maskCookie(cookie)
	}
}

// maskCookie leaves a value such as a locale or a user name visible.
func (c *callState) maskCookie(cookie *http.Cookie) {
	if credential.IsTokenLike(cookie.Value) {
		c.callerSecrets = c.callerSecrets.MergeWith(credential.FindHeaderSecrets("Cookie", cookie.Name+"="+cookie.Value))
	}
}
