package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func newRunCommand() *cobra.Command {
	var f callFlags
	command := &cobra.Command{
		Use:   "run --spec FILE|URL SCRIPT",
		Short: "Run a script that calls operations",
		Long: `Runs a TypeScript or JavaScript file, or stdin for -, as the run_write_script tool does. The script is the body of
an async function that can use api.NAME(args) and paginate(name, args). Its return value goes to stdout as JSON;
console output, the list of writes and errors go to stderr. --read-only prevents writes.`,
		Example: `  gateway run --spec api.yaml close-stale-issues.ts
  echo 'return (await paginate("list_orders")).length' | gateway run --spec api.yaml -`,
		Args: requireArguments(1, "expected one SCRIPT argument: a file, or - for stdin"),
		RunE: func(command *cobra.Command, args []string) error {
			arguments, err := readScriptArguments(args[0], command.InOrStdin())
			if err != nil {
				return terminal.NewExitError(terminal.ExitUsage, err)
			}
			f.Options.Scripts = gateway.ScriptsOn
			return f.callTool(command, gateway.WriteScriptTool, arguments)
		},
	}
	return f.BindFlags(command, config.ToolScopes, newJSONFlag(&f.asJSON))
}

// readScriptArguments returns the script at path as the arguments of a script tool.
func readScriptArguments(path string, stdin io.Reader) ([]byte, error) {
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	code, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), gateway.MaxScriptBytes+1))
	if err != nil {
		return nil, err
	}
	if len(code) > gateway.MaxScriptBytes {
		return nil, fmt.Errorf("the script exceeds the limit of %d bytes", gateway.MaxScriptBytes)
	}
	arguments, err := json.Marshal(map[string]string{"code": string(code)})
	if err != nil {
		return nil, errors.New("the script is neither UTF-8 nor UTF-16 with a byte order mark")
	}
	return arguments, nil
}
