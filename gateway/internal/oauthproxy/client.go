package oauthproxy

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

const (
	maxClientNameLength = 200
	maxRedirectURIBytes = 1000
	maxClientIDBytes    = 4000
)

// clientMetadata contains the fields of RFC 7591 that the proxy uses. Every client is a public client.
type clientMetadata struct {
	Name         string   `json:"client_name,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
	// DocumentHost is the host of the client ID metadata document, or "" for a registered client.
	DocumentHost string `json:"-"`
}

// registration is the content of a registered client's ID. It is encoded and not sealed: anyone may register any valid
// metadata, so a seal would prove nothing, and clients keep their ID for longer than a key is in use.
type registration struct {
	clientMetadata
	Nonce string `json:"nonce"`
}

// registerClient implements dynamic client registration.
func registerClient(r *http.Request) (int, any, error) {
	var metadata clientMetadata
	if err := json.NewDecoder(r.Body).Decode(&metadata); err != nil {
		return 0, nil, newProtocolError("invalid_client_metadata", "the body must be a JSON object of client metadata, of at most %d bytes", maxRequestBytes)
	}
	if err := metadata.validateFields(); err != nil {
		return 0, nil, err
	}
	encoded, err := json.Marshal(registration{metadata, rand.Text()})
	clientID := base64.RawURLEncoding.EncodeToString(encoded)
	if len(clientID) > maxClientIDBytes {
		return 0, nil, newProtocolError("invalid_client_metadata", "redirect_uris is too long for a client ID of %d bytes", maxClientIDBytes)
	}
	return http.StatusCreated, map[string]any{
		"client_id": clientID, "client_name": metadata.Name, "redirect_uris": metadata.RedirectURIs, "token_endpoint_auth_method": "none",
		"grant_types": []string{grantAuthorizationCode, grantRefreshToken}, "response_types": []string{"code"},
	}, err
}

// resolveClient returns the validated metadata of clientID.
func (p *Proxy) resolveClient(ctx context.Context, clientID string) (clientMetadata, error) {
	if len(clientID) > maxClientIDBytes {
		return clientMetadata{}, newProtocolError("invalid_client", "client_id exceeds %d bytes", maxClientIDBytes)
	}
	if strings.Contains(clientID, "://") {
		return p.documents.getMetadata(ctx, clientID)
	}
	var registered registration
	if decoded, err := base64.RawURLEncoding.DecodeString(clientID); err != nil || json.Unmarshal(decoded, &registered) != nil {
		return clientMetadata{}, newProtocolError("invalid_client", "client_id is neither a registered client nor the URL of a metadata document")
	}
	return registered.clientMetadata, registered.validateFields()
}

func (m clientMetadata) validateFields() error {
	if utf8.RuneCountInString(m.Name) > maxClientNameLength {
		return newProtocolError("invalid_client_metadata", "client_name exceeds %d characters", maxClientNameLength)
	}
	if len(m.RedirectURIs) == 0 {
		return newProtocolError("invalid_redirect_uri", "redirect_uris is required")
	}
	for i, uri := range m.RedirectURIs {
		if !isValidRedirectURI(uri) {
			return newProtocolError("invalid_redirect_uri", "redirect_uris[%d] must use https, http on loopback or an application's own scheme, "+
				"in at most %d ASCII characters, without userinfo or fragment", i, maxRedirectURIBytes)
		}
	}
	return nil
}

// browserSchemes are handled by the browser itself, not by an application.
var browserSchemes = []string{"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss"}

// isValidRedirectURI also rejects what could misrepresent the host on the consent page: userinfo, backslashes and
// non-ASCII characters.
func isValidRedirectURI(uri string) bool {
	isForbidden := func(r rune) bool { return r <= ' ' || r > '~' || r == '#' || r == '\\' }
	u, err := url.Parse(uri)
	switch {
	case err != nil || len(uri) > maxRedirectURIBytes || strings.ContainsFunc(uri, isForbidden) || u.User != nil:
		return false
	case u.Scheme == "http" || u.Scheme == "https":
		return weburl.IsHTTP(u) && weburl.IsSecure(u)
	}
	return u.Scheme != "" && !slices.Contains(browserSchemes, u.Scheme)
}

// allowsRedirectURI compares strings exactly. A loopback URI that is registered without a port matches any port, because
// a native application selects its port at run time (RFC 8252).
func (m clientMetadata) allowsRedirectURI(uri string) bool {
	if u := weburl.ParseHTTP(uri); u != nil && u.Scheme == "http" && u.Port() != "" && isValidRedirectURI(uri) {
		withoutPort := strings.Replace(uri, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
		if slices.Contains(m.RedirectURIs, withoutPort) {
			return true
		}
	}
	return slices.Contains(m.RedirectURIs, uri)
}

// hashClientID returns the short form of clientID that binds codes and refresh tokens to their client.
func hashClientID(clientID string) string {
	digest := sha256.Sum256([]byte(clientID))
	return base64.RawURLEncoding.EncodeToString(digest[:])
}
