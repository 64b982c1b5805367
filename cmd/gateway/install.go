package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/install"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// targetFlags are the flags that install and uninstall share.
type targetFlags struct {
	scope  string
	asJSON bool
}

func (f *targetFlags) newScopeFlag() config.Flag {
	return config.Flag{
		Name: "scope", Placeholder: "SCOPE", Usage: "client config to edit: user, or project for the working directory",
		Target: &f.scope, Default: string(install.User), Choices: []string{string(install.User), string(install.Project)},
	}
}

func (f *targetFlags) resolveTarget(client string) (install.Target, error) {
	host, err := install.DetectHost()
	if err != nil {
		return install.Target{}, err
	}
	target, err := install.NewTarget(client, install.Scope(f.scope), host)
	if err != nil {
		return target, terminal.NewExitError(terminal.ExitUsage, err)
	}
	return target, nil
}

func (f *targetFlags) printReport(w io.Writer, report install.Report) error {
	if f.asJSON {
		return terminal.PrintJSON(w, report)
	}
	fmt.Fprintf(w, map[install.Outcome]string{
		install.Added:     "Added %s to %s\n",
		install.Updated:   "Updated %s in %s\n",
		install.Unchanged: "%s is up to date in %s\n",
		install.Removed:   "Removed %s from %s\n",
		install.Printed:   "The entry %s belongs in %s\n",
	}[report.Outcome], terminal.NewColorizer(w).FormatBold(report.Name), report.File)
	for _, detail := range [][2]string{
		{"Backup", report.Backup},
		{"Secrets saved in the file", strings.Join(report.StoredSecrets, ", ")},
		{"Copy of the binary that go run built", report.Binary},
	} {
		if detail[1] != "" {
			fmt.Fprintf(w, "%s: %s\n", detail[0], detail[1])
		}
	}
	if len(report.Steps) > 0 {
		fmt.Fprintf(w, "\nNext steps:\n  - %s\n", strings.Join(report.Steps, "\n  - "))
	}
	return nil
}

// launchFlags are the flags of install and bundle, which configure a gateway that a client starts later.
type launchFlags struct {
	config.Settings
	name string
}

func (f *launchFlags) newNameFlag() config.Flag {
	return config.Flag{Name: "name", Placeholder: "NAME", Usage: "server name in the client (default: derived from the spec's title)", Target: &f.name}
}

// loadGateway validates the flags by loading the specs, before anything is written.
func (f *launchFlags) loadGateway(command *cobra.Command) (*gateway.Gateway, error) {
	if f.name != "" {
		if err := install.ValidateServerName(f.name); err != nil {
			return nil, terminal.NewExitError(terminal.ExitUsage, err)
		}
	}
	return openGateway(command, &f.Settings)
}

type installFlags struct {
	launchFlags
	targetFlags
	print bool
}

func newInstallCommand() *cobra.Command {
	var f installFlags
	command := &cobra.Command{
		Use:   "install CLIENT --spec FILE|URL",
		Short: "Add the gateway to an MCP client's config",
		Long: `Loads the spec, then adds an entry that serves it to the config of one of these clients:
` + strings.Join(install.ListClientNames(), ", ") + `.

The entry stores the current flags and credentials, with absolute paths. The rest of the file
is not modified. Secrets are never written to a project's file or to a command line.`,
		Example: `  gateway install claude-desktop --spec api.yaml
  GATEWAY_TOKEN=... gateway install cursor --spec api.yaml --read-only
  gateway install claude-code --scope project --spec http://127.0.0.1:8000
  gateway install codex --spec api.yaml --print`,
		Args:      requireArguments(1, "expected one CLIENT argument: "+strings.Join(install.ListClientNames(), ", ")),
		ValidArgs: install.ListClientNames(),
		RunE:      func(command *cobra.Command, args []string) error { return f.runCommand(command, args[0]) },
	}
	return f.BindFlags(command, config.StdioScopes,
		config.Flag{Name: "print", Usage: "print the entry without secrets instead of writing it", Target: &f.print},
		f.newScopeFlag(),
		f.newNameFlag(),
		newJSONFlag(&f.asJSON),
	)
}

func (f *installFlags) runCommand(command *cobra.Command, client string) error {
	target, err := f.resolveTarget(client)
	if err != nil {
		return err
	}
	g, err := f.loadGateway(command)
	if err != nil {
		return err
	}
	defer g.Close()
	server, err := install.BuildServer(f.name, &f.Settings, g.Loaded())
	if err != nil {
		return err
	}
	// The printed entry of Claude Desktop is the common format, which other clients use too.
	if name := target.GetClientName(); f.Options.Client == "" && (!f.print || name != "claude-desktop") {
		server.Args = append(server.Args, "--client", name)
	}
	if f.print {
		text, report, err := target.FormatEntry(server)
		if err != nil {
			return err
		}
		fmt.Fprintf(command.OutOrStdout(), "%s", text)
		return f.printReport(command.ErrOrStderr(), report)
	}
	report, err := target.InstallServer(server)
	if err != nil {
		return err
	}
	return f.printReport(command.OutOrStdout(), report)
}
