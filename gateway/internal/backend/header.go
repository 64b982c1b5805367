package backend

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// parseFixedHeaders returns the headers of --header, and an Authorization header for userinfo in --base-url.
func parseFixedHeaders(cfg Config) ([]credential.Parameter, error) {
	parameters, err := parseHeaderValues("--header", cfg.Headers)
	hasAuthorization := slices.ContainsFunc(parameters, func(v credential.Parameter) bool { return v.Name == "Authorization" && v.Value != "" })
	if cfg.BaseURL != nil && cfg.BaseURL.User != nil && !hasAuthorization {
		password, _ := cfg.BaseURL.User.Password()
		req := http.Request{Header: http.Header{}}
		req.SetBasicAuth(cfg.BaseURL.User.Username(), password)
		parameters = append(parameters, credential.Parameter{Name: "Authorization", Value: req.Header.Get("Authorization")})
	}
	return parameters, err
}

// parseHeaderValues validates the headers of flag, and returns one value for each canonical name.
func parseHeaderValues(flag string, headers http.Header) ([]credential.Parameter, error) {
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("%s has an invalid header name; use the format 'Name: value'", flag)
		}
		for _, value := range headers[name] {
			header.Add(name, strings.TrimSpace(value))
		}
	}
	var parameters []credential.Parameter
	for _, name := range slices.Sorted(maps.Keys(header)) {
		text := joinValues(name, header[name])
		if !httpguts.ValidHeaderFieldValue(text) {
			return nil, fmt.Errorf("%s %s has a value with a line break or a control character", flag, name)
		}
		parameters = append(parameters, credential.Parameter{Name: name, Value: text})
	}
	return parameters, nil
}

func joinValues(name string, values []string) string {
	if name == "Cookie" {
		return strings.Join(values, "; ")
	}
	return strings.Join(values, ", ")
}

// forwardRule copies a header of the caller's request to the backend's. Both names are canonical.
type forwardRule struct{ from, to string }

func parseForwardRules(names []string) ([]forwardRule, error) {
	var rules []forwardRule
	for _, text := range names {
		from, to, _ := strings.Cut(text, "=")
		rule := forwardRule{http.CanonicalHeaderKey(strings.TrimSpace(from)), http.CanonicalHeaderKey(strings.TrimSpace(cmp.Or(to, from)))}
		switch {
		case !httpguts.ValidHeaderFieldName(rule.from) || !httpguts.ValidHeaderFieldName(rule.to):
			return nil, errors.New("--forward-header must be a header name or From=To, without a value; for a fixed value use --header")
		case rule.from == "Authorization":
			return nil, errors.New("--forward-header cannot name Authorization: the caller's token is for the gateway and never goes to the backend. " +
				"Use token exchange, or have callers send another header and forward it as X-Backend-Authorization=Authorization")
		case slices.Contains(connectionHeaders, rule.from) || slices.Contains(connectionHeaders, rule.to):
			return nil, fmt.Errorf("--forward-header cannot name %s, which is a connection-specific header", text)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// connectionHeaders apply to a single connection and cannot be forwarded.
var connectionHeaders = []string{"Host", "Connection", "Keep-Alive", "Content-Length", "Transfer-Encoding", "Te", "Trailer", "Upgrade", "Proxy-Authorization"}

// collectForwardedHeaders returns the headers of identity that are forwarded to the backend, and their secrets.
func (c *Client) collectForwardedHeaders(identity *caller.Caller) (parameters []credential.Parameter, secrets credential.Secrets, err error) {
	_, gatewayToken, _ := strings.Cut(identity.Header.Get("Authorization"), " ")
	gatewayToken = strings.TrimSpace(gatewayToken)
	for _, rule := range c.forwardRules {
		text := joinValues(rule.from, identity.Header[rule.from])
		if text == "" {
			continue
		}
		if gatewayToken != "" && slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,;", r) }), gatewayToken) {
			return nil, nil, fmt.Errorf("the %s header contains the caller's token for the gateway, which never goes to the backend", rule.from)
		}
		parameters = append(parameters, credential.Parameter{Name: rule.to, Value: text})
		secrets = secrets.MergeWith(credential.FindHeaderSecrets(rule.to, text))
	}
	return parameters, secrets, nil
}
