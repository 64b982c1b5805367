package tool

import (
	"context"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/audit"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/pagination"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/render"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// OperationConfig holds the settings that all operation tools of a gateway share.
type OperationConfig struct {
	// Timeout bounds a call's time at the backend, retries included.
	Timeout        time.Duration
	MaxResultBytes int
	// HasOutputSchema adds the output schema to each definition.
	HasOutputSchema bool
	// Files is what file: arguments may read, or nil.
	Files fs.FS
	// WholeBinary returns a binary body in place of saving it.
	WholeBinary bool
	// ClaimArguments is set in the operations of a role that takes arguments from claims.
	ClaimArguments *ClaimArguments
}

// Operation is the [Tool] that sends an API operation to its backend. Its schemas are built on first use.
type Operation struct {
	*openapi.Operation
	binding *backend.Binding
	config  *OperationConfig

	defaultVariant operationVariant
	// otherVariants maps the *openapi.Operation of each other media type to its *operationVariant.
	otherVariants sync.Map

	definitionOnce sync.Once
	definition     Definition
	isSchemaPruned bool

	passwordNamesOnce sync.Once
	passwordNames     []string

	outputSchemaOnce sync.Once
	outputSchema     *render.OutputSchema
}

// operationVariant is an operation with one request media type.
type operationVariant struct {
	operation *openapi.Operation
	getSchema repair.Schema
}

func newOperationVariant(operation *openapi.Operation) operationVariant {
	return operationVariant{operation, repair.NewOperationSchema(operation, JQArgument, PagesArgument, openapi.ContentTypeArgument)}
}

// NewOperation returns the tool for an operation of the API that binding was made for.
func NewOperation(operation *openapi.Operation, binding *backend.Binding, config *OperationConfig) *Operation {
	return &Operation{Operation: operation, binding: binding, config: config, defaultVariant: newOperationVariant(operation)}
}

// GetDefinition implements [Tool].
func (o *Operation) GetDefinition() Definition {
	o.definitionOnce.Do(func() {
		o.definition = Definition{
			Name: o.Name, Description: o.ToolDescription(), Method: o.Method, Path: o.Path,
			ReadOnly: o.GetEffect().IsRead(), Idempotent: o.Idempotent(), Additive: o.IsAdditive(),
		}
		o.definition.InputSchema, o.isSchemaPruned = o.PlainSchema()
		if o.config.HasOutputSchema {
			o.definition.OutputSchema = o.OutputSchema()
		}
	})
	return o.definition
}

// IsSchemaPruned reports whether the advertised input schema omits parts of the full one.
func (o *Operation) IsSchemaPruned() bool {
	o.GetDefinition()
	return o.isSchemaPruned
}

// GetOperation implements [Tool].
func (o *Operation) GetOperation() *openapi.Operation { return o.Operation }

// ListPasswordNames implements [Tool]. It covers all media types.
func (o *Operation) ListPasswordNames(context.Context, []byte) []string {
	o.passwordNamesOnce.Do(func() {
		o.passwordNames = audit.FindPasswordNames(o.InputSchema())
		for _, contentType := range o.ContentTypes() {
			if variant := o.WithContentType(contentType); variant != nil && variant != o.Operation {
				o.passwordNames = append(o.passwordNames, audit.FindPasswordNames(variant.InputSchema())...)
			}
		}
	})
	return o.passwordNames
}

// SelectSchema implements [Tool]. The schema depends on the media type that the call selects.
func (o *Operation) SelectSchema(call *Call) (*coerce.Schema, error) {
	call.variant = o.selectVariant(call.Input)
	schema, err := call.variant.getSchema()
	if err != nil {
		return nil, fmt.Errorf("the spec's schema for %s cannot be used: %w", o.Name, err)
	}
	return schema, nil
}

func (o *Operation) selectVariant(arguments []byte) *operationVariant {
	if o.ContentTypes() == nil {
		return &o.defaultVariant
	}
	root := gjson.ParseBytes(arguments)
	if root.Type == gjson.String {
		root = gjson.Parse(root.Str)
	}
	operation, err := o.SelectVariant(func(yield func(string, []byte) bool) {
		root.ForEach(func(name, value gjson.Result) bool { return yield(name.Str, []byte(value.Raw)) })
	})
	// The default schema reports an unknown media type.
	if err != nil || operation == o.Operation {
		return &o.defaultVariant
	}
	variant, _ := o.otherVariants.LoadOrStore(operation, new(newOperationVariant(operation)))
	return variant.(*operationVariant)
}

// GetArgumentHint implements [Tool]. The schema omits fixed arguments, so its hint would be to rename one to a similar name.
func (o *Operation) GetArgumentHint(path string) string {
	if o.IsFixedArgument(path) {
		return "It is set by the server's configuration and cannot be overridden. Without it, the call uses the configured value."
	}
	return ""
}

// Prepare implements [Tool]. It builds the HTTP request.
func (o *Operation) Prepare(call *Call) (err error) {
	if err := o.extractPageLimit(call); err != nil {
		return err
	}
	call.HTTPRequest, err = o.selectRequestOperation(call).Request(call.Arguments.Members(), o.selectFiles(&call.Request.Client))
	return err
}

// Invoke implements [Tool]. The backend adds credentials last, so that no argument can replace one.
func (o *Operation) Invoke(ctx context.Context, call *Call) (*Response, error) {
	if call.Request.IsDryRun {
		return o.previewRequest(ctx, call)
	}
	ctx, cancel := context.WithTimeout(ctx, o.config.Timeout)
	defer cancel()
	if call.JQExpression != "" || call.isPage {
		ctx = backend.WithWholeBody(ctx)
	}
	var sink *downloader
	if client := &call.Request.Client; client.Downloads != nil && !o.config.WholeBinary && !call.isPage {
		sink = &downloader{client: client}
		ctx = backend.WithBodySink(ctx, sink)
	}
	raw, err := o.binding.SendRequest(ctx, o.Operation, call.HTTPRequest)
	if err != nil {
		return nil, err
	}
	decoded := response.Decode(o.Operation, raw, call.Notes, o.config.MaxResultBytes)
	result := &Response{Response: decoded, GetOutputSchema: o.getOutputSchema}
	if !call.isPage {
		result.NextPage = pagination.FindNextPage(o.Operation, call.Arguments.JSON, decoded, o.getInputSchema)
	}
	if sink != nil {
		result.DownloadURL = sink.replaceBody(decoded)
	}
	return result, nil
}

func (o *Operation) previewRequest(ctx context.Context, call *Call) (*Response, error) {
	preview, err := o.binding.FormatRequest(ctx, o.Operation, call.HTTPRequest)
	if err != nil {
		return nil, NewRejection(err)
	}
	return &Response{Response: response.NewLocal([]byte(preview)), IsVerbatim: true}, nil
}

func (o *Operation) getInputSchema() []byte { return o.GetDefinition().InputSchema }

func (o *Operation) getOutputSchema() *render.OutputSchema {
	o.outputSchemaOnce.Do(func() { o.outputSchema = render.CompileOutputSchema(o.Operation) })
	return o.outputSchema
}
