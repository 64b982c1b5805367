package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// BaseURL returns the URL that [Request.Path] is appended to. Its path has no trailing slash, and the caller may modify it.
//
// With a nil override it is the first usable server of the operation, else of its path, else of the document. Variables take
// their defaults, and a relative server resolves against the URL of the spec. [Operation.FindCorrectedServer] takes
// precedence over them. An override replaces the server, except that a bare origin keeps the path of a relative server.
func (o *Operation) BaseURL(override *url.URL) (*url.URL, error) {
	servers := o.listServers()
	if corrected := o.correctServers(servers, override); corrected != "" {
		servers = []string{corrected}
	}
	if override != nil {
		base := *override
		if base.Path == "" || base.Path == "/" {
			if server, err := parseServer(servers[0]); err == nil && server.Scheme == "" && server.Host == "" {
				resolved := o.api.specURL.ResolveReference(server)
				base.Path, base.RawPath = resolved.Path, resolved.RawPath
			}
		}
		return trimTrailingSlash(&base), nil
	}
	var first error
	for _, server := range servers {
		base, err := o.api.resolveServerURL(server)
		if err == nil {
			return trimTrailingSlash(base), nil
		}
		first = cmp.Or(first, err)
	}
	return nil, fmt.Errorf("%w: pass --base-url with the address of the API", first)
}

// listServers returns the server URLs of o with their variables substituted. The result is never empty: the default is "/".
func (o *Operation) listServers() []string {
	for _, level := range []*normalize.Node{o.node, o.item, o.api.doc.Root()} {
		var servers []string
		for server := range level.Get("servers").Items() {
			address := strings.TrimSpace(server.Get("url").Text())
			for name, variable := range server.Get("variables").Members() {
				if value := variable.Get("default"); schema.IsPresent(value) {
					address = strings.ReplaceAll(address, "{"+name+"}", value.Text())
				}
			}
			if address != "" {
				servers = append(servers, address)
			}
		}
		if servers != nil {
			return servers
		}
	}
	return []string{"/"}
}

func parseServer(address string) (*url.URL, error) {
	if strings.Contains(address, "{") {
		return nil, fmt.Errorf("the spec's server %q has a variable without a default", address)
	}
	server, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("the spec's server %q is not a URL", address)
	}
	return server, nil
}

func (a *API) resolveServerURL(address string) (*url.URL, error) {
	server, err := parseServer(address)
	if err != nil {
		return nil, err
	}
	base := a.specURL.ResolveReference(server)
	switch {
	case base.Host != "" && (base.Scheme == "http" || base.Scheme == "https"):
		return base, nil
	case server.Scheme != "":
		return nil, fmt.Errorf("the spec's server %q is not an HTTP URL", address)
	case address == "/":
		return nil, errors.New("the spec declares no server")
	default:
		return nil, fmt.Errorf("the spec's server %q is relative, and the spec did not come from a URL", address)
	}
}

// parseSpecURL returns the base URL for relative servers. A local spec is treated as the root of an unknown host.
func parseSpecURL(location string) *url.URL {
	spec, err := url.Parse(location)
	if err != nil || spec.Host == "" {
		return &url.URL{Scheme: "https", Path: "/"}
	}
	return &url.URL{Scheme: spec.Scheme, Host: spec.Host, Path: spec.Path, RawPath: spec.RawPath}
}

func trimTrailingSlash(base *url.URL) *url.URL {
	base.Path, base.RawPath = strings.TrimRight(base.Path, "/"), strings.TrimRight(base.RawPath, "/")
	base.Fragment, base.RawFragment = "", ""
	return base
}
