package openapi

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// FindCorrectedServer returns the server URL, possibly relative, that replaces those of the spec in [Operation.BaseURL], or "".
// A FastAPI spec from a loopback URL is called at that origin, and the prefix of FastAPI's root_path is dropped if the spec was
// not fetched below it.
func (o *Operation) FindCorrectedServer(override *url.URL) string {
	return o.correctServers(o.listServers(), override)
}

func (o *Operation) correctServers(servers []string, override *url.URL) string {
	spec := o.api.specURL
	// The URL of the spec shows nothing about the prefix that another host serves.
	if spec.Host == "" || override != nil && !isSameListener(override, spec) {
		return ""
	}
	corrected := o.trimProxyPrefix(servers[0], spec)
	if override != nil || !isLoopbackHost(spec.Hostname()) || !o.api.getBackendBehavior().servesOwnSpec {
		return corrected
	}
	return o.api.findServerAtSpecOrigin(slices.Concat([]string{cmp.Or(corrected, servers[0])}, servers[1:])).String()
}

// trimProxyPrefix returns what remains of a relative server that the spec was not fetched below, and "" for any other server.
// The remainder is "/", or the mount path of a sub-application.
func (o *Operation) trimProxyPrefix(server string, spec *url.URL) string {
	prefix, specPath := strings.TrimRight(server, "/")+"/", spec.EscapedPath()
	isRooted := strings.HasPrefix(prefix, "/") && !strings.HasPrefix(prefix, "//")
	if !isRooted || prefix == "/" || strings.HasPrefix(specPath, prefix) || !o.api.getBackendBehavior().publishesProxyPrefix {
		return ""
	}
	for prefix != "/" && (!strings.HasPrefix(specPath, prefix) || strings.HasPrefix(o.Path, prefix)) {
		prefix = prefix[1+strings.IndexByte(prefix[1:], '/'):]
	}
	return prefix
}

// isSameListener treats all loopback hosts as one.
func isSameListener(a, b *url.URL) bool {
	return a.Port() == b.Port() && (strings.EqualFold(a.Hostname(), b.Hostname()) || isLoopbackHost(a.Hostname()) && isLoopbackHost(b.Hostname()))
}

// findServerAtSpecOrigin returns the first server at the origin of the spec. Without one it returns that origin, with the path of
// a server if the spec was fetched below that path.
func (a *API) findServerAtSpecOrigin(servers []string) *url.URL {
	spec := a.specURL
	base := &url.URL{Scheme: spec.Scheme, Host: spec.Host}
	for _, address := range servers {
		server, err := a.resolveServerURL(address)
		if err != nil {
			continue
		}
		if server = trimTrailingSlash(server); server.Scheme == spec.Scheme && server.Host == spec.Host {
			return server
		}
		if base.Path == "" && strings.HasPrefix(spec.Path, server.Path+"/") {
			base.Path, base.RawPath = server.Path, server.RawPath
		}
	}
	return base
}

// isLoopbackHost includes the unspecified address, which uvicorn prints as its URL.
func isLoopbackHost(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && (address.IsLoopback() || address.IsUnspecified()) ||
		strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost")
}
