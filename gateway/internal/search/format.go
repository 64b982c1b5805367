package search

import (
	"fmt"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A hit has at most maxHitBytes unless its name and route leave less than minLineBytes for the other lines, so a page
// of five hits is under 2 KB.
const (
	maxHitBytes     = 390
	maxSummaryBytes = 140
	minLineBytes    = 30
)

// FormatHits formats each hit as a line with its name and route, followed by its summary and its required arguments. A
// route is labelled as a read or a write if its method suggests the opposite.
func FormatHits(hits []*openapi.Operation) string {
	if len(hits) == 0 {
		return "No operation matches. Try other words for the action and the resource."
	}
	entries := make([]string, len(hits))
	for i, op := range hits {
		entries[i] = formatHit(op)
	}
	return strings.Join(entries, "\n")
}

func formatHit(op *openapi.Operation) string {
	head := op.Name + ": " + op.Method + " " + op.Path
	if isRead := op.GetEffect().IsRead(); isRead && !op.Safe() {
		head += " (read)"
	} else if !isRead && op.Safe() {
		head += " (write)"
	}
	if op.Deprecated {
		head += " (deprecated)"
	}
	remainingBytes := maxHitBytes - len(head)
	required := formatRequired(op, max(remainingBytes*2/3, minLineBytes))
	summary := formatSummary(getTitle(op), max(min(remainingBytes-len(required), maxSummaryBytes), minLineBytes))
	return head + summary + required
}

func formatRequired(op *openapi.Operation, remainingBytes int) string {
	const label, tail = "\n  required: ", len(" and 100 more")
	var names []string
	size, omitted := len(label)+tail, 0
	for _, argument := range op.Arguments() {
		if !argument.Required {
			continue
		}
		if size += len(argument.Name) + len(", "); size <= remainingBytes || len(names) == 0 {
			names = append(names, argument.Name)
		} else {
			omitted++
		}
	}
	switch {
	case len(names) == 0:
		return ""
	case omitted > 0:
		return fmt.Sprintf("%s%s and %d more", label, strings.Join(names, ", "), omitted)
	}
	return label + strings.Join(names, ", ")
}

// formatSummary formats title as one line. It strips leading slashes from words, so that a route in title cannot be
// mistaken for a hit.
func formatSummary(title string, remainingBytes int) string {
	const indent = "\n  "
	parts := strings.Fields(title)
	for i, part := range parts {
		if parts[i] = strings.TrimLeft(part, "/"); parts[i] == "" {
			parts[i] = "or"
		}
	}
	line := strings.Join(parts, " ")
	if line == "" {
		return ""
	}
	if len(indent)+len(line) > remainingBytes {
		line = truncate.LimitBytes(line, remainingBytes-len(indent)-len(truncate.Ellipsis)) + truncate.Ellipsis
	}
	return indent + line
}
