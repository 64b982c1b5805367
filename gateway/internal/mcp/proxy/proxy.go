package proxy

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/audit"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/client"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/server"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/telemetry"
)

// readinessTimeout is how long a readiness check waits for a handshake in progress.
const readinessTimeout = 500 * time.Millisecond

var errInUse = errors.New("a proxy serves either one stdio client or HTTP, and this one is already in use")

// Options configures a Proxy. Every field but AuditLog and Client is required.
type Options struct {
	Logger   *slog.Logger
	Recorder *telemetry.Recorder
	AuditLog *audit.Log
	// Version is the clientInfo version of a shared connection.
	Version string
	// Client is the name of the profile that applies to every client, or "".
	Client string
}

// Proxy forwards to one upstream server. Its first use selects the mode: stdioRelay or multiplexer.
type Proxy struct {
	opts       Options
	upstream   *client.Client
	tools      *toolCache
	sendSignal func(os.Signal)

	selectMode  sync.Once
	multiplexer *multiplexer // nil in stdio mode
}

// StartCommand starts cmd and returns a Proxy connected to its stdin and stdout.
func StartCommand(cmd *exec.Cmd, opts Options) (*Proxy, error) {
	c, err := client.StartProcess(cmd)
	if err != nil {
		return nil, err
	}
	return newProxy(c, c.SendSignal, opts), nil
}

// DialURL returns a Proxy of a streamable HTTP endpoint. Nothing is sent before the first use.
func DialURL(endpoint *url.URL, header http.Header, opts Options) *Proxy {
	return newProxy(client.NewHTTPTransport(endpoint, header, opts.Logger), func(os.Signal) {}, opts)
}

func newProxy(transport client.Transport, signal func(os.Signal), opts Options) *Proxy {
	upstream := client.New(transport)
	return &Proxy{opts: opts, upstream: upstream, tools: newToolCache(upstream, opts.Logger), sendSignal: signal}
}

// ServeStdio relays between one client and the server, and returns once the server has stopped.
func (p *Proxy) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var r *stdioRelay
	p.selectMode.Do(func() {
		r = &stdioRelay{
			upstream: p.upstream, tools: p.tools, recorder: callRecorder{p.opts.Recorder, p.opts.AuditLog}, forcedProfile: p.opts.Client,
			output: jsonrpc.NewWriter(out), queue: newSendQueue(), pending: newPendingRequests(), abort: fail,
		}
		p.upstream.SetReceiver(r.handleServerMessage)
	})
	if r == nil {
		return errInUse
	}
	return r.runRelay(ctx, in)
}

// getMultiplexer selects HTTP mode on first use. It returns nil if the proxy is in stdio mode or was closed unused.
func (p *Proxy) getMultiplexer() *multiplexer {
	p.selectMode.Do(func() {
		p.multiplexer = newMultiplexer(p.upstream, p.tools, p.opts)
	})
	return p.multiplexer
}

// ServeHTTP serves stateless streamable HTTP.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.serveShared(w, r, (*server.HTTPFrontend).ServeHTTP)
}

// ServeLegacySSE serves the HTTP+SSE transport: its stream for GET, and its messages, at /message, for POST.
func (p *Proxy) ServeLegacySSE(w http.ResponseWriter, r *http.Request) {
	p.serveShared(w, r, (*server.HTTPFrontend).ServeSSE)
}

func (p *Proxy) serveShared(w http.ResponseWriter, r *http.Request, serve func(*server.HTTPFrontend, http.ResponseWriter, *http.Request)) {
	if mux := p.getMultiplexer(); mux != nil {
		serve(mux.frontend, w, r)
	} else {
		http.Error(w, errInUse.Error(), http.StatusServiceUnavailable)
	}
}

// CheckReady starts the handshake if necessary, and returns nil if it has succeeded and the server is running.
func (p *Proxy) CheckReady() error {
	mux := p.getMultiplexer()
	switch {
	case channel.IsClosed(p.upstream.Done()):
		return client.ErrServerStopped
	case mux == nil:
		return errInUse
	}
	ctx, cancel := context.WithTimeout(context.Background(), readinessTimeout)
	defer cancel()
	_, err := mux.handshaker.GetServerInfo(ctx)
	return err
}

// CloseStreams closes current and future notification streams.
func (p *Proxy) CloseStreams() {
	if mux := p.getMultiplexer(); mux != nil {
		mux.frontend.CloseStreams()
	}
}

// SendSignal forwards s to a server that is a child process.
func (p *Proxy) SendSignal(s os.Signal) { p.sendSignal(s) }

// Done is closed when the server has stopped. It stays open until the proxy is used or closed.
func (p *Proxy) Done() <-chan struct{} { return p.upstream.Done() }

// Close stops the server and returns its exit error.
func (p *Proxy) Close() error {
	p.selectMode.Do(func() { p.upstream.SetReceiver(func(client.Inbound) {}) })
	p.upstream.StopServer(client.StopTimeout)
	return p.upstream.Err()
}
