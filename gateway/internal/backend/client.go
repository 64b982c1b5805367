package backend

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

const defaultStreamLimit = 1 << 20

// Config configures a [Client].
type Config struct {
	// Name is the API's name when the gateway serves several, else "".
	Name string
	// Spec is the spec's path or URL as configured.
	Spec string
	// BaseURL replaces the spec's servers. It may be nil.
	BaseURL *url.URL
	// Headers are sent with every request to a trusted origin.
	Headers http.Header
	// SpecHeaders are sent with every document request to the origin of Spec, and never with an API call.
	SpecHeaders http.Header
	// URLSecrets are additional substrings of Spec and BaseURL to mask.
	URLSecrets []string
	// FixedArguments maps argument names to their configured values, which may be credentials.
	FixedArguments map[string]string
	// ForwardHeaders are copied from the caller's request. "From=To" copies one under another name.
	ForwardHeaders []string
	// AllowRedirects are other origins to which a redirect is followed, without credentials.
	AllowRedirects []string
	// CACert is a PEM file of certificate authorities to trust in addition to the system roots.
	CACert string
	// ClientCert and ClientKey are PEM files for mutual TLS. The key may be in ClientCert.
	ClientCert, ClientKey string
	// ServerCert is a PEM file with one server certificate to trust.
	ServerCert string
	// AWSSigV4 is the AWS service name to sign requests for, or "".
	AWSSigV4 string
	// CookieJar stores each caller's cookies and sends them with that caller's later requests.
	CookieJar bool
	// Logger reports a failed reload of the certificates.
	Logger *slog.Logger
	// Getenv reads credentials and proxy settings. The default is os.Getenv.
	Getenv func(string) string
	// StreamLimit is the number of bytes after which an event stream is truncated. The default is 1 MB.
	StreamLimit int
	// Budget is shared by the clients of one process. If nil, the client creates its own.
	Budget *membudget.Budget
	// UserAgent is sent unless Headers or an argument sets User-Agent.
	UserAgent string
	// InjectTraceHeaders adds trace headers. It may be nil.
	InjectTraceHeaders func(ctx context.Context, h http.Header)
}

// A Client owns one API's connections, tokens and trusted origins. It is safe for concurrent use.
type Client struct {
	cfg             Config
	credentials     *credential.Manager
	transports      transportPair
	signer          *awsSigner  // nil without AWSSigV4
	cookieJars      *cookieJars // nil without CookieJar
	fixedHeaders    []credential.Parameter
	specHeaders     []credential.Parameter
	forwardRules    []forwardRule
	redirectOrigins []string // the origins of AllowRedirects
	specOrigin      string   // "" for a local spec
	responseLimit   int      // maxResponseBytes, capped by the capacity of the budget

	userAgent, acceptEncoding []string // header values that all requests share
}

// New validates cfg and loads its certificates. It opens no connection.
func New(cfg Config) (*Client, error) {
	if cfg.Getenv == nil {
		cfg.Getenv = os.Getenv
	}
	if cfg.Budget == nil {
		cfg.Budget = NewResponseBudget()
	}
	limit := min(maxResponseBytes, cfg.Budget.GetCapacity())
	cfg.StreamLimit = min(cmp.Or(max(cfg.StreamLimit, 0), defaultStreamLimit), limit)
	c := &Client{cfg: cfg, responseLimit: limit, userAgent: []string{cmp.Or(cfg.UserAgent, "mcp-gateway")}, acceptEncoding: []string{"gzip"}}
	c.signer, c.cookieJars = newAWSSigner(cfg.AWSSigV4), newCookieJars(cfg.CookieJar)
	var err error
	if c.fixedHeaders, err = parseFixedHeaders(cfg); err != nil {
		return nil, err
	}
	if c.specHeaders, err = parseHeaderValues("--spec-header", cfg.SpecHeaders); err != nil {
		return nil, err
	}
	if c.forwardRules, err = parseForwardRules(cfg.ForwardHeaders); err != nil {
		return nil, err
	}
	for _, origin := range cfg.AllowRedirects {
		u := weburl.ParseHTTP(origin)
		if u == nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.User != nil {
			return nil, errors.New("--allow-redirect must be an origin, such as https://files.example.com, with no user, path or query")
		}
		c.redirectOrigins = append(c.redirectOrigins, weburl.FormatOrigin(u))
	}
	if c.transports, err = newTransports(cfg); err != nil {
		return nil, err
	}
	if spec := weburl.ParseHTTP(cfg.Spec); spec != nil {
		c.specOrigin = weburl.FormatOrigin(spec)
	}
	c.credentials = credential.NewManager(c.buildCredentialOptions())
	return c, nil
}

func (c *Client) buildCredentialOptions() credential.Options {
	opts := credential.Options{
		API: c.cfg.Name, Getenv: c.cfg.Getenv, Client: c.newTokenClient(), HasClientCertificate: c.cfg.ClientCert != "",
		SuppliedHeaders: c.ListSuppliedHeaders(), Secrets: credential.FindLocationSecrets(c.cfg.URLSecrets, weburl.ParseHTTP(c.cfg.Spec), c.cfg.BaseURL),
	}
	for _, u := range []*url.URL{weburl.ParseHTTP(c.cfg.Spec), c.cfg.BaseURL} {
		if u != nil {
			opts.TrustedOrigins = []string{weburl.FormatOrigin(u)} // the base URL replaces the spec's URL
		}
	}
	for name, value := range c.cfg.FixedArguments {
		opts.Secrets = opts.Secrets.MergeWith(credential.FindArgumentSecrets(name, value))
	}
	for _, h := range c.specHeaders {
		opts.Secrets = opts.Secrets.MergeWith(credential.FindHeaderSecrets(h.Name, h.Value))
	}
	for _, h := range c.fixedHeaders {
		opts.Secrets = opts.Secrets.MergeWith(credential.FindHeaderSecrets(h.Name, h.Value))
		if h.Name == "Cookie" {
			opts.FixedCookies = h.Value
		}
	}
	return opts
}

// ListSuppliedHeaders returns the names of the fixed, forwarded and signature headers, which need no tool argument.
func (c *Client) ListSuppliedHeaders() []string {
	var names []string
	for _, h := range c.fixedHeaders {
		names = append(names, h.Name)
	}
	for _, rule := range c.forwardRules {
		names = append(names, rule.to)
	}
	if c.signer != nil {
		names = append(names, signatureHeaders...)
	}
	return names
}

// GetSecrets returns the API's current secrets.
func (c *Client) GetSecrets() credential.Secrets { return c.credentials.GetSecrets() }

// RedactSecrets masks the API's secrets in text.
func (c *Client) RedactSecrets(text string) string {
	return c.GetSecrets().MaskText(text)
}

// Close cancels token requests, waits for a login refresh, and closes idle connections. In-flight calls can finish.
func (c *Client) Close() {
	c.credentials.Close()
	c.transports.closeIdle()
}
