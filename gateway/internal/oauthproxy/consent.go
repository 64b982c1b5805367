package oauthproxy

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
)

const (
	csrfCookieName = "csrf"
	// loginCookiePrefix is followed by the provider's state parameter, so that sign-ins can overlap in one browser.
	loginCookiePrefix = "login-"
	// maxCookieBytes is the size above which browsers discard a cookie.
	maxCookieBytes = 4096
)

// consentForm is the hidden field of the consent page. CSRFToken binds it to the browser that loaded the page.
type consentForm struct {
	Request   authorizationRequest `json:"request"`
	CSRFToken string               `json:"csrf"`
}

// pendingLogin is the cookie of a browser whose user has consented and is signing in at the provider.
type pendingLogin struct {
	Request          authorizationRequest `json:"request"`
	ProviderState    string               `json:"state"`
	ProviderVerifier string               `json:"verifier"`
}

// serveConsent applies the user's decision. Only an approval sets the cookie that serveCallback requires.
func (p *Proxy) serveConsent(w http.ResponseWriter, r *http.Request) error {
	var form consentForm
	if err := p.openState(kindConsentForm, r.PostFormValue("request"), &form); err != nil {
		return err
	}
	if p.crossOrigin.Check(r) != nil || subtle.ConstantTimeCompare([]byte(form.CSRFToken), []byte(p.getCookieValue(r, csrfCookieName))) != 1 {
		return newProtocolError("invalid_request", "the consent form was not submitted from this browser's consent page, or cookies are disabled")
	}
	if r.PostFormValue("decision") != "allow" {
		p.redirectToClient(w, form.Request, url.Values{"error": {"access_denied"}, "error_description": {"the user denied the request"}})
		return nil
	}
	provider, err := p.getProvider(r.Context())
	if err != nil {
		return err
	}
	login := pendingLogin{form.Request, rand.Text(), oauth2.GenerateVerifier()}
	sealed, err := p.sealState(kindPendingLogin, login, time.Now().Add(loginLifetime))
	if err != nil {
		return err
	}
	cookie := p.newCookie(loginCookiePrefix+login.ProviderState, sealed)
	if len(cookie.Name)+len(cookie.Value) > maxCookieBytes {
		return newProtocolError("invalid_request", "state and redirect_uri are too long for a cookie of %d bytes", maxCookieBytes)
	}
	http.SetCookie(w, cookie)
	http.Redirect(w, r, provider.FormatAuthorizationURL(login.ProviderState, login.ProviderVerifier), http.StatusSeeOther)
	return nil
}
