package builtin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const (
	nameProperty       = `"name":{"type":"string","description":"The operation's name"}`
	describeProperties = nameProperty +
		`,"path":{"type":"string","maxLength":1000,"description":"A part to expand, such as spec.template or response.items"}` +
		`,"format":{"type":"string","enum":["typescript","` + jsonSchemaFormat + `"]}`
	jsonSchemaFormat = "json-schema"
	// maxSignatureBytes is the budget of the TypeScript form.
	maxSignatureBytes = 4000
	// maxCandidateListBytes limits the property names in the error for an unknown path.
	maxCandidateListBytes = 600
	// envelopeBytes is reserved for the properties of a description other than its schema and description.
	envelopeBytes = 200
	// jqSchemaBytes is the minimum schema budget with _jq, which selects from the whole schema.
	jqSchemaBytes = 8 << 20
)

type describeArguments struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Format string `json:"format"`
}

// operationDescription is the JSON form.
type operationDescription struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	CallWith    string         `json:"callWith,omitempty"`
	InputSchema jsontext.Value `json:"inputSchema"`
}

func (c Config) newDescribeTool() *Tool {
	return &Tool{
		Name: describeToolName, properties: describeProperties, required: `"name"`,
		getDescription: newFixedDescription("Shows the argument and response types of an operation or tool as a TypeScript signature, " +
			"with nested parts that the tool list omits."),
		IsListed: func(ctx context.Context) bool {
			return c.IsSearchMode || slices.ContainsFunc(c.Catalog.ListPermittedTools(ctx), (*tool.Operation).IsSchemaPruned)
		},
		invoke: bindArguments(c.describeOperation),
	}
}

func (c Config) describeOperation(ctx context.Context, call *tool.Call, arguments describeArguments) (*tool.Response, error) {
	target, err := c.Catalog.FindTool(ctx, arguments.Name)
	if err != nil {
		return nil, err
	}
	if err := tool.CheckPermitted(ctx, target.Operation); err != nil {
		return nil, err
	}
	if arguments.Format != jsonSchemaFormat && call.JQExpression == "" {
		return c.describeAsTypeScript(call, target, arguments.Path)
	}
	if arguments.Path != "" {
		return nil, tool.NewRejection(errors.New("path applies only to the TypeScript form; omit either path, or format and _jq"))
	}
	return c.describeAsJSON(call, target)
}

// getDispatchToolName returns the tool that runs target, or "" if target is listed itself.
func (c Config) getDispatchToolName(target *tool.Operation) string {
	switch {
	case !c.IsSearchMode:
		return ""
	case target.GetEffect().IsRead():
		return readToolName
	}
	return writeToolName
}

func (c Config) describeAsTypeScript(call *tool.Call, target *tool.Operation, path string) (*tool.Response, error) {
	var header string
	if name := c.getDispatchToolName(target); name != "" && path == "" {
		header = "// Run with " + name + ".\n"
	}
	signature, err := target.FormatSignature(path, min(maxSignatureBytes, call.Request.Client.Profile.MaxResultBytes)-len(header))
	if unknown, ok := errors.AsType[*openapi.UnknownPathError](err); ok {
		err = fmt.Errorf("%w%s", err, suggestProperties(unknown))
	}
	if err != nil {
		return nil, tool.NewRejection(fmt.Errorf("path %q: %w", path, err))
	}
	return tool.NewLocalResponse([]byte(header + signature)), nil
}

// suggestProperties returns the end of the error for an unknown path: the nearest names, or else the available ones.
func suggestProperties(unknown *openapi.UnknownPathError) string {
	if nearest := coerce.SuggestNames(unknown.Name, unknown.Candidates); len(nearest) > 0 {
		return "; did you mean " + strings.Join(nearest, " or ") + "?"
	}
	if names := joinWithinLimit(unknown.Candidates, maxCandidateListBytes); names != "" {
		return "; its properties include " + names
	}
	return ""
}

func (c Config) describeAsJSON(call *tool.Call, target *tool.Operation) (*tool.Response, error) {
	description := operationDescription{Name: target.Name, Description: target.ToolDescription(), CallWith: c.getDispatchToolName(target)}
	maxSchemaBytes := min(c.MaxResultBytes, call.Request.Client.Profile.MaxResultBytes) - len(description.Description) - envelopeBytes
	if call.JQExpression != "" {
		maxSchemaBytes = max(maxSchemaBytes, jqSchemaBytes)
	}
	description.InputSchema = target.FullShape(maxSchemaBytes)
	body, err := json.Marshal(description, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, tool.NewRejection(err)
	}
	return tool.NewLocalResponse(body), nil
}
