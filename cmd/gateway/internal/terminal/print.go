package terminal

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// PrintTable aligns rows under a heading on a terminal. Otherwise it prints only the rows, tab-separated.
func PrintTable(w io.Writer, heading []string, rows [][]string) {
	if !IsTerminal(w) {
		printRows(w, rows)
		return
	}
	var text strings.Builder
	aligner := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	printRows(aligner, append([][]string{heading}, rows...))
	aligner.Flush()
	headingLine, rest, _ := strings.Cut(text.String(), "\n")
	fmt.Fprintf(w, "%s\n%s", NewColorizer(w).FormatBold(headingLine), rest)
}

func printRows(w io.Writer, rows [][]string) {
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
}

// PrintJSON prints value as indented JSON with sorted map keys.
func PrintJSON(w io.Writer, value any) error {
	encoded, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", encoded)
	}
	return err
}
