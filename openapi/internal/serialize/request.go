package serialize

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/http"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
)

// A Request has the fields of the public openapi.Request.
type Request struct {
	Method, Path, Query string
	Header              http.Header
	Body                []byte
}

// BuildRequest serializes arguments, a sequence of names and JSON values. files may be nil.
func (t *Template) BuildRequest(arguments iter.Seq2[string, []byte], files fs.FS, effect OmissionPolicy) (*Request, error) {
	rb := &requestBuilder{Template: t, effect: effect, files: newFileSource(files, t.FilesDir)}
	rb.request = Request{Method: t.Method, Header: http.Header{}}
	if err := rb.assignArguments(arguments); err != nil {
		return nil, err
	}
	for _, stage := range [...]func(*requestBuilder) error{
		(*requestBuilder).checkOmissions, (*requestBuilder).writePath, (*requestBuilder).writeQuery,
		(*requestBuilder).writeHeaders, (*requestBuilder).writeBody, (*requestBuilder).checkDeleteOptions,
	} {
		if err := stage(rb); err != nil {
			return nil, err
		}
	}
	// The copy lets the builder, and with it the arguments, be garbage collected.
	return new(rb.request), nil
}

// A requestBuilder contains the state of one BuildRequest call.
type requestBuilder struct {
	*Template
	effect OmissionPolicy
	files  fileSource
	// base64Bytes is the size of the files that were encoded into base64 fields.
	base64Bytes int
	// values contains the JSON argument for each encoder, or nil.
	values [][]byte
	// bodyProperties belong to a flat body. undeclaredQuery has the undeclared arguments of an operation without one.
	bodyProperties, undeclaredQuery []rawProperty
	request                         Request

	// These arrays avoid allocations for a small call.
	inlineValues [8][]byte
	inlineSpans  [3]ValueSpan
	scratch      [192]byte
}

// A rawProperty is an unparsed property of a body. Its encoder is nil if the spec does not declare it.
type rawProperty struct {
	encoder *argumentEncoder
	name    string
	raw     []byte
}

var (
	errProtected = errors.New("is set by the server's configuration and cannot be overridden")
	errDuplicate = errors.New("is specified more than once")
)

// NewArgumentError prefixes err, whose message is a predicate, with the argument name.
func NewArgumentError(name string, err error) error {
	return fmt.Errorf("argument %q %w", plaintext.TruncateText(name, plaintext.MaxSummaryBytes), err)
}

// assignArguments assigns each argument, fixed value and default to its encoder.
func (rb *requestBuilder) assignArguments(arguments iter.Seq2[string, []byte]) (err error) {
	rb.values = append(rb.inlineValues[:0], make([][]byte, len(rb.encoders))...)
	if arguments != nil {
		arguments(func(name string, raw []byte) bool {
			if cause := rb.assignArgument(name, raw); cause != nil {
				err = NewArgumentError(name, cause)
			}
			return err == nil
		})
	}
	for i := range rb.encoders {
		if fixed := rb.encoders[i].FixedValue; fixed != nil {
			rb.setValue(i, fixed)
		} else if defaultValue := rb.encoders[i].DefaultValue; defaultValue != nil && rb.isUnset(i) {
			rb.setValue(i, defaultValue)
		}
	}
	return err
}

func (rb *requestBuilder) assignArgument(name string, raw []byte) error {
	i, declared := rb.byName[name]
	switch {
	case len(raw) == 0:
		return errNotJSON
	case !declared:
		return rb.assignUndeclared(name, raw)
	case i == ignoredArgument:
	case rb.values[i] != nil:
		return errDuplicate
	default:
		encoded, err := rb.encodeBase64Fields(&rb.encoders[i], raw)
		if err != nil {
			return err
		}
		rb.setValue(i, encoded)
	}
	return nil
}

func (rb *requestBuilder) assignUndeclared(name string, raw []byte) error {
	in := binding.InQuery
	if rb.HasFlatBody() && rb.Body.Merged.HasProperties {
		in = binding.InBody
	}
	hasName := func(a binding.Argument) bool { return a.Name == name || a.WireName == name }
	if rb.IsProtected(in, name) || rb.IsFixedName(name) || slices.ContainsFunc(rb.Protected, hasName) {
		return errProtected
	}
	// The wire name of a renamed argument would bypass validation.
	if alias, ok := rb.aliases[name]; ok {
		return fmt.Errorf("is named %q in this tool", alias)
	}
	if in == binding.InBody {
		rb.bodyProperties = append(rb.bodyProperties, rawProperty{name: name, raw: raw})
	} else {
		rb.undeclaredQuery = append(rb.undeclaredQuery, rawProperty{name: name, raw: raw})
	}
	return nil
}

func (rb *requestBuilder) setValue(i int, raw []byte) {
	if rb.encoders[i].convertsSeconds {
		raw = formatDurations(raw)
	}
	rb.values[i] = raw
	if e := &rb.encoders[i]; e.In == binding.InBody && rb.Body.IsFlat {
		if rb.bodyProperties == nil {
			rb.bodyProperties = make([]rawProperty, 0, min(len(rb.encoders), len(rb.inlineValues)))
		}
		rb.bodyProperties = append(rb.bodyProperties, rawProperty{encoder: e, name: e.WireName, raw: raw})
	}
}

func (p rawProperty) getArgumentName() string {
	if p.encoder != nil {
		return p.encoder.Name
	}
	return p.name
}

// parseArgument parses the value of a parameter. A parameter with a media type becomes a string.
func (e *argumentEncoder) parseArgument(raw []byte) (Value, error) {
	v, err := ParseValue(raw)
	if err != nil || v.IsNull() || e.formFields != nil {
		return v, err
	} else if e.Content == nil {
		return e.style.prepareValue(v)
	}
	text := v.GetText()
	if e.Content.Kind == mediatype.KindJSON {
		text = v.getCompactJSON()
	}
	return Value{raw: jsonenc.AppendString(nil, string(text))}, nil
}
