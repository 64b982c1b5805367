package binding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

func (c *Config) bindParameters(set *schema.Set, source Source, l *Layout) {
	pathKey, parameters := ParsePathTemplate(source.Path), source.listParameters(set.Doc)
	l.Bindings = make([]Binding, 0, len(parameters)+l.Body.countBindings(set))
	for _, entry := range parameters {
		node := set.ResolveRefChain(entry)
		b := bindParameter(set, node, entry.Get("description").Text())
		switch {
		case slices.ContainsFunc(source.Credentials, b.hasSameTarget), b.In == InHeader && c.isManagedHeader(b.WireName):
		case b.In == InPath && !pathKey.hasVariable(b.WireName):
		case b.In == InHeader && !ascii.IsToken(b.WireName), b.In == InCookie && !isCookieName(b.WireName):
			l.InvalidParameters = append(l.InvalidParameters, node)
		case !b.Required && IsHidden(node, false) && c.FindFixedName(&b) == "":
			l.Protected = append(l.Protected, b.Argument)
		default:
			l.Bindings = append(l.Bindings, b)
		}
	}
}

// listParameters returns the parameters, or references to them, of the path item and the operation. Those of the operation
// override any with the same name and location.
func (s Source) listParameters(doc *normalize.Document) []*normalize.Node {
	shared, own := s.Item.Get("parameters"), s.Node.Get("parameters")
	parameters := make([]*normalize.Node, 0, shared.Len()+own.Len())
	index := make(map[[2]string]int, cap(parameters))
	for _, array := range []*normalize.Node{shared, own} {
		for entry := range array.Items() {
			node := doc.Follow(entry)
			in, name := node.Get("in").Text(), node.Get("name").Text()
			if in == InHeader {
				name = strings.ToLower(name)
			}
			if i, ok := index[[2]string{in, name}]; ok {
				parameters[i] = entry
			} else {
				index[[2]string{in, name}] = len(parameters)
				parameters = append(parameters, entry)
			}
		}
	}
	return parameters
}

// bindParameter binds node. description comes from a reference to node, and overrides that of node.
func bindParameter(set *schema.Set, node *normalize.Node, description string) Binding {
	extension := node.Get("x-mcp")
	b := Binding{
		Argument: Argument{
			Name: extension.Get("name").Text(), WireName: node.Get("name").Text(),
			In: node.Get("in").Text(), Required: node.Get("required").Bool(),
		},
		Parameter:   node,
		Schema:      set.InternNode(node.Get("schema")),
		Description: cmp.Or(extension.Get("description").Text(), description, node.Get("description").Text()),
	}
	if b.In == "querystring" {
		b.In = InQuery
	}
	if m, ok := ChooseMedia(set, node.Get("content")); ok {
		b.Content, b.Schema = new(m), m.Schema
	}
	if node.Get("deprecated").Bool() {
		b.Note = "Deprecated."
	}
	if b.DefaultValue = findDefaultVersion(set, &b); b.DefaultValue != nil {
		b.Required = false
	}
	return b
}

// findDefaultVersion returns the JSON default of a header such as Api-Version, or nil. Without that header a backend fails, or
// uses another version than the one that the spec describes.
func findDefaultVersion(set *schema.Set, b *Binding) []byte {
	if b.In != InHeader {
		return nil
	}
	if name := strings.ToLower(b.WireName); !strings.HasSuffix(name, "version") || strings.HasSuffix(name, "conversion") {
		return nil
	}
	value := set.ResolveSchema(b.Schema).GetKeyword("default")
	if value.Kind() == normalize.Null || value.Text() == "" {
		return nil
	}
	return value.AppendJSON(nil)
}

// isManagedHeader reports whether the body, the transport, the credentials or the configuration determines the header.
func (c *Config) isManagedHeader(name string) bool {
	switch strings.ToLower(name) {
	case "accept", "content-type", "authorization", "proxy-authorization", "accept-encoding",
		"host", "content-length", "transfer-encoding", "connection", "keep-alive", "upgrade", "te", "trailer":
		return true
	}
	return slices.ContainsFunc(c.FixedHeaders, func(fixed string) bool { return strings.EqualFold(fixed, name) })
}

// isCookieName is more permissive than RFC 6265, because servers use names such as "user[id]".
func isCookieName(name string) bool {
	return name != "" && ascii.IsHeaderValue(name) && !strings.ContainsAny(name, "=;, \t")
}

// IsHidden returns the visibility that x-mcp specifies for node, or else inherited.
func IsHidden(node *normalize.Node, inherited bool) bool {
	extension := node.Get("x-mcp")
	if extension.Kind() == normalize.Bool {
		return !extension.Bool()
	}
	if flag := extension.Get("hidden"); flag.Kind() == normalize.Bool {
		return flag.Bool()
	}
	return inherited
}
