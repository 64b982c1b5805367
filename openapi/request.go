package openapi

import (
	"io/fs"
	"iter"
	"net/http"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/serialize"
)

// A Request is an HTTP request without its base URL and credentials.
type Request struct {
	Method string
	// Path is escaped, and is to be appended to the path of the base URL.
	Path string
	// Query is encoded, and has no leading "?".
	Query string
	// Header is never nil. The caller may keep and change it.
	Header http.Header
	// Body is nil when there is none. It shares no memory with the arguments.
	Body []byte
}

// A FileSet is the files of [Operation.Request], if "file:" arguments may also name single files outside one file system.
type FileSet = serialize.FileSet

// ErrEmptyFilter is wrapped by [Operation.Request] if an argument of a write is or contains a null or empty value that cannot be
// serialized, and the operation's [Effect] does not allow omitting it, or if an optional query value of a destructive call is a
// blank string that the spec does not allow explicitly. Its message follows the argument name.
var ErrEmptyFilter = serialize.ErrEmptyFilter

// Request builds the request for a call. arguments yields each name with its JSON value, and should be valid against
// [Operation.InputSchema]. Otherwise an undeclared argument is added to an object body, or else to the query. With
// [Operation.ContentTypes], arguments is iterated twice.
//
// "file:" arguments are read from files, and rejected if files is nil.
//
// Parameters are serialized in spec order, and body properties in argument order. Errors name the argument and are worded for a
// model.
func (o *Operation) Request(arguments iter.Seq2[string, []byte], files fs.FS) (*Request, error) {
	o, err := o.SelectVariant(arguments)
	if err != nil {
		return nil, err
	}
	request, err := o.getTemplate().BuildRequest(arguments, files, o.GetEffect())
	return (*Request)(request), err
}

// getTemplate returns the request template, which it compiles on first use.
func (o *Operation) getTemplate() *serialize.Template {
	o.templateOnce.Do(func() {
		// The template retains its schemas, so it must not use a pooled set.
		set, conflicts := schema.NewSet(o.api.doc), o.findConflictCandidates()
		o.template = serialize.NewTemplate(set, o.buildLayout(set), serialize.TemplateOptions{
			Method: o.Method, Path: o.Path, Accept: o.buildAcceptHeader(), Dialect: o.api.getBackendBehavior().request,
			KeepSlashes: o.api.options.KeepSlashes, FilesDir: o.api.options.FilesDir, CheckPath: conflicts.checkRouteConflicts,
		})
		if o.variants == nil {
			o.variants = o.listVariants(o.template.ContentTypes)
		}
	})
	return o.template
}
