package backend

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// roundTripFunc adapts a function to [http.RoundTripper].
type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// NewSpecClient returns the client that fetches the spec and its referenced documents. It selects headers by the origin
// of each request, including redirects.
func (c *Client) NewSpecClient() *http.Client {
	return &http.Client{Transport: roundTripFunc(func(req *http.Request) (*http.Response, error) {
		resp, err := c.fetchSpec(req)
		if hint := getTLSHint(err); hint != "" {
			err = fmt.Errorf("%w; %s", err, hint)
		}
		return resp, err
	})}
}

// fetchSpec sends the API's credentials to the origin of the base URL. Without a base URL the spec's host is not known
// to be the API, so it receives them only after a 401 or 403.
func (c *Client) fetchSpec(req *http.Request) (*http.Response, error) {
	origin := weburl.FormatOrigin(req.URL)
	switch {
	case c.cfg.BaseURL != nil && origin == weburl.FormatOrigin(c.cfg.BaseURL):
		return c.fetchWithChallenge(req, c.getAPIHeaders(""))
	case origin != c.specOrigin:
		return c.transports.untrusted.RoundTrip(c.newAuxiliaryRequest(req, nil))
	case c.cfg.BaseURL != nil:
		return c.sendSpecRequest(req, nil)
	}
	publicHeaders := slices.DeleteFunc(slices.Clone(c.fixedHeaders), isSecretHeader)
	if slices.ContainsFunc(c.specHeaders, func(header credential.Parameter) bool { return credential.IsSensitiveName(header.Name) }) {
		return c.sendSpecRequest(req, publicHeaders) // --spec-header supplies the credential
	}
	return c.fetchWithChallenge(req, publicHeaders)
}

func isSecretHeader(header credential.Parameter) bool {
	return credential.IsSensitiveName(header.Name) || credential.IsTokenLike(header.Value) || credential.FindHeaderSecrets(header.Name, header.Value) != nil
}

// fetchWithChallenge repeats a request that gets a 401 or 403 with all of the API's credentials.
func (c *Client) fetchWithChallenge(req *http.Request, initialHeaders []credential.Parameter) (*http.Response, error) {
	resp, err := c.sendSpecRequest(req, initialHeaders)
	if err != nil || resp.StatusCode != http.StatusUnauthorized && resp.StatusCode != http.StatusForbidden {
		return resp, err
	}
	allHeaders := c.getAPIHeaders(resp.Header.Get("WWW-Authenticate"))
	if slices.Equal(allHeaders, initialHeaders) {
		return resp, nil
	}
	resp.Body.Close()
	return c.sendSpecRequest(req, allHeaders)
}

func (c *Client) sendSpecRequest(original *http.Request, apiHeaders []credential.Parameter) (*http.Response, error) {
	req := c.newAuxiliaryRequest(original, apiHeaders)
	if weburl.FormatOrigin(req.URL) == c.specOrigin {
		setParameters(req, c.specHeaders)
	}
	return c.transports.trusted.RoundTrip(req)
}

func (c *Client) getAPIHeaders(challenge string) []credential.Parameter {
	headers := slices.Clone(c.fixedHeaders)
	if authorization := c.credentials.GetSpecAuthorization(challenge); authorization != "" {
		headers = append(headers, credential.Parameter{Name: "Authorization", Value: authorization})
	}
	return headers
}

// newTokenClient returns the client for authorization servers. A server on a trusted origin may be behind the same
// proxy as the API, so it also receives the fixed headers; for a signed-in caller, only those without a secret.
func (c *Client) newTokenClient() *http.Client {
	return &http.Client{
		Transport: roundTripFunc(func(req *http.Request) (*http.Response, error) {
			var headers []credential.Parameter
			if c.credentials.IsTrustedOrigin(weburl.FormatOrigin(req.URL)) {
				headers = c.fixedHeaders
			}
			if caller.FromContext(req.Context()).IsSignedIn() {
				headers = slices.DeleteFunc(slices.Clone(headers), isSecretHeader)
			}
			return c.transports.trusted.RoundTrip(c.newAuxiliaryRequest(req, headers))
		}),
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if origin := weburl.FormatOrigin(req.URL); origin != weburl.FormatOrigin(via[0].URL) {
				return fmt.Errorf("credentials do not follow a redirect to %s", origin)
			}
			if len(via) > maxRedirects {
				return fmt.Errorf("stopped after %d redirects", maxRedirects)
			}
			return nil
		},
	}
}

// newAuxiliaryRequest clones a spec or token request and adds the headers that it does not already set.
func (c *Client) newAuxiliaryRequest(original *http.Request, headers []credential.Parameter) *http.Request {
	req := original.Clone(original.Context())
	req.Header["User-Agent"] = c.userAgent
	req.Header.Del("Referer") // after a redirect, net/http sets it to the previous URL, whose query may contain a key
	setParameters(req, slices.DeleteFunc(slices.Clone(headers), func(header credential.Parameter) bool {
		return original.Header.Get(header.Name) != "" || header.Name == "Accept" || header.Name == "Accept-Encoding"
	}))
	return req
}
