package oauthproxy

import (
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// authorizationCode is the content of the code that a client receives.
type authorizationCode struct {
	Request          authorizationRequest `json:"request"`
	ProviderCode     string               `json:"code"`
	ProviderVerifier string               `json:"verifier"`
}

// serveCallback seals the provider's code for the client. It does not redeem the code: that happens at the token
// endpoint, so that the provider rejects a second use on any replica.
func (p *Proxy) serveCallback(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	login, err := p.takePendingLogin(w, r, query.Get("state"))
	if err != nil {
		return err
	}
	if query.Get("code") == "" {
		description := fmt.Sprintf("the provider returned no code: %.100s %.300s", query.Get("error"), query.Get("error_description"))
		p.config.Logger.Info("OAuth sign-in failed", "error", description)
		p.redirectToClient(w, login.Request, url.Values{"error": {"access_denied"}, "error_description": {description}})
		return nil
	}
	content := authorizationCode{login.Request, query.Get("code"), login.ProviderVerifier}
	content.Request.State = "" // the token endpoint does not need it
	code, err := p.sealState(kindCode, content, time.Now().Add(codeLifetime))
	if err != nil {
		return err
	}
	p.redirectToClient(w, login.Request, url.Values{"code": {code}})
	return nil
}

// takePendingLogin returns the sign-in that this browser approved for state, and deletes its cookie.
func (p *Proxy) takePendingLogin(w http.ResponseWriter, r *http.Request, state string) (pendingLogin, error) {
	var login pendingLogin
	if sealed := p.getCookieValue(r, loginCookiePrefix+state); sealed != "" {
		deletion := p.newCookie(loginCookiePrefix+state, "")
		deletion.MaxAge = -1
		http.SetCookie(w, deletion)
		if err := p.openState(kindPendingLogin, sealed, &login); err != nil {
			return login, err
		}
	}
	if state == "" || login.ProviderState != state {
		return login, newProtocolError("invalid_request", "state matches no sign-in that was approved in this browser; it may be complete or older than %v", loginLifetime)
	}
	return login, nil
}
