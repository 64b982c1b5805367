package builtin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const (
	maxRecordedArguments = 64
	// maxListedArguments applies separately to the arguments that a group of writes shares and to those that differ.
	maxListedArguments = 4
	maxArgumentChars   = 48
)

// A writeOutcome is the label of a line in the list of writes.
type writeOutcome string

const (
	writeSucceeded writeOutcome = "Succeeded"
	writeUncertain writeOutcome = "May have happened, so check before repeating"
	writeFailed    writeOutcome = "Failed"
)

// A scriptWrite is one write that a script requested.
type scriptWrite struct {
	operationName string
	// argumentNames has the path parameters first, since they identify the resource.
	argumentNames []string
	values        map[string]string // truncated JSON, by argument name
	outcome       writeOutcome
}

func newScriptWrite(operation *openapi.Operation, arguments []byte) *scriptWrite {
	write := &scriptWrite{operationName: operation.Name, values: map[string]string{}}
	var pathNames, otherNames []string
	for property := range rawjson.IterateProperties(arguments) {
		name := truncateArgument(rawjson.UnquoteString(property.Name))
		switch {
		case strings.Contains(operation.Path, "{"+name+"}"):
			pathNames = append(pathNames, name)
		case len(otherNames) < maxRecordedArguments:
			otherNames = append(otherNames, name)
		default:
			continue
		}
		write.values[name] = truncateArgument(property.Value)
	}
	write.argumentNames = slices.Concat(pathNames, otherNames)
	return write
}

// truncateArgument returns a short copy, so that the arguments of a finished call can be freed.
func truncateArgument(text []byte) string {
	return truncate.LimitRunes(string(truncate.LimitBytes(text, 8*maxArgumentChars)), maxArgumentChars)
}

// classifyWrite returns writeFailed only if the write was not sent, or the backend rejected it with a 4xx status.
func classifyWrite(result *tool.Response, err error) writeOutcome {
	switch {
	case err != nil && (tool.IsRejection(err) || strings.Contains(err.Error(), backend.UnsentWriteAdvice)):
		return writeFailed
	case err != nil:
		return writeUncertain
	case !result.IsError:
		return writeSucceeded
	case result.Status >= http.StatusBadRequest && result.Status < http.StatusInternalServerError &&
		!slices.Contains(result.Notes, backend.UncertainWriteAdvice+"."):
		return writeFailed
	}
	return writeUncertain
}

// formatWrites returns one line for each combination of outcome and operation, in the order of their first calls.
func formatWrites(writes []*scriptWrite) []string {
	var lines []string
	for remaining := slices.Clone(writes); len(remaining) > 0; {
		first := remaining[0]
		var group []*scriptWrite
		remaining = slices.DeleteFunc(remaining, func(write *scriptWrite) bool {
			isInGroup := write.outcome == first.outcome && write.operationName == first.operationName
			if isInGroup {
				group = append(group, write)
			}
			return isInGroup
		})
		lines = append(lines, fmt.Sprintf("%s: %s", first.outcome, formatWriteGroup(group)))
	}
	return lines
}

// formatWriteGroup states shared arguments once, as in: editIssue(repo="shop") 2 times, with index = 1; 2
func formatWriteGroup(group []*scriptWrite) string {
	var shared, differingNames []string
	for _, name := range listArgumentNames(group) {
		value := group[0].values[name]
		if slices.ContainsFunc(group, func(write *scriptWrite) bool { return write.values[name] != value }) {
			differingNames = append(differingNames, name)
		} else {
			shared = append(shared, name+"="+value)
		}
	}
	if len(shared) > maxListedArguments {
		shared = append(shared[:maxListedArguments], truncate.Ellipsis)
	}
	text := fmt.Sprintf("%s(%s)", group[0].operationName, strings.Join(shared, ", "))
	if len(group) > 1 {
		text += fmt.Sprintf(" %d times", len(group))
	}
	if len(differingNames) > 0 {
		text += ", with " + formatDifferences(group, differingNames[:min(len(differingNames), maxListedArguments)])
	}
	return text
}

func listArgumentNames(group []*scriptWrite) []string {
	var names []string
	for _, write := range group {
		for _, name := range write.argumentNames {
			if len(names) < maxRecordedArguments && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func formatDifferences(group []*scriptWrite, names []string) string {
	var rows []string
	for _, write := range group {
		var values []string
		for _, name := range names {
			values = append(values, cmp.Or(write.values[name], "undefined"))
		}
		rows = append(rows, strings.Join(values, ", "))
	}
	return strings.Join(names, ", ") + " = " + strings.Join(rows, "; ")
}
