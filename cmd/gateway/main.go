// Gateway turns an OpenAPI spec into an MCP server. Run "gateway --help" for its commands.
package main

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/install"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// version is set by the linker in a release build.
var version string

func main() {
	gateway.RunJQChild()
	install.RestoreProcess()
	root := newRootCommand()
	stdout := terminal.NewCheckedWriter(os.Stdout)
	root.SetOut(stdout)
	command, err := root.ExecuteContextC(context.Background())
	os.Exit(terminal.ReportError(command.ErrOrStderr(), cmp.Or(err, stdout.GetError())))
}

func getVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
