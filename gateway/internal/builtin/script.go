package builtin

import (
	"context"
	"errors"
	"fmt"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// The names of the script tools.
const (
	ReadScriptToolName  = "run_read_script"
	WriteScriptToolName = "run_write_script"
)

const (
	// MaxScriptBytes is the maximum size of a script's code.
	MaxScriptBytes = 64 << 10

	codeProperty = `"code":{"type":"string","description":"The body of an async function"}`

	readScriptDescription = `Runs TypeScript or JavaScript that calls read operations, and returns only its return value, as JSON. ` +
		`Use it to count, filter, join or loop in one call.
- await api.NAME(args) or api["NAME"](args) takes an operation's name and its arguments as one object, and gives the parsed ` +
		`response body; binary content is a URL string for a file or base64 argument. A failure throws an error with status and body.
- await paginate("NAME", args) gives the items of all pages as one array.
- console.log(...) adds a note. Integers beyond 2^53 are BigInt.
No fetch, import, files, or state between scripts. At most 1000 calls; Promise.all runs 8 at once.
Example: const rows = await paginate("listOrders", {status: "open"}); return rows.filter(r => r.total > 100).map(r => r.id)`

	writeScriptDescription = "Like " + ReadScriptToolName + ", with the same api.NAME(args) and paginate(name, args), but the script " +
		"may also call operations that change data, at most 100 times. Nothing is rolled back. The result lists the writes, " +
		"also after a failure: do not repeat those that succeeded."
)

type scriptArguments struct {
	Code string `json:"code"`
}

func (c Config) newScriptTools() []*Tool {
	return []*Tool{{
		Name: ReadScriptToolName, properties: codeProperty, required: `"code"`, IsListed: isAlwaysListed,
		getDescription: newFixedDescription(readScriptDescription), invoke: bindArguments(c.runScript), findTargets: c.findNamedOperations,
	}, {
		Name: WriteScriptToolName, isWrite: true, properties: codeProperty, required: `"code"`, IsListed: c.mayCallerWrite,
		getDescription: newFixedDescription(writeScriptDescription), invoke: bindArguments(c.runScript), findTargets: c.findNamedOperations,
	}}
}

// runScript returns a failure of the script as a response, because its notes list the writes.
func (c Config) runScript(ctx context.Context, call *tool.Call, arguments scriptArguments) (*tool.Response, error) {
	switch size := len(arguments.Code); {
	case size > MaxScriptBytes:
		return nil, tool.NewRejection(fmt.Errorf("the code has %d bytes; the limit is %d", size, MaxScriptBytes))
	case call.Request.IsDryRun:
		return nil, tool.NewRejection(errors.New("a script has no dry run, because its requests depend on responses. Nothing was sent"))
	}
	host := &scriptHost{config: c, request: call.Request}
	host.findTool = func(name string) (*tool.Operation, error) { return c.Catalog.FindTool(ctx, name) }
	result, err := sandbox.RunScript(membudget.WithoutLease(ctx), arguments.Code, c.Timeout, host)
	switch {
	case err != nil:
		result = fmt.Appendf(nil, "The script failed: %v", err)
	case result == nil:
		result = []byte("null")
		host.addNote("The script returned no value.")
	}
	response := tool.NewLocalResponse(result)
	response.IsError, response.Body.IsJSON = err != nil, err == nil
	response.IsWrite, response.Notes = len(host.writes) > 0, host.listNotes()
	return response, nil
}
