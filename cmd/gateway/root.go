package main

import (
	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

func newRootCommand() *cobra.Command {
	root := newServeCommand()
	root.Version = getVersion()
	root.SilenceUsage, root.SilenceErrors = true, true
	root.SuggestionsMinimumDistance = 2
	root.Args = rejectUnknownCommand
	root.SetFlagErrorFunc(explainFlagError)
	root.SetUsageFunc(printUsage)
	config.AddConfigFlag(root)
	root.AddCommand(
		newToolsCommand(),
		newCallCommand(),
		newRunCommand(),
		newCheckCommand(),
		newNormalizeCommand(),
		newWrapCommand(),
		newLogCommand(),
		newInstallCommand(),
		newUninstallCommand(),
		newBundleCommand(),
		newLoginCommand(),
		newLogoutCommand(),
	)
	for _, command := range append(root.Commands(), root) {
		command.Args = wrapArgumentValidator(command.Args)
	}
	return root
}

func newJSONFlag(target *bool) config.Flag {
	return config.Flag{Name: "json", Usage: "print JSON", Target: target}
}
