package serialize

import (
	"net/http"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/jsonenc"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// A Template is an immutable, precompiled request builder for one operation.
type Template struct {
	*binding.Layout
	TemplateOptions
	// set is used during a call only to find base64 fields and blank filters.
	set *lockedSet
	// encoders is parallel to Layout.Bindings.
	encoders []argumentEncoder
	byName   map[string]int
	// aliases maps the wire name of each renamed argument to its argument name.
	aliases map[string]string
	steps   []templateStep
	// hasLiteralDotSegment is true if the path template itself has a dot segment.
	hasLiteralDotSegment bool
	fixedQuery           []fixedQueryPair
	// formFields describes the fields of a form or multipart body by wire name.
	formFields map[string]formField
}

// An argumentEncoder is a binding with its serialization style.
type argumentEncoder struct {
	*binding.Binding
	style parameterStyle
	// key is the canonical name of a header, or the encoded name and colon of a body property.
	key string
	// isWholeQuery marks OpenAPI 3.2's "in: querystring".
	isWholeQuery bool
	// convertsSeconds is true if a number is sent as an ISO 8601 duration.
	convertsSeconds bool
	// formFields is set when the whole query is a form.
	formFields map[string]formField
}

// A templateStep is an escaped literal, or else the index of an encoder.
type templateStep struct {
	literal      string
	encoderIndex int
}

// A fixedQueryPair is a query pair in the path template.
type fixedQueryPair struct {
	steps []templateStep
	// replacedBy is the index of the encoder of a query parameter with the same name, or noEncoder.
	replacedBy int
}

const (
	noEncoder = -1
	// ignoredArgument is the index in Template.byName of a local or discarded argument.
	ignoredArgument = -2
)

// TemplateOptions contains what a request depends on besides the layout and the arguments.
type TemplateOptions struct {
	Method, Path, Accept string
	Dialect              Dialect
	// KeepSlashes names the path parameters whose values may span several segments.
	KeepSlashes []string
	// FilesDir is the absolute path of the file system for "file:" arguments, if known.
	FilesDir string
	// CheckPath may reject the escaped path. It must not retain its arguments.
	CheckPath func(path []byte, spans []ValueSpan) error
}

// NewTemplate precompiles l, whose schemas belong to set, and takes ownership of it.
func NewTemplate(set *schema.Set, l *binding.Layout, opts TemplateOptions) *Template {
	t := &Template{Layout: l, set: &lockedSet{Set: set}, byName: map[string]int{}, aliases: map[string]string{}, TemplateOptions: opts}
	t.hasLiteralDotSegment = hasDotSegment(appendEscaped(nil, opts.Path, escapeReservedPath))
	for i := range l.Bindings {
		b := &l.Bindings[i]
		t.encoders = append(t.encoders, t.newEncoder(set, b))
		if b.IsDiscarded {
			t.byName[b.Name] = ignoredArgument
		} else if b.FixedValue == nil {
			t.byName[b.Name] = i
		}
		if b.Name != b.WireName {
			t.aliases[b.WireName] = b.Name
		}
	}
	for _, local := range l.ListLocalArguments() {
		t.byName[local.Name] = ignoredArgument
	}
	if l.Body != nil && (l.Body.Kind == mediatype.KindForm || l.Body.Kind == mediatype.KindMultipart) {
		t.formFields = readFormFields(set, l.Body)
		if opts.Dialect.RequiresMultipartFiles && l.Body.Kind == mediatype.KindForm && hasFileField(t.formFields) {
			l.Body.Kind, l.Body.ContentType = mediatype.KindMultipart, mediatype.FormData
		}
	}
	t.compilePathTemplate(binding.ParsePathTemplate(opts.Path))
	return t
}

func (t *Template) newEncoder(set *schema.Set, b *binding.Binding) argumentEncoder {
	e := argumentEncoder{Binding: b, convertsSeconds: t.Dialect.ReadsSecondsAsDuration && t.isTextDuration(set, b)}
	if b.In == binding.InBody {
		e.key = string(jsonenc.AppendKey(nil, b.WireName))
		return e
	}
	e.style = readStyle(b.Parameter, b.In)
	e.key = http.CanonicalHeaderKey(b.WireName)
	e.isWholeQuery = b.Parameter.Get("in").Text() == "querystring"
	if e.isWholeQuery && b.Content != nil && b.Content.Kind == mediatype.KindForm {
		e.formFields = readFormFields(set, &binding.Body{Media: *b.Content, Merged: set.ResolveSchema(b.Schema)})
	}
	if b.In == binding.InPath && e.style.unescaped == escapeAll && t.spansSegments(set, b) {
		e.style.unescaped = escapeSegment
	}
	return e
}

func (t *Template) compilePathTemplate(parsed binding.PathTemplate) {
	for _, p := range parsed.Path {
		next := t.compileStep(p, escapeReservedPath)
		if next.encoderIndex != noEncoder && p.SpansSegments() {
			if s := &t.encoders[next.encoderIndex].style; p.Text[0] == '+' {
				s.unescaped = escapeReservedPath
			} else if s.unescaped == escapeAll {
				s.unescaped = escapeSegment
			}
		}
		t.steps = append(t.steps, next)
	}
	for _, tokens := range parsed.Query {
		name, _, _ := strings.Cut(tokens[0].Text, "=")
		hasName := func(e argumentEncoder) bool { return e.In == binding.InQuery && e.WireName == name }
		pair := fixedQueryPair{replacedBy: slices.IndexFunc(t.encoders, hasName)}
		isUsable := pair.replacedBy == noEncoder || !strings.HasSuffix(tokens[len(tokens)-1].Text, "=")
		for _, p := range tokens {
			next := t.compileStep(p, escapeFixedQuery)
			// A variable without a path parameter is only a placeholder.
			isUsable = isUsable && (!p.IsVariable || next.encoderIndex != noEncoder)
			pair.steps = append(pair.steps, next)
		}
		if isUsable && !t.IsProtected(binding.InQuery, name) {
			t.fixedQuery = append(t.fixedQuery, pair)
		}
	}
}

func (t *Template) compileStep(p binding.PathToken, unescaped unescapedSet) templateStep {
	i := slices.IndexFunc(t.encoders, func(e argumentEncoder) bool { return e.In == binding.InPath && p.MatchesParameter(e.WireName) })
	if i != noEncoder {
		return templateStep{encoderIndex: i}
	}
	return templateStep{literal: string(appendEscaped(nil, p.Text, unescaped)), encoderIndex: noEncoder}
}
