package backend

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// FormatRequest returns the request that [Binding.SendRequest] would send for the caller in ctx, in HTTP syntax with
// secrets masked. It fetches no token.
func (b *Binding) FormatRequest(ctx context.Context, op *openapi.Operation, req *openapi.Request) (string, error) {
	c, err := b.newCall(op, req)
	if err != nil {
		return "", err
	}
	c.header, c.grant = c.header.Clone(), c.route.plan.PreviewGrant()
	if identity := caller.FromContext(ctx); identity.IsSignedIn() {
		if err := c.selectUserCredentials(identity.APIToken); err != nil {
			return "", err
		}
		c.grant = c.grant.MaskValues()
	}
	out := c.newRequest(ctx)
	for _, h := range b.client.fixedHeaders {
		// Masking by value skips very short values.
		if c.route.plan.IsCredentialHeader(h.Name) && out.Header.Get(h.Name) == h.Value {
			out.Header.Set(h.Name, credential.Mask)
		}
	}
	if b.client.signer != nil && !c.isSignedIn {
		out.Header.Set("Authorization", "AWS4-HMAC-SHA256 "+credential.Mask)
	}
	if out.Host != "" {
		out.Header.Set("Host", out.Host)
	}
	var head strings.Builder
	fmt.Fprintf(&head, "%s %s\n", out.Method, out.URL)
	if err := out.Header.Write(&head); err != nil {
		return "", err
	}
	secrets := c.getSecrets()
	text := secrets.MaskText(decodeLatin1Bytes(strings.ReplaceAll(head.String(), "\r\n", "\n")))
	switch body, _ := secrets.MaskErrorBody(req.Body); {
	case len(body) == 0:
		return text, nil
	case utf8.Valid(body):
		return fmt.Sprintf("%s\n%s\n", text, body), nil
	}
	return fmt.Sprintf("%s\n(%d bytes of binary data)\n", text, len(req.Body)), nil
}

// decodeLatin1Bytes converts the bytes of head that are not UTF-8, which are those of a Latin-1 header value.
func decodeLatin1Bytes(head string) string {
	var text strings.Builder
	for offset, r := range head {
		if r == utf8.RuneError && !strings.HasPrefix(head[offset:], string(utf8.RuneError)) {
			r = rune(head[offset])
		}
		text.WriteRune(r)
	}
	return text.String()
}
