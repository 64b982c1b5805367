package main

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/atomicfile"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
	"github.com/openapi-mcp/mcp-gateway/normalize"
)

type normalizeFlags struct {
	config.Settings
	to, format, output string
}

func newNormalizeCommand() *cobra.Command {
	var f normalizeFlags
	command := &cobra.Command{
		Use:   "normalize --spec FILE|URL [--to 3.0|3.1] [-o FILE]",
		Short: "Print the normalized OpenAPI document",
		Long: `Prints the spec as one repaired document, with external references inlined and overlays applied.
Repairs and lossy conversions are reported on stderr.`,
		Example: `  gateway normalize --spec swagger.yaml -o openapi.yaml
  gateway normalize --spec http://127.0.0.1:8000 --to 3.0 -o openapi.json`,
		RunE: func(command *cobra.Command, _ []string) error { return f.runCommand(command) },
	}
	return f.BindFlags(command, config.ScopeDocument,
		config.Flag{
			Name: "to", Placeholder: "VERSION", Usage: "OpenAPI version of the output: 3.0 or 3.1 (default 3.1, or 3.2 for a 3.2 spec)",
			Target: &f.to, Choices: []string{"3.0", "3.1"},
		},
		config.Flag{Name: "output", Shorthand: "o", Placeholder: "FILE", Usage: "output file (default stdout)", Target: &f.output, Path: config.FilePath},
		config.Flag{
			Name: "format", Placeholder: "FORMAT", Usage: "json or yaml (default: by the extension of --output, else json)",
			Target: &f.format, Choices: []string{"json", "yaml"},
		},
	)
}

func (f *normalizeFlags) runCommand(command *cobra.Command) error {
	if !slices.Contains([]string{"", "3.0", "3.1"}, f.to) {
		return terminal.UsageErrorf("--to is %q; expected 3.0 or 3.1", f.to)
	}
	if !slices.Contains([]string{"", "json", "yaml"}, f.format) {
		return terminal.UsageErrorf("--format is %q; expected json or yaml", f.format)
	}
	api, doc, err := f.loadDocument(command)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(doc.Sources, f.isOutputFile) {
		return terminal.UsageErrorf("--output %s is a source of the spec, and would lose its comments and omitted parts; write to another file", f.output)
	}
	root, losses := f.convertVersion(command.Context(), doc)
	if err := command.Context().Err(); err != nil {
		return err
	}
	diagnostics := slices.Concat(doc.Diagnostics(), losses)
	redactDiagnostics(diagnostics, api.NewURLRedactor())
	for _, diagnostic := range diagnostics {
		printDiagnostic(command.ErrOrStderr(), "", diagnostic)
	}
	write := root.WriteJSON
	if ext := strings.ToLower(filepath.Ext(f.output)); f.format == "yaml" || f.format == "" && (ext == ".yaml" || ext == ".yml") {
		write = root.WriteYAML
	}
	if f.output == "" || f.output == "-" {
		return write(command.OutOrStdout())
	}
	var encoded bytes.Buffer
	if err := write(&encoded); err != nil {
		return err
	}
	return f.writeOutput(encoded.Bytes())
}

// writeOutput replaces the output file atomically, and keeps its mode.
func (f *normalizeFlags) writeOutput(content []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(f.output); err == nil {
		if mode = info.Mode(); !mode.IsRegular() {
			return os.WriteFile(f.output, content, mode) // a pipe or a device must not be replaced
		}
	}
	return atomicfile.Write(f.output, content, mode)
}

func (f *normalizeFlags) loadDocument(command *cobra.Command) (*gateway.API, *normalize.Document, error) {
	apis, opts, err := buildOptions(&f.Settings)
	if err != nil {
		return nil, nil, err
	}
	if len(apis) > 1 {
		return nil, nil, terminal.UsageErrorf("normalize writes one document; pass one --spec")
	}
	progress := terminal.NewDownloadProgress(command.ErrOrStderr())
	defer progress.ClearLine()
	opts.Progress = progress.ShowProgress
	ctx, fail := context.WithCancelCause(command.Context())
	defer fail(nil)
	opts.Getenv = newSecretReader(fail)
	doc, err := gateway.LoadDocument(ctx, apis[0], opts)
	if err == nil {
		err = doc.CheckExpansion()
	}
	if err := selectLoadError(ctx, err); err != nil {
		return nil, nil, err
	}
	return &apis[0], doc, nil
}

func (f *normalizeFlags) convertVersion(ctx context.Context, doc *normalize.Document) (*normalize.Node, []normalize.Diagnostic) {
	switch f.to {
	case "3.0":
		return doc.To30(ctx)
	case "3.1":
		return doc.To31()
	default:
		return doc.Root(), nil
	}
}

func (f *normalizeFlags) isOutputFile(source string) bool {
	in, inErr := os.Stat(source)
	out, outErr := os.Stat(f.output)
	return inErr == nil && outErr == nil && in.Mode().IsRegular() && os.SameFile(in, out)
}
