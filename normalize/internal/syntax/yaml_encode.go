package syntax

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/oas"
)

// writeMappingEntries encodes one path or component at a time, because the library uses about 40 times the memory of
// its output.
func writeMappingEntries(out *bufio.Writer, properties ValueList, indent string) error {
	for _, property := range properties {
		var inner ValueList
		if property.NodeType == oas.Paths || property.NodeType == oas.Components || property.NodeType&oas.MapOf != 0 {
			inner = property.ListNormalizedChildren()
		}
		var err error
		if property.Kind == Object && len(inner) > 0 && oas.SanitizeComponentName(property.Key) == property.Key && !needsQuotes(property.Key) {
			_, _ = out.WriteString(indent + property.Key + ":\n")
			err = writeMappingEntries(out, inner, indent+"  ")
		} else {
			entry := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{newYAMLString(property.Key), newYAMLNode(property)}}
			err = dumpYAML(out, entry, indent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func dumpYAML(out *bufio.Writer, node *yaml.Node, indent string) error {
	s, err := yaml.Dump(node, yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithUnicode())
	for line := range bytes.Lines(s) {
		if len(line) > 1 {
			_, _ = out.WriteString(indent)
		}
		_, _ = out.Write(line)
	}
	return err
}

func newYAMLNode(v Value) *yaml.Node {
	switch v.Kind {
	case Object:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, property := range v.ListNormalizedChildren() {
			node.Content = append(node.Content, newYAMLString(property.Key), newYAMLNode(property))
		}
		return node
	case Array:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v.ListNormalizedChildren() {
			node.Content = append(node.Content, newYAMLNode(item))
		}
		return node
	case String:
		return newYAMLString(v.Scalar)
	case Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: formatYAMLNumber(v.Scalar)}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: v.Scalar}
	}
}

// formatYAMLNumber formats 1e3 as 1.0e+3, because YAML 1.1 parses shorter forms as strings.
func formatYAMLNumber(number string) string {
	i := strings.IndexAny(number, "eE")
	if i < 0 {
		return number
	}
	mantissa, exponent := number[:i], number[i+1:]
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if exponent[0] != '-' && exponent[0] != '+' {
		exponent = "+" + exponent
	}
	return mantissa + "e" + exponent
}

func newYAMLString(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	if needsQuotes(s) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// needsQuotes reports whether a YAML 1.1 or 1.2 parser would resolve s to another type or change its whitespace.
func needsQuotes(s string) bool {
	switch strings.ToLower(s) {
	case "", "~", "null", "true", "false", "yes", "no", "y", "n", "on", "off", "<<", "=":
		return true
	}
	return strings.ContainsAny(s[:1], "0123456789+-. \t\n") || strings.HasSuffix(s, "\n\n") ||
		strings.ContainsAny(s, "\r\u0085\u2028\u2029")
}

// WriteYAML writes the normalized form of v as YAML that has the same meaning in YAML 1.1 and 1.2.
func WriteYAML(w io.Writer, v Value) error {
	out := bufio.NewWriter(w) // retains the first error for Flush
	if v.Kind == Object {
		if properties := v.ListNormalizedChildren(); len(properties) > 0 {
			return cmp.Or(writeMappingEntries(out, properties, ""), out.Flush())
		}
	}
	return cmp.Or(dumpYAML(out, newYAMLNode(v), ""), out.Flush())
}
