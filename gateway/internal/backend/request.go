package backend

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// newRequest builds the request for the next attempt. Credentials are set last, so that no argument overrides them.
func (c *callState) newRequest(ctx context.Context) *http.Request {
	if c.isHeaderInUse {
		c.header = c.header.Clone() // the transport may still be reading the previous request's header
	}
	c.isHeaderInUse = true
	target := c.url
	req := (&http.Request{Method: c.method, URL: &target, Header: c.header}).WithContext(ctx)
	if body := c.body; len(body) > 0 {
		req.ContentLength = int64(len(body))
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
	}
	if _, ok := req.Header["User-Agent"]; !ok {
		req.Header["User-Agent"] = c.client.userAgent
	}
	// Setting Accept-Encoding delegates decompression to readBody. A range of a compressed body cannot be decoded.
	if _, partial := req.Header["Range"]; !partial {
		req.Header["Accept-Encoding"] = c.client.acceptEncoding
	}
	if c.isTrusted {
		if c.cookieJar != nil {
			c.addJarCookies(req)
		}
		setParameters(req, c.fixedHeaders)
		setParameters(req, c.grant.Parameters)
		setParameters(req, c.digestHeader)
		setParameters(req, c.forwardedHeaders)
	}
	if !c.isRetryable {
		preventReplay(req)
	}
	return req
}

// setParameters sets parameters on req, replacing any parameter of the same name.
func setParameters(req *http.Request, parameters []credential.Parameter) {
	for _, parameter := range parameters {
		switch {
		case parameter.In == credential.InQuery:
			name := url.QueryEscape(parameter.Name)
			req.URL.RawQuery = replacePair(req.URL.RawQuery, "&", name, url.QueryEscape(parameter.Value))
		case parameter.In == credential.InCookie:
			req.Header.Set("Cookie", replacePair(req.Header.Get("Cookie"), "; ", parameter.Name, parameter.Value))
		case parameter.Name == "Cookie":
			for pair := range strings.SplitSeq(parameter.Value, ";") {
				if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
					setParameters(req, []credential.Parameter{{In: credential.InCookie, Name: name, Value: value}})
				}
			}
		case parameter.Name == "Host":
			req.Host = parameter.Value
		default:
			req.Header[parameter.Name] = []string{parameter.Value}
		}
	}
}

// replacePair removes the pairs with the given name from pairs, and appends name=value.
func replacePair(pairs, separator, name, value string) string {
	prefix := name + "="
	if strings.Contains(pairs, name) {
		pairs = removePairs(pairs, separator, func(pair string) bool { return pair == name || strings.HasPrefix(pair, prefix) })
	}
	if pairs == "" {
		return prefix + value
	}
	return pairs + separator + prefix + value
}

func removePairs(pairs, separator string, drop func(pair string) bool) string {
	var kept []string
	for pair := range strings.SplitSeq(pairs, separator) {
		if !drop(pair) {
			kept = append(kept, pair)
		}
	}
	return strings.Join(kept, separator)
}
