package builtin

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const dispatchProperties = nameProperty +
	`,"arguments":{"type":"object","additionalProperties":true,"description":"The operation's arguments"}`

type dispatchArguments struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	PageLimit int            `json:"_pages"`
}

func (c Config) newReadTool() *Tool {
	return &Tool{
		Name: readToolName, IsListed: isAlwaysListed, required: `"name"`, advertisesJQ: c.HasJQ,
		properties: dispatchProperties + `,"` + tool.PagesArgument + `":` + tool.PagesSchema,
		getDescription: newFixedDescription("Runs an operation that only reads (GET, HEAD, OPTIONS, QUERY, or a hit marked as read), " +
			"by its name from " + searchToolName + "."),
		invoke: bindArguments(c.dispatchOperation), findTargets: c.findDispatchTargets,
	}
}

func (c Config) newWriteTool() *Tool {
	return &Tool{
		Name: writeToolName, isWrite: true, properties: dispatchProperties, required: `"name"`,
		getDescription: newFixedDescription("Runs an operation that may change data (POST, PUT, PATCH, DELETE, or a hit marked as write), " +
			"by its name from " + searchToolName + "."),
		IsListed: c.mayCallerWrite,
		invoke:   bindArguments(c.dispatchOperation), findTargets: c.findDispatchTargets,
	}
}

// getDispatchHint returns the hint for an undeclared argument of the read or write tool, which is usually an argument of the
// operation. The schema's hint is to remove it, and a retry without a filter would apply to every record.
func getDispatchHint(path string) string {
	if path == "" || slices.Contains([]string{"name", "arguments", tool.PagesArgument, tool.JQArgument}, path) {
		return ""
	}
	return `Send the operation's name in "name", and all of its arguments inside "arguments".`
}

func (c Config) mayCallerWrite(ctx context.Context) bool {
	return !tool.IsReadOnlyCaller(ctx) && c.Catalog.MayHaveWrites()
}

func newWriteRejection(target *tool.Operation, readTool, writeTool string) error {
	return tool.NewRejection(fmt.Errorf("%s is a write (%s), which %s never runs. Nothing was sent; use %s",
		target.Name, target.Method, readTool, writeTool))
}

// dispatchOperation forwards a call of the read or write tool to the operation that it names.
func (c Config) dispatchOperation(ctx context.Context, call *tool.Call, arguments dispatchArguments) (*tool.Response, error) {
	target, err := c.Catalog.FindTool(ctx, arguments.Name)
	if err != nil {
		return nil, err
	}
	if call.Request.Name == readToolName && !target.GetEffect().IsRead() {
		return nil, newWriteRejection(target, readToolName, writeToolName)
	}
	if err := checkOmittedArguments(target.GetEffect(), call.Arguments.Repairs); err != nil {
		return nil, tool.NewRejection(err)
	}
	call.PageLimit = arguments.PageLimit
	call.ForwardTo(target, arguments.Arguments)
	return c.Pipeline(ctx, call)
}

// checkOmittedArguments rejects a call whose whole arguments object a repair omitted, unless the effect allows that.
func checkOmittedArguments(effect openapi.Effect, repairs []coerce.Repair) error {
	for _, r := range repairs {
		isForbidden := r.Kind == coerce.KindOmitted && !effect.AllowsOmittingNull(true) ||
			(r.Kind == coerce.KindBlank || r.Kind == coerce.KindEmpty) && !effect.AllowsOmittingEmpty(true)
		if isForbidden && r.Path == "arguments" {
			return fmt.Errorf("argument %q %w", r.Path, openapi.ErrEmptyFilter)
		}
	}
	return nil
}
