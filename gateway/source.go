package gateway

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// specSource is one API for the lifetime of the gateway, across all versions of its spec.
type specSource struct {
	api       API
	index     int
	isRemote  bool
	selection catalog.Selection
	baseURL   *url.URL
	client    *backend.Client

	// firstAttemptDone is closed after the first attempt to load. nextAttemptDone is closed and replaced after each.
	firstAttemptDone chan struct{}
	attemptMutex     sync.Mutex
	nextAttemptDone  chan struct{}
	// retryNow ends the backoff delay.
	retryNow chan struct{}
}

// newSpecSource returns a source even with an error, so that the caller can add the API name.
func (g *Gateway) newSpecSource(api API, index int) (*specSource, error) {
	s := &specSource{
		api: api, index: index, isRemote: api.SpecData == nil && IsURL(api.Spec),
		selection:        catalog.NewSelection(api.Include, api.Exclude, api.TreatAsRead, api.ReadOnly),
		firstAttemptDone: make(chan struct{}), retryNow: make(chan struct{}, 1),
	}
	s.nextAttemptDone = s.firstAttemptDone
	if api.Spec == "" && api.SpecData == nil {
		return s, errors.New("no spec was given")
	}
	if s.baseURL = weburl.ParseHTTP(api.BaseURL); s.baseURL == nil && api.BaseURL != "" {
		return s, errors.New("the base URL must be an absolute http or https URL, such as http://127.0.0.1:8000")
	}
	var err error
	s.client, err = backend.New(backend.Config{
		Name: api.Name, Spec: api.Spec, BaseURL: s.baseURL,
		SpecHeaders: api.SpecHeaders, URLSecrets: api.URLSecrets,
		Headers: api.Headers, FixedArguments: g.opts.listFixedArguments(api), ForwardHeaders: api.ForwardHeaders, AllowRedirects: api.AllowRedirects,
		CACert: api.CACert, ClientCert: api.ClientCert, ClientKey: api.ClientKey, ServerCert: api.ServerCert,
		AWSSigV4: api.AWSSigV4, CookieJar: api.CookieJar, Logger: g.opts.Logger,
		Getenv: g.opts.Getenv, StreamLimit: g.opts.MaxResultBytes, Budget: g.responseBudget,
		UserAgent: "mcp-gateway/" + g.opts.Version, InjectTraceHeaders: g.recorder.InjectTraceHeaders,
	})
	return s, err
}

// addSchemeAdvice adds a hint to the error for a missing file such as localhost:8000.
func addSchemeAdvice(err error, spec string) error {
	if u := weburl.ParseHTTP("http://" + spec); errors.Is(err, fs.ErrNotExist) && u != nil && u.Port() != "" {
		return fmt.Errorf("%w; for a running service, put http:// in front", err)
	}
	return err
}

// addAPIName prefixes err with the name of one of several APIs.
func (s *specSource) addAPIName(err error) error {
	if s.api.Name == "" {
		return err
	}
	return fmt.Errorf("API %s: %w", s.api.Name, err)
}
