package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
)

var update = flag.Bool("update", false, "rewrite the flag reference in the docs")

func TestFlagReference(t *testing.T) {
	const marker = "-update -->\n"
	page := filepath.Join("..", "..", "docs", "configuration.md")
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	introduction, reference, _ := strings.Cut(string(text), marker)
	expected := formatFlagReference(newRootCommand())
	if *update {
		if err := os.WriteFile(page, []byte(introduction+marker+expected), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := gocmp.Diff(expected, reference); diff != "" {
		t.Errorf("%s is out of date; run this test with -update\n%s", page, diff)
	}
}

// formatFlagReference returns one table for each topic, and one for the flags of single commands.
func formatFlagReference(root *cobra.Command) string {
	var titles []string
	flagsByTitle, commandsByFlag := map[string][]config.FlagHelp{}, map[config.FlagHelp][]string{}
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		command.InheritedFlags() // merges --config into Flags
		for _, section := range config.GroupFlags(command.Flags()) {
			title := cmp.Or(section.Title, "Command-specific flags")
			if !slices.Contains(titles, title) {
				titles = append(titles, title)
			}
			for _, help := range section.Flags {
				if commandsByFlag[help] == nil {
					flagsByTitle[title] = append(flagsByTitle[title], help)
				}
				commandsByFlag[help] = append(commandsByFlag[help], command.Name())
			}
		}
	}
	var reference strings.Builder
	usualCommands := formatCommands(root, commandsByFlag[flagsByTitle["Tool selection"][0]])
	fmt.Fprintf(&reference, "\nIn the Commands column, `gateway` means serving, and an empty cell means %s.\n"+
		"A flag marked per API is also a key of an entry in `apis`.\n", usualCommands)
	for _, title := range titles {
		fmt.Fprintf(&reference, "\n### %s\n\n| Flag | Description | Default | Per API | Commands |\n|---|---|---|---|---|\n", title)
		for _, help := range flagsByTitle[title] {
			commands := formatCommands(root, commandsByFlag[help])
			if commands == usualCommands {
				commands = ""
			}
			reference.WriteString(formatFlagRow(help, commands))
		}
	}
	return reference.String()
}

// formatCommands lists names or, if that is shorter, the other commands.
func formatCommands(root *cobra.Command, names []string) string {
	var otherNames []string
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		if !slices.Contains(names, command.Name()) {
			otherNames = append(otherNames, command.Name())
		}
	}
	switch {
	case otherNames == nil:
		return "all"
	case len(otherNames) < len(names):
		return "all except `" + strings.Join(otherNames, "`, `") + "`"
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

func formatFlagRow(help config.FlagHelp, commands string) string {
	var defaultValue, perAPI string
	if help.Default != "" {
		defaultValue = "`" + help.Default + "`"
	}
	if help.PerAPI {
		perAPI = "yes"
	}
	usage := strings.NewReplacer("|", `\|`, "$", `\$`, "*", `\*`).Replace(help.Usage)
	return fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", strings.ReplaceAll(help.Synopsis, "|", `\|`), usage, defaultValue, perAPI, commands)
}
