package engine

import (
	_ "embed"
	"sync"

	"github.com/dop251/goja"
	"github.com/nlnwa/whatwg-url/url"
)

//go:embed url.js
var urlSource string

var getURLProgram = sync.OnceValue(func() *goja.Program { return goja.MustCompile("url.js", urlSource, true) })

// loadURLClasses returns an object with the classes URL and URLSearchParams. net/url would not do as their parser,
// because it differs from the URL Standard.
func (e *execution) loadURLClasses() (goja.Value, error) {
	return e.callProgram(getURLProgram(), e.runtime.ToValue(parseURL), e.runtime.ToValue(setURLComponent))
}

// parseURL returns the components of reference by their JavaScript names, or nil if it is invalid. base may be "".
func parseURL(reference, base string) map[string]any {
	parsed, err := url.ParseRef(base, reference)
	if err != nil {
		return nil
	}
	return listURLComponents(parsed)
}

// setURLComponent returns the components of href after the setter of the named one has received value.
func setURLComponent(href, name, value string) (map[string]any, error) {
	u, err := url.Parse(href)
	if err != nil {
		return nil, err
	}
	map[string]func(string){
		"protocol": u.SetProtocol, "username": u.SetUsername, "password": u.SetPassword, "host": u.SetHost,
		"hostname": u.SetHostname, "port": u.SetPort, "pathname": u.SetPathname, "search": u.SetSearch, "hash": u.SetHash,
	}[name](value)
	return listURLComponents(u), nil
}

func listURLComponents(u *url.Url) map[string]any {
	origin := "null"
	if u.IsSpecialScheme() && u.Scheme() != "file" {
		origin = u.Protocol() + "//" + u.Host()
	}
	return map[string]any{
		"href": u.Href(false), "origin": origin, "protocol": u.Protocol(), "username": u.Username(), "password": u.Password(),
		"host": u.Host(), "hostname": u.Hostname(), "port": u.Port(), "pathname": u.Pathname(), "search": u.Search(), "hash": u.Hash(),
	}
}
