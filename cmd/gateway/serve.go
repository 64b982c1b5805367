package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func newServeCommand() *cobra.Command {
	var settings config.Settings
	return settings.BindFlags(&cobra.Command{
		Use:   "gateway --spec FILE|URL",
		Short: "Serve an OpenAPI spec as MCP tools",
		Long: `Serves an OpenAPI spec as MCP tools, over stdio or, with --listen, over HTTP.
Tool arguments are repaired against their schema before each request is sent.`,
		Example: `  gateway --spec api.yaml                            serve over stdio
  gateway --spec http://127.0.0.1:8000               discover a running service's spec
  gateway tools --spec api.yaml                      list the tools
  gateway install claude-desktop --spec api.yaml     add the server to an MCP client`,
		RunE: func(command *cobra.Command, _ []string) error { return runServe(command, &settings) },
	}, config.StdioScopes|config.ScopeHTTP)
}

func runServe(command *cobra.Command, settings *config.Settings) error {
	apis, opts, err := buildOptions(settings)
	if err != nil {
		return err
	}
	tuneGC()
	ctx, stop := cancelOnSignal(command.Context())
	defer stop()
	observability, err := startTelemetry(ctx, settings)
	if err != nil {
		return err
	}
	defer observability.flushTraces()
	opts.Logger, opts.MeterProvider, opts.TracerProvider = observability.logger, observability.meterProvider, observability.tracerProvider
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	opts.OnMismatch = func(err error) { fail(terminal.NewExitError(terminal.ExitSpec, err)) }
	opts.Getenv = newSecretReader(fail)
	if settings.ListenAddress == "" {
		opts.OnFirstCall = tuneForStdio // specs load faster on several processors
	}
	g, err := gateway.New(ctx, apis, opts)
	if err != nil {
		return selectLoadError(ctx, err)
	}
	defer g.Close()
	if err := selectLoadError(ctx, nil); err != nil {
		return err
	}

	if settings.ListenAddress != "" {
		err = serveHTTP(ctx, settings, g, observability)
	} else {
		err = serveStdio(ctx, command, g)
	}
	return cmp.Or(selectLoadError(ctx, nil), err)
}

func serveStdio(ctx context.Context, command *cobra.Command, g *gateway.Gateway) error {
	if terminal.IsTerminal(os.Stdin) {
		fmt.Fprintln(command.ErrOrStderr(), "Waiting for an MCP client on stdin. To try the tools yourself, use 'gateway tools' and 'gateway call'.")
	}
	in, restore := openClientInput()
	defer restore()
	return g.ServeStdio(ctx, in, os.Stdout)
}
