package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/binding"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/plaintext"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

const (
	integerAlias = "type integer = number\n"
	// minBudgetBytes is enough for the comments and the fully elided declaration.
	minBudgetBytes = 1000
	// maxFooterBytes is reserved for the comment that explains how to expand an omitted part.
	maxFooterBytes = 170
	// maxTitleBytes limits the route or path in the first comment.
	maxTitleBytes = 200
	// A description gets 1/descriptionShare of the budget before the types, and the remainder of the budget after them.
	descriptionShare = 7
)

// An Operation is the input of [FormatSignature]. Its schemas belong to one set.
type Operation struct {
	Name string
	// Route and Description are plain text.
	Route, Description string
	Layout             *binding.Layout
	// IsRead adds the local arguments.
	IsRead bool
	// Responses has the preferred media type of each success response.
	Responses []binding.Media
}

// FormatSignature returns the declaration of operation or, unless path is "", of the type at path. The result has at most maxBytes
// or minBudgetBytes, whichever is greater.
func FormatSignature(set *schema.Set, operation Operation, path string, maxBytes int) (string, error) {
	maxBytes = max(maxBytes, minBudgetBytes)
	arguments, response := buildArguments(set, operation.Layout, operation.IsRead), buildResponse(set, operation.Responses)
	if path == "" {
		arguments.path, response.path, response.description = argumentsSegment, responseSegment, ""
		title := plaintext.TruncateText(operation.Route, maxTitleBytes)
		if operation.Layout.Body.IsMergePatch() {
			title += ". " + binding.MergePatchNote
		}
		return formatDeclaration(declaration{
			title: title, description: operation.Description, roots: []*typeNode{arguments, response},
			fragments: []string{"declare const api: {" + formatPropertyName(operation.Name) + "(args: ", "): Promise<", ">}\n"},
		}, maxBytes), nil
	}
	root, err := selectPath(arguments, response, path)
	if err != nil {
		return "", err
	}
	description := plaintext.StripMarkup(root.description, plaintext.MaxDescriptionBytes)
	root.description = ""
	return formatDeclaration(declaration{
		title: plaintext.TruncateText(path+" of "+operation.Name, maxTitleBytes), description: description,
		roots: []*typeNode{root}, fragments: []string{"type Part = ", "\n"},
	}, maxBytes), nil
}

// A declaration is a statement in which fragments of fixed text alternate with the types of roots.
type declaration struct {
	title, description string
	fragments          []string
	roots              []*typeNode
}

func formatDeclaration(d declaration, maxBytes int) string {
	description := collapseWhitespace(joinParagraphs(d.description))
	descriptionBytes := min(len(description), maxBytes/descriptionShare)
	title := formatLineComment(d.title)
	fixedBytes := len(title) + len(formatLineComment("")) + len(strings.Join(d.fragments, "")) + len(integerAlias) + maxFooterBytes
	e := expander{remainingBytes: maxBytes - fixedBytes - descriptionBytes}
	e.expandRoots(d.roots...)

	out := []byte(title)
	if description != "" {
		out = append(out, formatLineComment(plaintext.TruncateText(description, descriptionBytes+max(e.remainingBytes, 0)))...)
	}
	for i, root := range d.roots {
		out = appendNode(append(out, d.fragments[i]...), root)
	}
	out = append(out, d.fragments[len(d.roots)]...)
	if slices.ContainsFunc(e.nodes, func(n *typeNode) bool { return n.text == "integer" }) {
		out = append(out, integerAlias...)
	}
	if e.hasOmissions {
		out = append(out, formatFooter(d.roots, e.nodes)...)
	}
	return string(out)
}

// formatFooter returns the comment that tells how to see omitted parts, with the first example that fits maxFooterBytes.
func formatFooter(roots, nodes []*typeNode) string {
	const text = "Some parts (" + ellipsis + ") and descriptions are omitted. To expand one, pass its path"
	for _, path := range listExamplePaths(roots, nodes) {
		if footer := formatLineComment(text + ", such as " + quoteString(path) + "."); len(footer) <= maxFooterBytes {
			return footer
		}
	}
	return formatLineComment(text + ".")
}

// listExamplePaths returns the continuations of incomplete roots, then the paths of other elided nodes, arguments first.
func listExamplePaths(roots, nodes []*typeNode) (paths []string) {
	for _, root := range roots {
		list := findOutermostList(root)
		// A response has a larger budget as the only root.
		if list.isElided() && root.isResponse && len(roots) > 1 {
			paths = append(paths, root.path)
		} else if list.isElided() {
			paths = append(paths, fmt.Sprintf("%s[%d:]", root.path, root.skippedCount+max(list.revealedCount, 1)))
		}
	}
	for _, isResponse := range []bool{false, true} {
		for _, n := range nodes {
			if n.isResponse == isResponse && n.depth > 0 && n.isElided() {
				paths = append(paths, n.path)
			}
		}
	}
	return paths
}
