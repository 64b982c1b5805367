package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

const rootHelpFooter = `
Environment variables:
  Every flag has an environment variable (--base-url is GATEWAY_BASE_URL) and a key in the
  --config file. A flag overrides its variable, which overrides the file.

Exit codes:
  0  success
  1  the operation failed, for example with a backend error
  2  invalid flags, config or tool arguments; nothing was sent
  3  a spec cannot be loaded or served

Run 'gateway COMMAND --help' for the flags of a command, and 'gateway --version' for the version.
`

const commandHelpFooter = "\nRun 'gateway --help' for environment variables and exit codes.\n"

// printUsage prints the part of --help that follows the description, with the flags grouped by topic.
func printUsage(command *cobra.Command) error {
	var help strings.Builder
	fmt.Fprintf(&help, "Usage:\n  %s\n", command.UseLine())
	if command.HasExample() {
		fmt.Fprintf(&help, "\nExamples:\n%s\n", command.Example)
	}
	command.InheritedFlags() // merges --config into Flags
	sections := config.GroupFlags(command.Flags())
	// A new user needs the first sections, the spec and its credentials, before the list of commands.
	leadingCount := min(2, len(sections))
	writeFlagSections(&help, sections[:leadingCount])
	if command.HasAvailableSubCommands() {
		help.WriteString("\nCommands:\n")
	}
	for _, subcommand := range command.Commands() {
		if subcommand.IsAvailableCommand() {
			fmt.Fprintf(&help, "  %-12s%s\n", subcommand.Name(), subcommand.Short)
		}
	}
	writeFlagSections(&help, sections[leadingCount:])
	if command.HasParent() {
		help.WriteString(commandHelpFooter)
	} else {
		help.WriteString(rootHelpFooter)
	}
	_, err := io.WriteString(command.OutOrStderr(), help.String())
	return err
}

func writeFlagSections(help *strings.Builder, sections []config.HelpSection) {
	const synopsisWidth, lineWidth = 30, 100
	for _, section := range sections {
		fmt.Fprintf(help, "\n%s:\n", cmp.Or(section.Title, "Flags"))
		if section.Description != "" {
			fmt.Fprintf(help, "  %s\n", strings.ReplaceAll(section.Description, "\n", "\n  "))
		}
		for _, flag := range section.Flags {
			if flag.Default != "" {
				flag.Usage += " (default " + flag.Default + ")"
			}
			line := fmt.Sprintf("  %-*s", synopsisWidth, flag.Synopsis)
			for word := range strings.FieldsSeq(flag.Usage) {
				if len(line)+len(word) >= lineWidth {
					help.WriteString(line + "\n")
					line = strings.Repeat(" ", len("  ")+synopsisWidth)
				}
				line += " " + word
			}
			help.WriteString(line + "\n")
		}
	}
}
