package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
)

// completeArguments completes the tool name of a call, and then that tool's argument names.
func (f *callFlags) completeArguments(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	const loadTimeout = 3 * time.Second
	ctx, cancel := context.WithTimeout(command.Root().Context(), loadTimeout)
	defer cancel()
	command.SetContext(ctx)
	if f.Load(command) != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	f.PrepareCompletion()
	f.Options.ListOnly = true
	g, err := openGateway(command, &f.Settings)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer g.Close()

	var completions []cobra.Completion
	directive := cobra.ShellCompDirectiveNoFileComp
	for _, operation := range g.Operations() {
		if len(args) == 0 {
			completions = append(completions, cobra.CompletionWithDesc(operation.Name, terminal.StripControlCharacters(operation.Method+" "+operation.Path)))
		} else if operation.Name == args[0] {
			directive |= cobra.ShellCompDirectiveNoSpace
			for _, argument := range operation.Arguments() {
				completions = append(completions, argument.Name+"=")
			}
		}
	}
	return slices.DeleteFunc(completions, func(completion string) bool { return !strings.HasPrefix(completion, prefix) }), directive
}
