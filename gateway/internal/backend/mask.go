package backend

import (
	"net/url"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// maskedError replaces an error whose message may contain a secret.
type maskedError struct {
	message string
	cause   error // the context's error, or nil
}

func (e *maskedError) Error() string { return e.message }

func (e *maskedError) Unwrap() error { return e.cause }

func (c *callState) getSecrets() credential.Secrets {
	return c.client.credentials.GetSecrets().MergeWith(c.callerSecrets)
}

// maskResponse masks secrets in c.response: backends echo keys in pagination links and in errors.
func (c *callState) maskResponse() {
	response, secrets := &c.response, c.getSecrets()
	response.URL = &c.url
	delete(response.Header, "Set-Cookie") // may contain a session ID
	if len(secrets) == 0 {
		return
	}
	for name, values := range response.Header {
		if name == "Content-Type" || name == "Content-Length" || name == "Date" {
			continue
		}
		for i, value := range values {
			values[i] = secrets.MaskText(value)
		}
	}
	c.url.RawQuery = secrets.MaskText(c.url.RawQuery)
	if path := secrets.MaskText(c.url.Path); path != c.url.Path {
		c.url = url.URL{Scheme: c.url.Scheme, Host: c.url.Host, Path: path, RawQuery: c.url.RawQuery}
	}
	if address := c.url.Scheme + "://" + c.url.Host + c.url.Path; secrets.MaskText(address) != address {
		c.url = url.URL{Scheme: c.url.Scheme, Host: credential.Mask, RawQuery: c.url.RawQuery} // the host came from an environment variable
	}
	for i, note := range response.Notes {
		response.Notes[i] = secrets.MaskText(note)
	}
	response.secrets = secrets
	response.SetBody(response.Body)
}
