package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// probeTimeout limits how long an unresponsive backend can delay a CI job.
const probeTimeout = 5 * time.Second

type checkFlags struct {
	config.Settings
	asJSON, strict, offline, all bool
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check --spec FILE|URL",
		Short: "Validate a spec and check the backend and credentials",
		Long: `Reports, by file and line, the repaired and omitted parts of a spec and kin-openapi's validation errors.
Also lists the POST operations classified as reads and the missing credentials, and sends the
backend a HEAD request.

The exit code is 1 if part of the spec was omitted, and 3 if the spec cannot be loaded.`,
		Example: `  gateway check --spec api.yaml
  gateway check --spec api.yaml --offline --strict --json`,
		RunE: func(command *cobra.Command, _ []string) error { return f.runCommand(command) },
	}
	return f.BindFlags(command, config.ToolScopes,
		config.Flag{Name: "strict", Usage: "also fail on repairs, validation errors, missing credentials and an unreachable backend", Target: &f.strict},
		config.Flag{Name: "offline", Usage: "check only the spec, not the backend or credentials", Target: &f.offline},
		config.Flag{Name: "all", Usage: "print all diagnostics instead of the first 50 of each kind", Target: &f.all},
		newJSONFlag(&f.asJSON),
	)
}

// checkReport is the output of check --json.
type checkReport struct {
	OK    bool        `json:"ok"`
	Error string      `json:"error,omitempty"` // the load error
	APIs  []apiReport `json:"apis"`
}

type apiReport struct {
	Name        string                 `json:"name,omitempty"`
	Spec        string                 `json:"spec"`
	Title       string                 `json:"title"`
	OpenAPI     string                 `json:"openapi"`
	Operations  int                    `json:"operations"`
	Diagnostics []normalize.Diagnostic `json:"diagnostics"`
	// InferredReads and DeclaredReads are the operations that count as reads despite their method.
	InferredReads []operationReport  `json:"inferredReads"`
	DeclaredReads []operationReport  `json:"declaredReads"`
	Backend       *backendReport     `json:"backend,omitempty"`
	Credentials   []credentialReport `json:"credentials"`
}

type operationReport struct {
	Name   string `json:"name"`
	Method string `json:"method"`
	Path   string `json:"path"`
}

type backendReport struct {
	Reachable bool   `json:"answers"`
	Error     string `json:"error,omitempty"`
}

type credentialReport struct {
	Scheme      string `json:"scheme"`
	Variable    string `json:"variable"`
	Description string `json:"description"`
	Set         bool   `json:"set"`
	Missing     bool   `json:"missing"` // needed, and not set
}

func (f *checkFlags) runCommand(command *cobra.Command) error {
	out := command.OutOrStdout()
	f.Options.ListOnly = true
	g, err := openGateway(command, &f.Settings)
	if err != nil {
		if f.asJSON {
			_ = terminal.PrintJSON(out, checkReport{Error: err.Error()}) // err is the one to report
		}
		return err
	}
	defer g.Close()
	report := checkReport{OK: true}
	for _, loaded := range g.Loaded() {
		api := f.checkAPI(command.Context(), loaded)
		report.OK = report.OK && f.isPassing(api)
		report.APIs = append(report.APIs, api)
	}
	if err := command.Context().Err(); err != nil {
		return err // the report is incomplete
	}
	if f.asJSON {
		err = terminal.PrintJSON(out, report)
	} else {
		report.printReport(out, f.all)
	}
	if err == nil && !report.OK {
		return terminal.NewExitError(terminal.ExitFailed, nil)
	}
	return err
}

func (f *checkFlags) checkAPI(ctx context.Context, loaded gateway.LoadedAPI) apiReport {
	doc := loaded.Document
	spec, _ := doc.At(doc.Root()) // unlike Location, this contains no password or query
	redact := loaded.API.NewURLRedactor()
	report := apiReport{
		Name: loaded.API.Name, Spec: redact(spec), Title: loaded.Operations.Title, OpenAPI: doc.Version,
		Operations:    len(loaded.Operations.Operations),
		Diagnostics:   slices.Concat(doc.Diagnostics(), loaded.Operations.Diagnostics(), doc.Validate(ctx)),
		InferredReads: listUnsafeOperations(loaded.Operations, openapi.EffectInferredRead),
		DeclaredReads: listUnsafeOperations(loaded.Operations, openapi.EffectRead),
	}
	redactDiagnostics(report.Diagnostics, redact)
	slices.SortStableFunc(report.Diagnostics, normalize.Diagnostic.Compare)
	if f.offline {
		return report
	}
	for _, c := range loaded.Credentials {
		report.Credentials = append(report.Credentials, credentialReport{c.Scheme, c.Variable, c.Description, c.Set, c.Needed && !c.Set})
	}
	ctx, cancel := context.WithTimeout(ctx, min(probeTimeout, cmp.Or(f.Options.Timeout, gateway.DefaultTimeout)))
	defer cancel()
	report.Backend = &backendReport{Reachable: true}
	if err := loaded.Probe(ctx); err != nil {
		report.Backend = &backendReport{Error: err.Error()}
	}
	return report
}

// listUnsafeOperations returns the operations that have the effect and whose method is not safe.
func listUnsafeOperations(api *openapi.API, effect openapi.Effect) []operationReport {
	var operations []operationReport
	for _, o := range api.Operations {
		if !o.Safe() && o.GetEffect() == effect {
			operations = append(operations, operationReport{o.Name, o.Method, o.Path})
		}
	}
	return operations
}

// isPassing reports whether an API passes the check. Without --strict, only the spec counts, since a CI job often has
// neither the backend nor its credentials.
func (f *checkFlags) isPassing(api apiReport) bool {
	if len(api.filterDiagnostics(normalize.Omitted)) > 0 {
		return false
	}
	return !f.strict || len(api.filterDiagnostics(normalize.Repaired)) == 0 && len(api.filterDiagnostics(normalize.Invalid)) == 0 &&
		(api.Backend == nil || api.Backend.Reachable) &&
		!slices.ContainsFunc(api.Credentials, func(c credentialReport) bool { return c.Missing })
}

func (r apiReport) filterDiagnostics(kind normalize.DiagnosticKind) []normalize.Diagnostic {
	return slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d normalize.Diagnostic) bool { return d.Kind != kind })
}

// redactDiagnostics applies redact in place to the fields that can contain the spec's URL.
func redactDiagnostics(diagnostics []normalize.Diagnostic, redact func(string) string) {
	for i, diagnostic := range diagnostics {
		diagnostics[i].File, diagnostics[i].Message = redact(diagnostic.File), redact(diagnostic.Message)
	}
}
