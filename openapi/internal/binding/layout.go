package binding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/naming"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// The locations of an argument.
const (
	InPath   = "path"
	InQuery  = "query"
	InHeader = "header"
	InCookie = "cookie"
	InBody   = "body"
)

// An Argument has the fields of the public openapi.Argument.
type Argument struct {
	Name, WireName, In string
	Required           bool
}

// A LocalArgument has the fields of the public openapi.LocalArgument.
type LocalArgument struct {
	Name      string
	Schema    []byte
	AppliesTo func(wireName string) bool
}

// A Config contains the options that apply to every operation of an API.
type Config struct {
	// FixedValues maps the name of each fixed argument to its unparsed value.
	FixedValues  map[string]string
	FixedHeaders []string
	Local        []LocalArgument
}

// A Source is the part of a document that describes one operation.
type Source struct {
	Path       string
	Item, Node *normalize.Node
	// ContentType selects a media type of the body other than the default.
	ContentType string
	Credentials []Argument
}

// A Layout maps each argument of an operation to its location in the request.
type Layout struct {
	Bindings []Binding
	Body     *Body
	Local    []LocalArgument
	// ContentTypes lists the values of ContentTypeArgument, or is nil. otherBodies has the body of each unselected one.
	ContentTypes []string
	otherBodies  []*Body
	// uploadFields names the file fields of a multipart body that is not the default.
	uploadFields []string
	// FixedNames lists the keys of Config.FixedValues, and FixedBodyProperties those that belong to a non-flat body.
	FixedNames          []string
	FixedBodyProperties []fixedProperty
	// Protected lists the parameters and properties that a call may not set: credentials, and fixed or hidden ones.
	Protected []Argument
	// InvalidParameters lists the parameters whose names HTTP does not allow.
	InvalidParameters []*normalize.Node
}

// A Binding maps an argument to a parameter, a body property or the whole body.
type Binding struct {
	Argument
	Schema *schema.Conjunction
	// Parameter is nil for the body.
	Parameter *normalize.Node
	// Content is set for a parameter that has a media type instead of a style.
	Content *Media
	// Description overrides that of the schema, and Note is appended to it.
	Description, Note  string
	IsReadOnly, IsFile bool
	// IsBinary is true if the schema of a body property is a file, even in a media type that cannot carry one.
	IsBinary bool
	// DefaultValue is the JSON value that is sent if a call omits the argument, or nil.
	DefaultValue []byte
	// FixedValue is the fixed JSON value of the argument, or nil.
	FixedValue []byte
	// IsDiscarded marks a readOnly property with a fixed name. A call may set it, but it is not sent.
	IsDiscarded bool
	// FixedProperties names the fixed properties inside the value.
	FixedProperties []string
}

// IsVisible reports whether the argument is advertised.
func (b *Binding) IsVisible() bool { return !b.IsReadOnly && b.FixedValue == nil }

// hasSameTarget reports whether both arguments have the same location and wire name.
func (a Argument) hasSameTarget(other Argument) bool {
	return a.In == other.In && (a.WireName == other.WireName || a.In == InHeader && strings.EqualFold(a.WireName, other.WireName))
}

// BuildLayout returns the layout of an operation. Its schemas belong to set.
func (c *Config) BuildLayout(set *schema.Set, source Source) *Layout {
	l := &Layout{Local: c.Local, Protected: source.Credentials}
	c.chooseBody(set, source, l)
	c.bindParameters(set, source, l)
	if l.Body != nil {
		l.Bindings = l.Body.appendBindings(l.Bindings, set)
	}
	l.Bindings = assignArgumentNames(l.Bindings, l.ListLocalArguments())
	c.applyFixedValues(set, l)
	return l
}

// HasFlatBody reports whether the properties of the body are top-level arguments.
func (l *Layout) HasFlatBody() bool { return l.Body != nil && l.Body.IsFlat }

// ListAdvertisedLocalArguments returns the local arguments that apply to the operation.
func (l *Layout) ListAdvertisedLocalArguments() []LocalArgument {
	return slices.DeleteFunc(slices.Clone(l.Local), func(local LocalArgument) bool {
		return local.AppliesTo != nil && !slices.ContainsFunc(l.Bindings, func(b Binding) bool { return b.IsVisible() && local.AppliesTo(b.WireName) })
	})
}

// ListLocalArguments returns the arguments that are neither parameters nor part of the body.
func (l *Layout) ListLocalArguments() []LocalArgument {
	if l.ContentTypes == nil {
		return l.Local
	}
	return append(slices.Clip(l.Local), LocalArgument{Name: ContentTypeArgument})
}

// IsProtected reports whether name is a protected argument or a bracketed part of one. It ignores case, as some servers do.
func (l *Layout) IsProtected(in, name string) bool {
	base, _, _ := strings.Cut(name, "[")
	return slices.ContainsFunc(l.Protected, func(a Argument) bool {
		return a.In == in && (strings.EqualFold(a.WireName, name) || strings.EqualFold(a.WireName, base))
	})
}

// assignArgumentNames gives each binding a unique name that every client accepts. Valid spec names are assigned before aliases.
// In a conflict, a body property keeps its name and a parameter is prefixed with its location.
func assignArgumentNames(bindings []Binding, local []LocalArgument) []Binding {
	taken := make(map[string]bool, len(bindings)+len(local))
	for _, l := range local {
		taken[l.Name] = true
	}
	preferred := make([]string, len(bindings))
	claimCounts := make(map[string]int, len(bindings))
	for i := range bindings {
		b := &bindings[i]
		preferred[i], b.Name = cmp.Or(b.Name, b.WireName), ""
		if !b.IsReadOnly {
			claimCounts[preferred[i]]++
		}
	}
	for i := range bindings {
		b, name := &bindings[i], preferred[i]
		keepsName := claimCounts[name] == 1 && !b.IsReadOnly || b.In == InBody && (!b.IsReadOnly || claimCounts[name] == 0)
		// A readOnly property is not advertised, so it needs no alias.
		if keepsName && !taken[name] && (b.IsReadOnly || naming.IsArgumentName(name)) {
			b.Name, taken[name] = name, true
		}
	}
	// A parameter overrides a readOnly property: in "PUT /items/{id}", the id of a resubmitted record is the path parameter.
	for i := range bindings {
		if b := &bindings[i]; b.Name == "" && !b.IsReadOnly {
			b.Name = naming.PickUnusedName(preferred[i], b.In, b.In != InBody && claimCounts[preferred[i]] > 1, taken)
			taken[b.Name] = true
			if b.Name != b.In+"_"+b.WireName {
				b.Note = strings.TrimSpace(b.Note + " Sent as " + plaintext.TruncateText(b.WireName, plaintext.MaxSummaryBytes) + ".")
			}
		}
	}
	return slices.DeleteFunc(bindings, func(b Binding) bool { return b.Name == "" })
}
