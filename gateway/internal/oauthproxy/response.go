package oauthproxy

import (
	_ "embed" // for pages.html
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// protocolError is an OAuth error response. Any other error is only logged, since it may name private hosts.
type protocolError struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
	statusCode  int
}

func (e *protocolError) Error() string { return e.Code + ": " + e.Description }

func newProtocolError(code, format string, args ...any) error {
	return &protocolError{Code: code, Description: fmt.Sprintf(format, args...), statusCode: http.StatusBadRequest}
}

// reportError logs err and returns its public form.
func (p *Proxy) reportError(r *http.Request, err error) *protocolError {
	if public, ok := errors.AsType[*protocolError](err); ok {
		p.config.Logger.Info("OAuth request rejected", "path", r.URL.Path, "error", err)
		return public
	}
	p.config.Logger.Warn("OAuth request failed", "path", r.URL.Path, "error", err)
	if errors.Is(err, credential.ErrGrantRejected) {
		return &protocolError{"invalid_grant", "the provider rejected the grant, which may be used, expired or revoked; sign in again", http.StatusBadRequest}
	}
	return &protocolError{"temporarily_unavailable", "the API's OAuth provider is unavailable; the gateway's log has the cause", http.StatusServiceUnavailable}
}

// handleClientRoute adds a JSON endpoint. It allows every origin, because these endpoints use no cookies.
func (p *Proxy) handleClientRoute(method, path string, handler func(*http.Request) (statusCode int, body any, err error)) {
	p.routes.HandleFunc(http.MethodOptions+" "+path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, *")
		w.WriteHeader(http.StatusNoContent)
	})
	p.routes.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		statusCode, body, err := handler(r)
		if err != nil {
			public := p.reportError(r, err)
			statusCode, body = public.statusCode, public
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(statusCode)
		_ = json.NewEncoder(w).Encode(body) // fails only if the client has disconnected
	})
}

// handleBrowserRoute adds an HTML endpoint. An error is a page, not a redirect to the client: anyone can register a
// redirect URI, so that would be an open redirect.
func (p *Proxy) handleBrowserRoute(method, path string, handler func(http.ResponseWriter, *http.Request) error) {
	p.routes.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		// There is no form-action directive, because browsers also apply it to the redirects that follow the form.
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Referrer-Policy", "same-origin")
		if err := handler(w, r); err != nil {
			public := p.reportError(r, err)
			writePage(w, public.statusCode, "error", public)
		}
	})
}

//go:embed pages.html
var pagesSource string

var getPages = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pagesSource)) })

func writePage(w http.ResponseWriter, statusCode int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(statusCode)
	_ = getPages().ExecuteTemplate(w, name, data) // fails only if the browser has disconnected
}
