package access

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// denial describes the error response to a denied request.
type denial struct {
	statusCode  int
	reason      string // a metric label; also the OAuth error code, if one applies
	description string // sent as error_description
	retryAfter  time.Duration
}

const (
	reasonInvalidToken      = "invalid_token"
	reasonInsufficientScope = "insufficient_scope"
)

func newInvalidTokenDenial(detail string) *denial {
	return &denial{statusCode: http.StatusUnauthorized, reason: reasonInvalidToken, description: detail}
}

func (g *Guard) writeDenial(w http.ResponseWriter, r *http.Request, d *denial) {
	g.onDenial(r.Context(), d.reason, r.RemoteAddr)
	h := w.Header()
	if d.statusCode == http.StatusUnauthorized || d.reason == reasonInsufficientScope {
		h.Set("WWW-Authenticate", g.formatChallenge(r, d))
	}
	if d.retryAfter > 0 {
		h.Set("Retry-After", strconv.Itoa(int(math.Ceil(d.retryAfter.Seconds()))))
	}
	h.Set("Content-Type", "application/json")
	h.Set("Cache-Control", "no-store")
	w.WriteHeader(d.statusCode)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": d.reason, "error_description": d.description})
}

// formatChallenge returns the WWW-Authenticate header. It has no error code if r has no token, as RFC 6750 specifies.
func (g *Guard) formatChallenge(r *http.Request, d *denial) string {
	challenge := `Bearer realm="mcp"`
	if d.reason == reasonInvalidToken || d.reason == reasonInsufficientScope {
		challenge += fmt.Sprintf(", error=%q, error_description=%q", d.reason, d.description)
	}
	issuer, scopes := g.getAuthorizationServer()
	if issuer == "" {
		return challenge
	}
	challenge += fmt.Sprintf(", resource_metadata=%q", g.formatMetadataURL(r))
	if len(scopes) > 0 {
		challenge += fmt.Sprintf(", scope=%q", strings.Join(scopes, " "))
	}
	return challenge
}
