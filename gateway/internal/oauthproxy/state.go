package oauthproxy

import (
	"net/http"
	"strings"
	"time"
)

// A stateKind is a type of sealed value, named as in error messages.
type stateKind string

const (
	kindConsentForm  stateKind = "consent form"
	kindPendingLogin stateKind = "sign-in state"
	kindCode         stateKind = "authorization code"
	kindAccessToken  stateKind = "access token"
	kindRefreshToken stateKind = "refresh token"
)

const (
	// loginLifetime is the time that a user has for the consent page, and again for the provider's pages.
	loginLifetime          = 10 * time.Minute
	codeLifetime           = 5 * time.Minute
	maxAccessTokenLifetime = time.Hour
	refreshTokenLifetime   = 30 * 24 * time.Hour
)

// formatPurpose binds a value to its kind and to this resource, so that another gateway with the same keys rejects it.
func (p *Proxy) formatPurpose(kind stateKind) string {
	return string(kind) + " " + p.config.ResourceURLs[0].String()
}

func (p *Proxy) sealState(kind stateKind, value any, expiresAt time.Time) (string, error) {
	return p.config.Sealer.Seal(p.formatPurpose(kind), value, expiresAt)
}

// openState fails with a protocolError.
func (p *Proxy) openState(kind stateKind, sealed string, target any) error {
	if err := p.config.Sealer.Open(p.formatPurpose(kind), sealed, target); err != nil {
		return newProtocolError("invalid_grant", "invalid %s: %v", kind, err)
	}
	return nil
}

// newCookie returns a cookie that lasts for loginLifetime. Over https no other host can set it.
func (p *Proxy) newCookie(name, value string) *http.Cookie {
	cookie := &http.Cookie{
		Name: "gateway-" + name, Value: value, Path: "/", MaxAge: int(loginLifetime.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
	}
	if strings.HasPrefix(p.issuer, "https:") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

// getCookieValue returns "" if r has no such cookie.
func (p *Proxy) getCookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(p.newCookie(name, "").Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}
