package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
)

// LoginTarget selects a security scheme. A field may be empty if only one value is possible.
type LoginTarget struct {
	// API is the name of one of several APIs.
	API string
	// Scheme is the scheme's name in the spec.
	Scheme string
	// ShowDeviceCode enables the device flow (RFC 8628) for a scheme without an authorization code flow. It is given
	// the URL to visit and the code to enter there, and must not block.
	ShowDeviceCode func(url, userCode string)
	// Device selects the device flow even if the scheme has both. It requires ShowDeviceCode.
	Device bool
}

// Session describes a stored login: its scheme, where it is kept, and any variable that overrides it.
type Session = credential.Session

// Login lets a user authorize the gateway in a browser, by the OAuth2 authorization code flow with
// PKCE, and stores the tokens in the system keyring or else a private file. Every gateway of this user
// for the same API uses them from then on. open is given the URL to visit, and must not block.
//
// The specs must have loaded; see [Gateway.Wait].
func (g *Gateway) Login(ctx context.Context, target LoginTarget, open func(url string)) (Session, error) {
	specs, err := g.listLoginCandidates(target)
	if err != nil {
		return Session{}, err
	}
	if len(specs) > 1 {
		return Session{}, fmt.Errorf("several APIs allow a login; choose one of %s with --api", formatAPINames(specs))
	}
	session, err := specs[0].binding.LogIn(ctx, target.Scheme, credential.LoginPrompt{
		OpenBrowser: open, ShowDeviceCode: target.ShowDeviceCode, PrefersDevice: target.Device,
	})
	if err != nil {
		return Session{}, specs[0].source.addAPIName(err)
	}
	return session, nil
}

// Logout deletes every stored login that target matches, and returns the names of their schemes.
// It does not revoke the tokens at the authorization server.
func (g *Gateway) Logout(target LoginTarget) ([]string, error) {
	specs, err := g.listLoginCandidates(target)
	if err != nil {
		return nil, err
	}
	var removed []string
	for _, spec := range specs {
		schemes, err := spec.binding.LogOut(target.Scheme)
		if removed = append(removed, schemes...); err != nil {
			return removed, spec.source.addAPIName(err)
		}
	}
	return removed, nil
}

// listLoginCandidates returns the APIs that match target and allow a login. There is at least one.
func (g *Gateway) listLoginCandidates(target LoginTarget) ([]specSnapshot, error) {
	loaded := g.snapshot.Load().specs
	var candidates []specSnapshot
	var reasons []error
	for _, spec := range loaded {
		switch {
		case len(loaded) > 1 && target.API != "" && target.API != spec.source.api.Name:
		case spec.LoadError != nil:
			reasons = append(reasons, spec.LoadError)
		default:
			if err := spec.binding.CanLogin(target.Scheme); err != nil {
				reasons = append(reasons, spec.source.addAPIName(err))
			} else {
				candidates = append(candidates, spec)
			}
		}
	}
	switch {
	case len(candidates) > 0:
		return candidates, nil
	case len(reasons) > 0:
		return nil, errors.Join(reasons...)
	}
	return nil, fmt.Errorf("no API is named %q; there are %s", target.API, formatAPINames(loaded))
}

func formatAPINames(specs []specSnapshot) string {
	var names []string
	for _, spec := range specs {
		names = append(names, spec.source.api.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}
