package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/atomicfile"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/bundle"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/install"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

type bundleFlags struct {
	launchFlags
	output, author string
	binaries       []string
}

func newBundleCommand() *cobra.Command {
	var f bundleFlags
	command := &cobra.Command{
		Use:   "bundle --spec FILE|URL -o FILE.mcpb",
		Short: "Package the gateway and a spec as an MCP bundle for Claude Desktop",
		Long: `Writes an MCP bundle that contains the gateway, the served part of the spec and these flags.
Claude Desktop prompts each user for their own credentials; yours are not included.`,
		Example: `  gateway bundle --spec api.yaml -o api.mcpb
  gateway bundle --spec api.yaml --read-only --binary mac/gateway --binary windows/gateway.exe`,
		RunE: func(command *cobra.Command, _ []string) error { return f.runCommand(command) },
	}
	return f.BindFlags(command, config.StdioScopes,
		config.Flag{Name: "output", Shorthand: "o", Placeholder: "FILE", Usage: "output file (default NAME.mcpb)", Target: &f.output, Path: config.FilePath},
		config.Flag{
			Name: "binary", Placeholder: "FILE", Usage: "gateway executable to bundle instead of this one; repeat for several operating systems",
			Target: &f.binaries, Path: config.FilePath,
		},
		config.Flag{Name: "author", Placeholder: "NAME", Usage: "author of the bundle (default: the spec's contact)", Target: &f.author},
		f.newNameFlag(),
	)
}

func (f *bundleFlags) runCommand(command *cobra.Command) error {
	if f.output != "" && !strings.EqualFold(filepath.Ext(f.output), ".mcpb") {
		return terminal.UsageErrorf("--output %q must end in .mcpb, or clients will not open it", f.output)
	}
	binaries, err := f.readBinaries()
	if err != nil {
		return terminal.NewExitError(terminal.ExitUsage, err)
	}
	g, err := f.loadGateway(command)
	if err != nil {
		return err
	}
	defer g.Close()
	b := f.describeBundle(g.Loaded(), g.Tools(command.Context()))
	b.Binaries = binaries
	if err := b.AddGatewayFiles(command.Context(), &f.Settings, g.Loaded()); err != nil {
		return err
	}
	content, err := b.EncodeZip()
	if err != nil {
		return err
	}
	path := cmp.Or(f.output, b.Name+".mcpb")
	if err := atomicfile.Write(path, content, 0o644); err != nil {
		return err
	}
	printBundleSummary(command.OutOrStdout(), b, path, len(content))
	return nil
}

func (f *bundleFlags) readBinaries() ([]bundle.Binary, error) {
	paths := f.binaries
	if len(paths) == 0 {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		paths = []string{self}
	}
	return bundle.ReadBinaries(paths)
}

// describeBundle returns a bundle with the metadata that a client displays before installation.
func (f *bundleFlags) describeBundle(apis []gateway.LoadedAPI, tools []gateway.Tool) *bundle.Bundle {
	title, first := install.FormatTitle(apis), apis[0]
	b := &bundle.Bundle{
		Name: cmp.Or(f.name, install.DeriveServerName(title)), Title: title, Version: first.Operations.Version,
		Description: "Tools for " + title + ".",
		Author:      cmp.Or(f.author, first.Document.Root().Get("info").Get("contact").Get("name").Text(), title),
	}
	if len(apis) == 1 {
		b.Description = cmp.Or(first.Document.Summary, b.Description)
	}
	for _, tool := range tools {
		b.Tools = append(b.Tools, bundle.Tool{Name: tool.Name, Description: formatSummary(tool)})
	}
	return b
}

func printBundleSummary(w io.Writer, b *bundle.Bundle, path string, size int) {
	var platforms []string
	for _, binary := range b.Binaries {
		platforms = append(platforms, binary.OS+"/"+binary.Arch)
	}
	fmt.Fprintf(w, "Wrote %s (%.1f MB) for %s.\n", path, float64(size)/1e6, strings.Join(platforms, ", "))
	if len(b.Settings) > 0 {
		fmt.Fprintln(w, "The client prompts for:")
	}
	for _, setting := range b.Settings {
		optional := map[bool]string{false: " (optional)"}[setting.Required]
		fmt.Fprintf(w, "  - %s%s: %s\n", setting.Variable, optional, setting.Description)
	}
}
