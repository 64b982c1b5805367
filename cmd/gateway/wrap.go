package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// The exit codes of a shell for a command that it cannot run.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

type wrapFlags struct {
	config.Settings
	url     string
	headers []string
}

func newWrapCommand() *cobra.Command {
	var f wrapFlags
	command := &cobra.Command{
		Use:   "wrap [flags] -- COMMAND... | --url URL",
		Short: "Repair tool arguments in front of any MCP server",
		Long: `Proxies any MCP server and repairs the arguments of tool calls against that server's schemas.
A client that validates arguments itself gets relaxed schemas. Other messages, and arguments that
cannot be repaired, are forwarded unchanged.

The stderr, exit code and signals of a COMMAND are passed through. With --listen, multiple clients
share the server over HTTP.`,
		Example: `  gateway wrap -- npx -y @modelcontextprotocol/server-everything
  gateway wrap --url https://mcp.example.com/mcp --header 'Authorization: Bearer ${TOKEN}'
  gateway wrap --listen 127.0.0.1:8080 -- python server.py`,
		DisableFlagsInUseLine: true,
		Args:                  cobra.ArbitraryArgs,
		RunE:                  f.runCommand,
	}
	// Flag parsing stops at the first word of COMMAND, even without "--".
	command.Flags().SetInterspersed(false)
	return f.BindFlags(command, config.ScopeHTTP|config.ScopeLogging,
		config.Flag{Name: "url", Placeholder: "URL", Usage: "streamable HTTP server to wrap instead of a COMMAND", Target: &f.url},
		config.Flag{
			Name: "header", Placeholder: "'NAME: VALUE'", Usage: "header for every request to --url; ${VAR} expands an environment variable",
			Target: &f.headers,
		},
		config.NewClientFlag(&f.Options.Client),
	)
}

func (f *wrapFlags) runCommand(command *cobra.Command, args []string) error {
	if err := f.validateUpstream(args); err != nil {
		return err
	}
	if err := f.ApplyGlobalFlags(); err != nil {
		return terminal.NewExitError(terminal.ExitUsage, err)
	}
	tuneGC()
	isHTTPService := f.ListenAddress != ""
	if !isHTTPService {
		tuneForStdio()
	}
	isStdioCommand := !isHTTPService && len(args) > 0
	if isStdioCommand && f.LogLevel == "" {
		f.LogLevel = "error" // stderr belongs to the wrapped server
	}
	observability, err := startTelemetry(command.Context(), &f.Settings)
	if err != nil {
		return err
	}
	// Signals are caught before the server starts, so that none is lost.
	signals := make(chan os.Signal, len(forwardedSignals))
	if isStdioCommand {
		signal.Notify(signals, slices.DeleteFunc(slices.Clone(forwardedSignals), signal.Ignored)...)
	}
	proxy, err := f.openProxy(args, observability)
	switch {
	case err != nil:
	case isStdioCommand:
		err = relayCommand(command.Context(), proxy, signals)
	case isHTTPService:
		err = f.serveProxyHTTP(command.Context(), proxy, observability)
	default:
		err = relayURL(command.Context(), proxy)
	}
	observability.flushTraces()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return terminal.NewExitError(propagateExit(exit), nil)
	}
	return err
}

// validateUpstream requires either a COMMAND or --url. A COMMAND overrides environment variables and config keys, which
// may be meant for that command.
func (f *wrapFlags) validateUpstream(args []string) error {
	if len(args) == 0 {
		if f.url == "" {
			return terminal.UsageErrorf("no server was given; use gateway wrap -- COMMAND..., or gateway wrap --url URL")
		}
		return nil
	}
	for _, name := range []string{"url", "header"} {
		if f.FindFlag(name).Source == config.SourceCommandLine {
			return terminal.UsageErrorf("--%s is for an HTTP server, and cannot be combined with a COMMAND", name)
		}
	}
	if gateway.IsURL(args[0]) {
		return terminal.UsageErrorf("to wrap an HTTP server, put --url in front of its URL")
	}
	return nil
}

func (f *wrapFlags) openProxy(args []string, observability *telemetry) (*gateway.Proxy, error) {
	opts := &gateway.ProxyOptions{Version: getVersion(), Logger: observability.logger, MeterProvider: observability.meterProvider, TracerProvider: observability.tracerProvider}
	opts.AuditLog, opts.Client = f.Options.AuditLog, f.Options.Client
	if err := opts.Validate(); err != nil {
		return nil, terminal.NewExitError(terminal.ExitUsage, err)
	}
	if len(args) > 0 {
		return f.startCommand(args, opts)
	}
	header, err := config.ParseHeaders("header", f.headers)
	if err != nil {
		return nil, terminal.NewExitError(terminal.ExitUsage, err)
	}
	endpoint, err := config.ExpandVariables(f.url)
	if err != nil {
		return nil, terminal.UsageErrorf("--url: %w", err)
	}
	proxy, err := gateway.WrapURL(endpoint, header, opts)
	if err != nil {
		return nil, terminal.UsageErrorf("--url: %w", err)
	}
	return proxy, nil
}

func (f *wrapFlags) startCommand(args []string, opts *gateway.ProxyOptions) (*gateway.Proxy, error) {
	server := exec.Command(args[0], args[1:]...)
	server.Stderr = os.Stderr
	if f.ListenAddress != "" {
		// The server must not see the clients' tokens, and a server that is itself a gateway must stay on stdio.
		server.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			name = strings.TrimSuffix(name, config.SecretFileSuffix)
			return strings.EqualFold(name, config.AccessTokensVariable) || strings.EqualFold(name, config.FormatVariableName("listen"))
		})
	}
	proxy, err := gateway.WrapCommand(server, opts)
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, os.ErrNotExist):
		return nil, terminal.NewExitError(exitNotFound, err)
	case err != nil:
		return nil, terminal.NewExitError(exitCannotRun, err)
	}
	return proxy, nil
}

// relayCommand relays stdio and forwards signals to the server.
func relayCommand(ctx context.Context, proxy *gateway.Proxy, signals <-chan os.Signal) error {
	go func() {
		for {
			select {
			case s := <-signals:
				proxy.Signal(s)
			case <-proxy.Done():
				return
			}
		}
	}()
	return proxy.ServeStdio(ctx, os.Stdin, os.Stdout)
}

func relayURL(ctx context.Context, proxy *gateway.Proxy) error {
	ctx, stop := cancelOnSignal(ctx)
	defer stop()
	if err := proxy.ServeStdio(ctx, os.Stdin, os.Stdout); ctx.Err() == nil {
		return err
	}
	return nil
}

// serveProxyHTTP serves HTTP until the server exits or a signal arrives. On a signal it drains the calls, then stops
// the server.
func (f *wrapFlags) serveProxyHTTP(ctx context.Context, proxy *gateway.Proxy, observability *telemetry) error {
	ctx, stop := cancelOnSignal(ctx)
	defer stop()
	go func() {
		// The first readiness check starts the handshake, so that the first client need not wait for it.
		if err := proxy.Ready(); err != nil {
			observability.logger.Info("not ready yet", "cause", err)
		}
		<-proxy.Done()
		stop()
	}()
	err := serveHTTP(ctx, &f.Settings, proxy, observability)
	select {
	case <-proxy.Done():
		observability.logger.Warn("the wrapped server has exited")
		return cmp.Or(err, proxy.Close())
	default:
		_ = proxy.Close() // the exit was requested, so its code is not an error
		return err
	}
}
