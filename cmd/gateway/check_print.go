package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// maxDiagnosticsPerKind keeps the report of a large spec readable.
const maxDiagnosticsPerKind = 50

func (r checkReport) printReport(w io.Writer, showAll bool) {
	for _, api := range r.APIs {
		api.printReport(w, showAll)
		fmt.Fprintln(w)
	}
	if r.OK {
		fmt.Fprintln(w, terminal.NewColorizer(w).FormatBold("Passed."))
	} else {
		fmt.Fprintln(w, terminal.NewColorizer(w).FormatRed("Failed."))
	}
}

func (r apiReport) printReport(w io.Writer, showAll bool) {
	color := terminal.NewColorizer(w)
	fmt.Fprintf(w, "%s (%s)\nOpenAPI %s, operations: %d\n", color.FormatBold(terminal.StripControlCharacters(r.Title)), terminal.StripControlCharacters(r.Spec), terminal.StripControlCharacters(r.OpenAPI), r.Operations)
	for _, section := range []struct {
		kind    normalize.DiagnosticKind
		heading string
	}{
		{normalize.Omitted, "Omitted"},
		{normalize.Repaired, "Repaired"},
		{normalize.Ignored, "Ignored, with no effect on requests"},
		{normalize.Invalid, "Invalid according to kin-openapi, but served"},
	} {
		diagnostics := r.filterDiagnostics(section.kind)
		if len(diagnostics) == 0 {
			continue
		}
		fmt.Fprintf(w, "\n%s\n", color.FormatBold(fmt.Sprintf("%s (%d)", section.heading, len(diagnostics))))
		for i, diagnostic := range diagnostics {
			if i == maxDiagnosticsPerKind && !showAll && section.kind != normalize.Omitted {
				fmt.Fprintf(w, "  and %d more; --all shows them\n", len(diagnostics)-i)
				break
			}
			printDiagnostic(w, "  ", diagnostic)
		}
	}
	printOperations(w, "Declared reads", "x-mcp or --treat-as-read makes these reads, also under --read-only and read scopes.", r.DeclaredReads)
	printOperations(w, "Inferred reads", "--read-only and read scopes allow these only with --treat-as-read inferred.\n"+
		"  Mark any that changes data with x-mcp: {readOnly: false}.", r.InferredReads)
	if r.Backend != nil {
		r.printSetup(w)
	}
}

// printOperations never truncates, because the user reviews the operations before granting access.
func printOperations(w io.Writer, heading, explanation string, operations []operationReport) {
	if len(operations) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\n  %s\n", terminal.NewColorizer(w).FormatBold(fmt.Sprintf("%s (%d)", heading, len(operations))), explanation)
	for _, o := range operations {
		fmt.Fprintf(w, "  %s: %s %s\n", o.Name, o.Method, terminal.StripControlCharacters(o.Path))
	}
}

// printDiagnostic appends the JSON pointer, which is the only useful position in a minified spec.
func printDiagnostic(w io.Writer, indent string, diagnostic normalize.Diagnostic) {
	line := indent + terminal.StripControlCharacters(diagnostic.String())
	if diagnostic.Pointer != "" {
		line += terminal.NewColorizer(w).FormatDim(" (at " + terminal.StripControlCharacters(diagnostic.Pointer) + ")")
	}
	fmt.Fprintln(w, line)
}

func (r apiReport) printSetup(w io.Writer) {
	color := terminal.NewColorizer(w)
	if r.Backend.Reachable {
		fmt.Fprintln(w, "\nBackend: reachable")
	} else {
		fmt.Fprintln(w, "\nBackend:", color.FormatRed(terminal.StripControlCharacters(r.Backend.Error)))
	}
	for _, c := range r.Credentials {
		state := "not set; optional or an alternative"
		if c.Missing {
			state = color.FormatRed("missing")
		} else if c.Set {
			state = "set"
		}
		fmt.Fprintf(w, "Credential %s: %s (%s)\n", terminal.StripControlCharacters(cmp.Or(c.Variable, c.Scheme)), state, terminal.StripControlCharacters(c.Description))
	}
}
