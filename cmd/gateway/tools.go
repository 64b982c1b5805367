package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

type toolsFlags struct {
	config.Settings
	query  string
	limit  int
	asJSON bool
}

func newToolsCommand() *cobra.Command {
	var f toolsFlags
	command := &cobra.Command{
		Use:   "tools --spec FILE|URL",
		Short: "List or search the tools that a client receives",
		Example: `  gateway tools --spec api.yaml
  gateway tools --spec github.json --search 'merge a pull request'`,
		RunE: func(command *cobra.Command, _ []string) error { return f.runCommand(command) },
	}
	return f.BindFlags(command, config.ToolScopes,
		config.Flag{Name: "search", Placeholder: "QUERY", Usage: "print the results of search_operations for this query", Target: &f.query},
		config.Flag{Name: "limit", Placeholder: "COUNT", Usage: "maximum number of search results", Target: &f.limit, Default: 5},
		newJSONFlag(&f.asJSON),
	)
}

func (f *toolsFlags) runCommand(command *cobra.Command) error {
	if f.limit < 1 {
		return terminal.UsageErrorf("--limit is %d; it must be at least 1", f.limit)
	}
	f.Options.ListOnly = true
	g, err := openGateway(command, &f.Settings)
	if err != nil {
		return err
	}
	defer g.Close()
	ctx, stderr := command.Context(), command.ErrOrStderr()
	if f.query != "" {
		hits := g.Search(ctx, f.query, f.limit)
		if len(hits) == 0 {
			fmt.Fprintln(stderr, "No operation matches.")
		}
		_, err := f.printTools(command.OutOrStdout(), hits)
		return err
	}
	tools := g.Tools(ctx)
	tokenCount, err := f.printTools(command.OutOrStdout(), tools)
	if err != nil || f.asJSON {
		return err
	}
	summary := fmt.Sprintf("%s, about %d tokens.", formatCount(len(tools), "tool"), tokenCount)
	if len(tools) > 0 && tools[0].Method == "" {
		summary += fmt.Sprintf(" They give access to %s: list those with --search QUERY or --tools all.", formatCount(len(g.Operations()), "operation"))
	}
	fmt.Fprintln(stderr, terminal.NewColorizer(stderr).FormatDim(summary))
	return nil
}

// toolRow is a tool's tools/list definition, with its method, path and size.
type toolRow struct {
	Definition jsontext.Value `json:",embed"` //nolint:staticcheck // an option of the json library that the linter does not know
	Method     string         `json:"method,omitempty"`
	Path       string         `json:"path,omitempty"`
	Tokens     int            `json:"tokens"`
}

// printTools prints the tools and returns their approximate size in tokens.
func (f *toolsFlags) printTools(w io.Writer, tools []gateway.Tool) (tokenCount int, err error) {
	const bytesPerToken = 4
	rows, cells := make([]toolRow, len(tools)), make([][]string, len(tools))
	for i, tool := range tools {
		definition, err := tool.MarshalJSON()
		if err != nil {
			return 0, err
		}
		rows[i] = toolRow{definition, tool.Method, tool.Path, len(definition) / bytesPerToken}
		cells[i] = []string{tool.Name, terminal.StripControlCharacters(cmp.Or(tool.Method, "-")), terminal.StripControlCharacters(cmp.Or(tool.Path, "-")), strconv.Itoa(rows[i].Tokens), formatSummary(tool)}
		tokenCount += rows[i].Tokens
	}
	if f.asJSON {
		return tokenCount, terminal.PrintJSON(w, rows)
	}
	terminal.PrintTable(w, []string{"TOOL", "METHOD", "PATH", "TOKENS", "SUMMARY"}, cells)
	return tokenCount, nil
}

// formatSummary returns the first line of a tool's description, truncated.
func formatSummary(tool gateway.Tool) string {
	const maxLength = 60
	first, _, _ := strings.Cut(tool.Description, "\n")
	if runes := []rune(terminal.StripControlCharacters(first)); len(runes) > maxLength {
		return string(runes[:maxLength-1]) + "…"
	}
	return terminal.StripControlCharacters(first)
}

// formatCount returns count with noun, in the plural unless count is 1.
func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
