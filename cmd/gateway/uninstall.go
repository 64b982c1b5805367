package main

import (
	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/install"
)

func newUninstallCommand() *cobra.Command {
	var f targetFlags
	command := &cobra.Command{
		Use:     "uninstall CLIENT NAME",
		Short:   "Remove a server from an MCP client's config",
		Example: "  gateway uninstall claude-desktop petstore",
		Args:    requireArguments(2, "expected the arguments CLIENT and NAME"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			return f.completeUninstall(args), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error {
			target, err := f.resolveTarget(args[0])
			if err != nil {
				return err
			}
			report, err := target.UninstallServer(args[1])
			if err != nil {
				return err
			}
			return f.printReport(command.OutOrStdout(), report)
		},
	}
	return new(config.Settings).BindFlags(command, 0, f.newScopeFlag(), newJSONFlag(&f.asJSON))
}

func (f *targetFlags) completeUninstall(args []string) []string {
	if len(args) == 0 {
		return install.ListClientNames()
	}
	target, err := f.resolveTarget(args[0])
	if err != nil || len(args) > 1 {
		return nil
	}
	return target.ListServerNames()
}
