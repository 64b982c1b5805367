package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Credential describes one security scheme and whether it is configured.
type Credential = credential.Status

// A Binding associates a [Client] with one loaded spec and its security schemes. It is safe for concurrent use.
type Binding struct {
	*credential.SchemeSet
	client  *Client
	api     *openapi.API
	servers []*url.URL
	routes  sync.Map // *openapi.Operation to *operationRoute, populated on each operation's first call
}

// operationRoute is the state that all calls of one operation share.
type operationRoute struct {
	base      url.URL // without userinfo, path or fragment
	basePath  string  // escaped, without a trailing slash
	origin    string
	isTrusted bool
	plan      *credential.AuthorizationPlan

	credentialForwards []forwardRule
}

// BindAPI prepares the client for a newly loaded spec. The first successful call fixes the trusted origins, which may
// receive credentials. It fails if the credential environment variables are invalid or ambiguous.
func (c *Client) BindAPI(api *openapi.API) (*Binding, error) {
	servers := listBaseURLs(api, c.cfg.BaseURL)
	set, err := c.credentials.BindSchemes(api, servers)
	if err != nil {
		return nil, err
	}
	return &Binding{client: c, api: api, SchemeSet: set, servers: servers}, nil
}

// listBaseURLs returns the base URLs of api's operations, in descending order of operation count.
func listBaseURLs(api *openapi.API, override *url.URL) []*url.URL {
	var servers []*url.URL
	operationCounts := map[url.URL]int{}
	for _, op := range api.Operations {
		if base, err := op.BaseURL(override); err == nil {
			if operationCounts[*base]++; operationCounts[*base] == 1 {
				servers = append(servers, base)
			}
		}
	}
	slices.SortStableFunc(servers, func(a, b *url.URL) int { return cmp.Compare(operationCounts[*b], operationCounts[*a]) })
	return servers
}

func (b *Binding) getRoute(op *openapi.Operation) (*operationRoute, error) {
	if cached, ok := b.routes.Load(op); ok {
		return cached.(*operationRoute), nil
	}
	base, err := op.BaseURL(b.client.cfg.BaseURL)
	if err != nil {
		return nil, errors.New(b.client.RedactSecrets(err.Error()))
	}
	r := &operationRoute{
		base:     url.URL{Scheme: base.Scheme, Host: base.Host, RawQuery: base.RawQuery},
		basePath: strings.TrimSuffix(base.EscapedPath(), "/"),
		origin:   weburl.FormatOrigin(base),
		plan:     b.NewPlan(op),
	}
	r.credentialForwards = b.client.findCredentialForwards(r.plan)
	r.isTrusted = b.client.credentials.IsTrustedOrigin(r.origin)
	b.routes.Store(op, r)
	return r, nil
}

func (r *operationRoute) buildURL(req *openapi.Request) (url.URL, error) {
	u := r.base
	u.RawPath = r.basePath + req.Path
	var err error
	if u.Path, err = url.PathUnescape(u.RawPath); err != nil {
		return u, fmt.Errorf("invalid operation path: %w", err)
	}
	if u.RawQuery != "" && req.Query != "" {
		u.RawQuery += "&"
	}
	u.RawQuery += req.Query
	return u, nil
}

// ProbeBackend sends one HEAD request without credentials to the primary base URL. Any status counts as reachable.
func (b *Binding) ProbeBackend(ctx context.Context) error {
	if len(b.servers) == 0 {
		return errors.New("no operation has a server URL; pass --base-url")
	}
	target := *b.servers[0]
	target.User, target.RawQuery = nil, ""
	req := &http.Request{Method: http.MethodHead, URL: &target, Header: http.Header{"User-Agent": b.client.userAgent}}
	origin := weburl.FormatOrigin(&target)
	resp, err := b.client.transports.selectTransport(b.client.credentials.IsTrustedOrigin(origin)).RoundTrip(req.WithContext(ctx))
	if err != nil {
		return errors.New(b.client.RedactSecrets(fmt.Sprintf("%s is unreachable: %s", origin, describeTransportError(err))))
	}
	return resp.Body.Close()
}
