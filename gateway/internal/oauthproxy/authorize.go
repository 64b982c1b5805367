package oauthproxy

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

const maxStateBytes = 1500

// authorizationRequest is a client's validated request.
type authorizationRequest struct {
	ClientHash  string `json:"client"`
	RedirectURI string `json:"redirect"`
	State       string `json:"state,omitempty"`
	Challenge   string `json:"challenge"`
}

// consentPage is the data of the consent template.
type consentPage struct {
	Client              clientMetadata
	Provider            *credential.Provider
	RedirectURI         string
	IsLocal             bool
	FormURL, SealedForm string
}

// serveAuthorization shows the consent page. It never remembers a decision: the provider knows only the gateway's
// application, and skips its own consent page for every client once the user has approved one.
func (p *Proxy) serveAuthorization(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if err := p.validateAuthorizationQuery(query); err != nil {
		return err
	}
	client, err := p.resolveClient(r.Context(), query.Get("client_id"))
	if err != nil {
		return err
	}
	request := authorizationRequest{hashClientID(query.Get("client_id")), query.Get("redirect_uri"), query.Get("state"), query.Get("code_challenge")}
	if request.RedirectURI == "" && len(client.RedirectURIs) == 1 {
		request.RedirectURI = client.RedirectURIs[0]
	}
	if !client.allowsRedirectURI(request.RedirectURI) {
		return newProtocolError("invalid_request", "redirect_uri is not one of the client's redirect_uris")
	}
	page := consentPage{Client: client, RedirectURI: request.RedirectURI, IsLocal: isLocalRedirect(request.RedirectURI), FormURL: p.issuer + consentPath}
	if page.Provider, err = p.getProvider(r.Context()); err != nil {
		return err
	}
	// An existing CSRF token is kept, so that consent pages in other tabs stay valid.
	form := consentForm{request, cmp.Or(p.getCookieValue(r, csrfCookieName), rand.Text())}
	if page.SealedForm, err = p.sealState(kindConsentForm, form, time.Now().Add(loginLifetime)); err != nil {
		return err
	}
	http.SetCookie(w, p.newCookie(csrfCookieName, form.CSRFToken))
	writePage(w, http.StatusOK, "consent", page)
	return nil
}

// validateAuthorizationQuery ignores scope, because the configuration determines the scopes at the provider.
func (p *Proxy) validateAuthorizationQuery(query url.Values) error {
	challenge, err := base64.RawURLEncoding.DecodeString(query.Get("code_challenge"))
	switch {
	case query.Get("response_type") != "code":
		return newProtocolError("unsupported_response_type", "response_type must be code")
	case query.Get("code_challenge_method") != "S256" || err != nil || len(challenge) != sha256.Size:
		return newProtocolError("invalid_request", "PKCE is required: send code_challenge with code_challenge_method S256")
	case len(query.Get("state")) > maxStateBytes:
		return newProtocolError("invalid_request", "state exceeds %d bytes", maxStateBytes)
	}
	return p.validateResources(query["resource"])
}

// validateResources accepts RFC 8707 resource indicators that name a transport of this gateway, or its issuer.
func (p *Proxy) validateResources(resources []string) error {
	for _, resource := range resources {
		isRequested := func(u *url.URL) bool {
			return strings.EqualFold(strings.TrimSuffix(resource, "/"), strings.TrimSuffix(u.String(), "/"))
		}
		if strings.TrimSuffix(resource, "/") != p.issuer && !slices.ContainsFunc(p.config.ResourceURLs, isRequested) {
			return newProtocolError("invalid_target", "resource must be %s", p.config.ResourceURLs[0])
		}
	}
	return nil
}

// isLocalRedirect reports whether uri is on loopback. An application's scheme is not local for certain, because some
// schemes open a remote URL.
func isLocalRedirect(uri string) bool {
	u := weburl.ParseHTTP(uri)
	return u != nil && weburl.IsLoopback(u)
}

// redirectToClient sends the authorization response, which is a code or an error, with the issuer of RFC 9207.
func (p *Proxy) redirectToClient(w http.ResponseWriter, request authorizationRequest, response url.Values) {
	response.Set("iss", p.issuer)
	if request.State != "" {
		response.Set("state", request.State)
	}
	separator := "?"
	if strings.Contains(request.RedirectURI, "?") {
		separator = "&"
	}
	w.Header().Set("Location", request.RedirectURI+separator+response.Encode())
	w.WriteHeader(http.StatusSeeOther)
}
