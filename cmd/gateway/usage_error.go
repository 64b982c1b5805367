package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/coerce"
)

// wrapArgumentValidator gives the errors of validate the usage exit code. A nil validate allows no positional
// arguments.
func wrapArgumentValidator(validate cobra.PositionalArgs) cobra.PositionalArgs {
	if validate == nil {
		validate = rejectArguments
	}
	return func(command *cobra.Command, args []string) error {
		if hasUnquotedHeader(command.Flags()) && len(args) > 0 { // the stray argument may be a secret
			return terminal.UsageErrorf("put quotes around the value of --header, as in --header 'Name: value'")
		}
		if err := validate(command, args); err != nil {
			return terminal.UsageErrorf("%w\nSee '%s --help'.", err, command.CommandPath())
		}
		return nil
	}
}

func hasUnquotedHeader(flags *pflag.FlagSet) bool {
	headers, _ := flags.GetStringArray("header")
	specHeaders, _ := flags.GetStringArray("spec-header")
	return slices.ContainsFunc(slices.Concat(headers, specHeaders), func(header string) bool { return strings.HasSuffix(header, ":") })
}

func requireArguments(count int, message string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != count {
			return errors.New(message)
		}
		return nil
	}
}

func rejectUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if suggestion := root.SuggestionsFor(args[0]); len(suggestion) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(suggestion, " or "))
	}
	return fmt.Errorf("unknown command %q; %s", args[0], cmp.Or(formatSpecHint(args[0]), "serving needs only --spec, and no command"))
}

func rejectArguments(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if advice := formatSpecHint(args[0]); advice != "" {
		return fmt.Errorf("unexpected argument %q; %s", args[0], advice)
	}
	return fmt.Errorf("unexpected argument %q", args[0])
}

// formatSpecHint returns "" unless an unexpected argument looks like a path or URL.
func formatSpecHint(argument string) string {
	if strings.ContainsAny(argument, "./") {
		return "if it is a spec, put --spec in front of it"
	}
	return ""
}

func explainFlagError(command *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if suggestions := coerce.SuggestNames(unknown.GetSpecifiedName(), config.ListFlagNames(command.Flags())); len(suggestions) > 0 {
			err = fmt.Errorf("%w; did you mean --%s?", err, suggestions[0])
		}
	}
	return terminal.UsageErrorf("%w\nSee '%s --help'.", err, command.CommandPath())
}
