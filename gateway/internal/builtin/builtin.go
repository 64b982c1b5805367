package builtin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// The names of the built-in tools.
const (
	searchToolName   = "search_operations"
	describeToolName = "describe_operation"
	readToolName     = "call_read_operation"
	writeToolName    = "call_write_operation"
	StatusToolName   = "gateway_status"
)

// ListReservedNames returns the names that no operation may have.
func ListReservedNames() []string {
	return []string{searchToolName, describeToolName, readToolName, writeToolName, ReadScriptToolName, WriteScriptToolName, StatusToolName}
}

// Config holds the dependencies of the built-in tools of one catalog.
type Config struct {
	Catalog *catalog.Catalog
	// Pipeline runs the operations that a built-in tool calls.
	Pipeline       tool.Handler
	IsSearchMode   bool
	HasJQ          bool
	MaxResultBytes int
	HasScripts     bool
	// Timeout bounds a script and its calls.
	Timeout time.Duration
}

// Tool is a built-in [tool.Tool].
type Tool struct {
	Name string
	// IsListed reports whether the caller's tool list has the tool. An unlisted tool can still be called.
	IsListed func(ctx context.Context) bool

	getDescription func() string
	// properties and required are the JSON between the brackets of those schema keywords.
	properties, required string
	isWrite              bool
	// advertisesJQ lists _jq in the advertised schema. Every tool accepts it if the gateway has a jq runner.
	advertisesJQ bool
	getSchema    repair.Schema
	// findTargets returns the operations that a call with arguments can reach. It is nil if the tool calls none.
	findTargets func(ctx context.Context, arguments []byte) []*tool.Operation
	invoke      tool.Handler
}

// NewTools returns the built-in tools that can be called, in the order of the tool list.
func NewTools(config Config) []*Tool {
	tools := []*Tool{config.newDescribeTool()}
	if config.IsSearchMode {
		tools = slices.Concat([]*Tool{config.newSearchTool()}, tools, []*Tool{config.newReadTool(), config.newWriteTool()})
	}
	if config.HasScripts {
		tools = append(tools, config.newScriptTools()...)
	}
	tools = append(tools, config.newStatusTool())
	for _, t := range tools {
		// These count as reads, because the effect of a called operation decides what may be omitted from its arguments.
		t.getSchema = repair.NewToolSchema(t.Name, t.buildSchema(config.HasJQ, `,"additionalProperties":false`), repair.Hints{ReadOnly: true})
	}
	return tools
}

func (t *Tool) buildSchema(hasJQ bool, extraKeywords string) []byte {
	properties := t.properties
	if hasJQ {
		properties = strings.TrimPrefix(properties+`,"`+tool.JQArgument+`":`+tool.JQSchema, ",")
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s]%s}`, properties, t.required, extraKeywords)
}

// GetDefinition implements [tool.Tool].
func (t *Tool) GetDefinition() tool.Definition {
	return tool.Definition{
		Name: t.Name, Description: t.getDescription(), InputSchema: t.buildSchema(t.advertisesJQ, ""),
		ReadOnly: !t.isWrite, Idempotent: !t.isWrite,
	}
}

// GetOperation implements [tool.Tool].
func (t *Tool) GetOperation() *openapi.Operation { return nil }

// ListPasswordNames implements [tool.Tool].
func (t *Tool) ListPasswordNames(ctx context.Context, arguments []byte) (names []string) {
	if t.findTargets != nil {
		for _, target := range t.findTargets(ctx, arguments) {
			names = append(names, target.ListPasswordNames(ctx, nil)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SelectSchema implements [tool.Tool].
func (t *Tool) SelectSchema(*tool.Call) (*coerce.Schema, error) { return t.getSchema() }

// GetArgumentHint implements [tool.Tool].
func (t *Tool) GetArgumentHint(path string) string {
	if t.Name == readToolName || t.Name == writeToolName {
		return getDispatchHint(path)
	}
	return ""
}

// Prepare implements [tool.Tool].
func (t *Tool) Prepare(*tool.Call) error { return nil }

// Invoke implements [tool.Tool].
func (t *Tool) Invoke(ctx context.Context, call *tool.Call) (*tool.Response, error) {
	return t.invoke(ctx, call)
}

// bindArguments returns a handler that decodes a call's repaired arguments for invoke.
func bindArguments[Arguments any](invoke func(context.Context, *tool.Call, Arguments) (*tool.Response, error)) tool.Handler {
	return func(ctx context.Context, call *tool.Call) (*tool.Response, error) {
		var arguments Arguments
		if err := json.Unmarshal(call.Arguments.JSON, &arguments, rawjson.GetLenientOptions()); err != nil {
			return nil, tool.NewRejection(err)
		}
		return invoke(ctx, call, arguments)
	}
}

func newFixedDescription(description string) func() string {
	return func() string { return description }
}

func isAlwaysListed(context.Context) bool { return true }
