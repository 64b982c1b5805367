package normalize

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/fetch"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/overlay"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/refs"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

// Options are the optional settings of [Load] and [Parse].
type Options struct {
	// Overlays are the files or URLs of OpenAPI Overlays, applied in order.
	Overlays []string
	// AllowRefs are the directories and origins that references may read, in addition to the spec's own.
	AllowRefs []string
	// Client fetches URLs, and may add credentials. The default is
	// [http.DefaultClient]; the context sets the deadline.
	Client *http.Client
	// Progress is called after each read of a download. total is -1 if unknown.
	Progress func(read, total int64)
}

// Load reads the spec in a file or at an HTTP URL. If the URL serves no spec, Load probes well-known paths on that
// origin. opts may be nil. A spec that cannot be loaded returns an [*Error]; recoverable errors become
// [Document.Diagnostics].
func Load(ctx context.Context, location string, opts *Options) (*Document, error) {
	u, err := fetch.ParseLocation(location)
	if err != nil {
		return nil, err
	}
	return loadDocument(ctx, opts, func(r *fetch.Reader) (*syntax.Source, error) { return r.FindSpec(ctx, u) })
}

// Parse is [Load] for a spec in memory. It copies data. References to other documents must be
// absolute URLs that opts.AllowRefs allows.
func Parse(ctx context.Context, data []byte, opts *Options) (*Document, error) {
	return loadDocument(ctx, opts, func(r *fetch.Reader) (*syntax.Source, error) { return r.ParseSpec(bytes.Clone(data), nil) })
}

// FormatOrigin returns the origin of u as RFC 6454 serializes it: the scheme, the host in lower case,
// and the port unless it is the default of the scheme.
func FormatOrigin(u *url.URL) string { return fetch.SerializeOrigin(u) }

// DescribeYAMLSyntaxError names a common cause of a syntax error on line, such as a tab for indentation, or returns "".
func DescribeYAMLSyntaxError(line []byte) string { return syntax.DescribeYAMLSyntaxError(line) }

// loadDocument performs all I/O: it reads the spec with readSpec, then its overlays and referenced files.
func loadDocument(ctx context.Context, opts *Options, readSpec func(*fetch.Reader) (*syntax.Source, error)) (*Document, error) {
	opts = cmp.Or(opts, &Options{})
	d := &Document{}
	r := fetch.NewReader(opts.Client, opts.Progress, &d.spec)
	entry, err := readSpec(r)
	if err == nil {
		err = d.linkSources(ctx, r, entry, opts)
	}
	if err := cmp.Or(err, r.LimitErr, ctx.Err()); err != nil {
		return nil, exportError(err)
	}
	if entry.BaseURL != nil {
		d.Location = fetch.FormatLocation(entry.BaseURL)
	}
	d.Version, d.Sources, d.Unread, d.Digest = r.DeclaredVersion, r.Sources, r.Unread, r.Digest.Sum64()
	d.loadDiagnostics, d.aliasExcessBytes = r.Diagnostics, r.AliasExcessBytes
	return d, nil
}

// linkSources applies the overlays to entry and reads the files that it references.
func (d *Document) linkSources(ctx context.Context, r *fetch.Reader, entry *syntax.Source, opts *Options) error {
	allowed, err := fetch.NewAccessPolicy(entry.BaseURL, opts.AllowRefs)
	if err != nil {
		return err
	}
	links := refs.NewLinker(entry, r.Version == oas.V20, func(u *url.URL) (*syntax.Source, error) { return r.OpenReferenced(ctx, u, allowed) })
	d.spec = repair.Spec{Version: r.Version, DeclaredVersion: r.DeclaredVersion, Links: links}
	links.InlineExternalRefs()
	if len(opts.Overlays) > 0 {
		d.RoutesBeforeOverlays = listRoutes(links)
		root, err := overlay.ApplyAll(ctx, r, links.Root, opts.Overlays)
		if err != nil {
			return err
		}
		links.SetRoot(root)
	}
	links.RegisterComponents()
	d.root.value = links.Root
	d.root.value.NodeType = oas.Root
	repair.Pass{Spec: &d.spec}.DiscoverRefs(d.root.value)
	d.Summary = links.InlineRef(links.Root.GetProperty("info")).GetProperty("summary").ToString().Scalar
	links.FinishLoading()
	return nil
}
