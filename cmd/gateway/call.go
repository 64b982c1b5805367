package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

type callFlags struct {
	config.Settings
	dryRun, asJSON bool
}

func newCallCommand() *cobra.Command {
	var f callFlags
	command := &cobra.Command{
		Use:   "call --spec FILE|URL TOOL [JSON | key=value... | -]",
		Short: "Call a tool from the command line",
		Long: `Calls one tool. Arguments are one JSON object, key=value pairs, or - for JSON on stdin.
A value is a string that is coerced to its schema's type; key:=JSON passes JSON, and a repeated key
makes an array. The response body goes to stdout; notes and errors go to stderr.`,
		Example: `  gateway call --spec api.yaml search q=lamp top_k=5
  gateway call --spec api.yaml create_order '{"lines":[{"sku":"A1","qty":2}]}' --dry-run`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("missing TOOL argument; 'gateway tools' lists the tools")
			}
			return nil
		},
		ValidArgsFunction: f.completeArguments,
		RunE:              f.runCommand,
	}
	return f.BindFlags(command, config.ToolScopes,
		config.Flag{Name: "dry-run", Usage: "print the request with secrets redacted instead of sending it", Target: &f.dryRun},
		newJSONFlag(&f.asJSON),
	)
}

func (f *callFlags) runCommand(command *cobra.Command, args []string) error {
	arguments, err := parseArguments(args[1:], command.InOrStdin())
	if err != nil {
		return terminal.NewExitError(terminal.ExitUsage, err)
	}
	return f.callTool(command, args[0], arguments)
}

// callTool prints the result of one call and returns the error for its exit code.
func (f *callFlags) callTool(command *cobra.Command, name string, arguments []byte) error {
	f.Options.WholeBinary = !f.asJSON
	f.Options.WholeText = !f.asJSON && !terminal.IsTerminal(command.OutOrStdout())
	g, err := openGateway(command, &f.Settings)
	if err != nil {
		return err
	}
	defer g.Close()
	call := g.Call
	if f.dryRun {
		call = g.DryRun
	}
	ctx, stop := cancelOnSignal(command.Context()) // lets Close save a login that is being refreshed
	result, err := call(ctx, name, arguments)
	stop()
	if err != nil {
		return terminal.NewExitError(terminal.ExitUsage, err)
	}
	if f.asJSON {
		err = terminal.PrintJSON(command.OutOrStdout(), result)
	} else {
		err = printResult(command.OutOrStdout(), command.ErrOrStderr(), result)
	}
	switch {
	case result.Refused:
		return terminal.NewExitError(terminal.ExitUsage, err)
	case result.IsError:
		return terminal.NewExitError(terminal.ExitFailed, err)
	}
	return err
}

// printResult writes only the body of a successful response to stdout, so that it can be piped.
func printResult(stdout, stderr io.Writer, result gateway.Result) (err error) {
	for i, block := range result.Blocks {
		w := stdout
		if i > 0 || result.IsError {
			w = stderr
		}
		switch {
		case block.Kind == gateway.TextBlock:
			_, err = fmt.Fprintln(w, strings.TrimSuffix(string(block.Data), "\n"))
		case terminal.IsTerminal(w):
			_, err = fmt.Fprintf(w, "%d bytes of %s; redirect the output to save them\n", len(block.Data), terminal.StripControlCharacters(block.MIMEType))
		default:
			_, err = w.Write(block.Data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
