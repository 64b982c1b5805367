package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/net/http/httpguts"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/audit"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/proxy"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// ProxyOptions configures a [Proxy]. A nil pointer and the zero value mean no logs, metrics or traces.
type ProxyOptions struct {
	// Version is the proxy's version, sent as clientInfo to a server that HTTP callers share.
	Version string
	// Client is as in [Options]. Only the relaxed schemas of a client that validates arguments apply.
	Client string
	// AuditLog is as in [Options]. A tool counts as a write unless the server marks it as read-only.
	AuditLog       string
	Logger         *slog.Logger
	MeterProvider  metric.MeterProvider
	TracerProvider trace.TracerProvider
}

// Validate returns the error that [WrapCommand] and [WrapURL] would give for the options themselves. It creates the file
// at AuditLog.
func (o *ProxyOptions) Validate() error {
	_, err := o.buildOptions(nil)
	return err
}

// buildOptions opens the audit log, in which the credentials in header are masked.
func (o *ProxyOptions) buildOptions(header http.Header) (opts proxy.Options, err error) {
	o = cmp.Or(o, &ProxyOptions{})
	if err := checkClientName(o.Client); err != nil {
		return opts, err
	}
	logger := cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	opts = proxy.Options{Logger: logger, Recorder: telemetry.New(logger, o.MeterProvider, o.TracerProvider), Version: cmp.Or(o.Version, "unknown"), Client: o.Client}
	if o.AuditLog != "" {
		var secrets credential.Secrets
		for name, values := range header {
			for _, value := range values {
				secrets = secrets.MergeWith(credential.FindHeaderSecrets(name, value))
			}
		}
		opts.AuditLog, err = audit.Open(o.AuditLog, func() credential.Secrets { return secrets }, logger)
	}
	return opts, err
}

// A Proxy adds argument coercion to an MCP server written in any language. It reads the schemas from the server's tool list
// and repairs the arguments of tool calls. Arguments that it cannot repair are forwarded unchanged.
//
// A Proxy serves either one client, through [Proxy.ServeStdio], or many, as an [Endpoint]. Its first use selects the mode. It
// must be closed.
type Proxy struct {
	proxy *proxy.Proxy
}

// WrapCommand starts cmd as an MCP server on stdio, and returns a Proxy of it. The caller leaves cmd's Stdin, Stdout
// and SysProcAttr unset, and does not wait for it. The process and those it starts do not outlive this program.
func WrapCommand(cmd *exec.Cmd, opts *ProxyOptions) (*Proxy, error) {
	resolved, err := opts.buildOptions(nil)
	if err != nil {
		return nil, err
	}
	p, err := proxy.StartCommand(cmd, resolved)
	if err != nil {
		return nil, err
	}
	return &Proxy{p}, nil
}

// WrapURL returns a Proxy of the streamable HTTP server at endpoint. Every request to it includes header, which may be nil.
// Nothing is sent before the first use.
func WrapURL(endpoint string, header http.Header, opts *ProxyOptions) (*Proxy, error) {
	// Errors omit the URL and header values, since both may contain a secret.
	parsed := weburl.ParseHTTP(endpoint)
	if parsed == nil {
		return nil, errors.New("the server's URL must have the form http(s)://HOST/PATH")
	}
	canonical := make(http.Header)
	for name, values := range header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("the header %q has a character that HTTP does not allow", name)
			}
			canonical.Add(name, value)
		}
	}
	resolved, err := opts.buildOptions(canonical)
	if err != nil {
		return nil, err
	}
	return &Proxy{proxy.DialURL(parsed, canonical, resolved)}, nil
}

// ServeStdio forwards lines between one client and the server, unchanged except for the arguments of tool calls and
// relaxed schemas. At EOF on in, the server may complete pending requests and is then stopped;
// when ctx is cancelled, it is stopped immediately.
//
// ServeStdio returns after the server has stopped, with an [*exec.ExitError] for a process that failed. A read from in may
// still be in progress then.
func (p *Proxy) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return p.proxy.ServeStdio(ctx, in, out)
}

// ServeHTTP shares the server among callers of every protocol version over stateless streamable HTTP. No caller receives
// another's results or progress, and their credentials are not forwarded. It checks neither credentials nor origins: see
// [NewService].
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.proxy.ServeHTTP(w, r) }

// SSEHandler serves the HTTP+SSE transport of protocol version 2024-11-05 at /sse and /message.
func (p *Proxy) SSEHandler() http.Handler { return http.HandlerFunc(p.proxy.ServeLegacySSE) }

// Ready returns nil if the server has completed a handshake and is running.
func (p *Proxy) Ready() error { return p.proxy.CheckReady() }

// Drain closes the HTTP notification streams. Calls continue.
func (p *Proxy) Drain() { p.proxy.CloseStreams() }

// Signal forwards s to a server that is a child process.
func (p *Proxy) Signal(s os.Signal) { p.proxy.SendSignal(s) }

// Done returns a channel that is closed when the server of a Proxy in use has stopped. [Proxy.Close] then returns its exit
// error.
func (p *Proxy) Done() <-chan struct{} { return p.proxy.Done() }

// Close closes the server's stdin or session. A process that is still running 5 seconds later is terminated, and after 5 more
// it is killed. Close returns an [*exec.ExitError] for a process that failed, and may be called again.
func (p *Proxy) Close() error { return p.proxy.Close() }
