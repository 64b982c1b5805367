package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
	"github.com/openapi-mcp/mcp-gateway/normalize"
)

const (
	// loadTimeout bounds one attempt to load a spec, so that a download that hangs is retried.
	loadTimeout      = 2 * time.Minute
	maxSpecRedirects = 10
)

// readSpec returns the current document, and the address at which to read it next time.
func (g *Gateway) readSpec(ctx context.Context, s *specSource, current specSnapshot) (document *normalize.Document, address string, err error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	opts := &normalize.Options{Overlays: s.api.Overlays, AllowRefs: s.api.AllowRefs, Client: s.client.NewSpecClient()}
	if s.api.SpecData != nil {
		document, err = normalize.Parse(ctx, s.api.SpecData, opts)
		return document, "", err
	}
	if current.document == nil {
		opts.Progress = g.opts.Progress
	}
	originalURLs := recordRedirects(opts.Client)
	if document, err = normalize.Load(ctx, cmp.Or(current.address, s.api.Spec), opts); err != nil {
		return nil, "", s.redactError(err)
	}
	// A probe need not be repeated, but a redirect must be: /latest will lead elsewhere, and a signed URL expires.
	address = cmp.Or(originalURLs[document.Location], document.Location)
	if current.document == nil {
		return document, address, nil
	}
	if address != current.address { // a spec that probing finds instead may be another API
		return nil, "", fmt.Errorf("%s no longer serves the spec", s.redactURL(current.address))
	}
	return document, address, checkNoOmissions(current.document, document)
}

// redactError returns err itself unless its message contains a secret.
func (s *specSource) redactError(err error) error {
	if masked := s.client.RedactSecrets(err.Error()); masked != err.Error() {
		return errors.New(masked)
	}
	return err
}

// recordRedirects returns a map that client fills, from each redirect target to the original request URL.
func recordRedirects(client *http.Client) map[string]string {
	originalURLs := map[string]string{}
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) >= maxSpecRedirects {
			return errors.New("too many redirects")
		}
		originalURLs[next.URL.String()] = via[0].URL.String()
		return nil
	}
	return originalURLs
}

// checkNoOmissions rejects a reload that omits parts because a referenced file can no longer be read.
func checkNoOmissions(previous, next *normalize.Document) error {
	if !slices.ContainsFunc(previous.Sources, func(source string) bool { return !slices.Contains(next.Sources, source) }) {
		return nil
	}
	knownMessages := map[string]bool{}
	for _, d := range previous.Diagnostics() {
		knownMessages[d.Message] = true
	}
	for _, d := range next.Diagnostics() {
		if d.Kind == normalize.Omitted && !knownMessages[d.Message] {
			return errors.New(d.String())
		}
	}
	return nil
}

// redactURL returns a spec's URL without the parts that may contain a secret.
func (s *specSource) redactURL(address string) string {
	u := weburl.ParseHTTP(address)
	if u == nil {
		return "its URL"
	}
	return s.client.RedactSecrets((&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String())
}
