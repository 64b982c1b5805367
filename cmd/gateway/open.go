package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// buildOptions returns the arguments of gateway.New.
func buildOptions(settings *config.Settings) ([]gateway.API, *gateway.Options, error) {
	apis, opts, err := settings.BuildOptions()
	if err != nil {
		return nil, nil, terminal.NewExitError(terminal.ExitUsage, err)
	}
	opts.JQ, opts.Version = gateway.ChildJQ(), getVersion()
	opts.Scripts = cmp.Or(opts.Scripts, gateway.ScriptsAuto)
	return apis, opts, nil
}

// newSecretReader returns the Getenv of gateway.Options. The spec decides which variables are credentials, so an unreadable
// secret file is found only while a spec loads, possibly in the background. It is reported to fail.
func newSecretReader(fail context.CancelCauseFunc) func(name string) string {
	return func(name string) string {
		value, err := config.ReadSecret(name)
		if err != nil {
			fail(terminal.NewExitError(terminal.ExitUsage, err))
		}
		return value
	}
}

// selectLoadError returns the ExitError that cancelled ctx, or else err, which may be nil, as an error of the spec.
func selectLoadError(ctx context.Context, err error) error {
	if cause, ok := errors.AsType[*terminal.ExitError](context.Cause(ctx)); ok {
		return cause
	}
	if err != nil {
		return terminal.NewExitError(terminal.ExitSpec, err)
	}
	return nil
}

// openGateway returns a gateway with all specs loaded, for a command that does not serve.
func openGateway(command *cobra.Command, settings *config.Settings) (*gateway.Gateway, error) {
	apis, opts, err := buildOptions(settings)
	if err != nil {
		return nil, err
	}
	progress := terminal.NewDownloadProgress(command.ErrOrStderr())
	defer progress.ClearLine()
	opts.Progress, opts.Watch = progress.ShowProgress, false // install and bundle only pass --reload on
	opts.OnConfirm = func(ctx context.Context, _, message string) (bool, error) {
		return terminal.AskConfirmation(ctx, command.InOrStdin(), command.ErrOrStderr(), message)
	}
	ctx, fail := context.WithCancelCause(command.Context())
	defer fail(nil)
	opts.Getenv = newSecretReader(fail)
	g, err := gateway.New(ctx, apis, opts)
	if err != nil {
		return nil, selectLoadError(ctx, err)
	}
	if err := selectLoadError(ctx, g.Wait(ctx)); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}
