package builtin

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/catalog"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

// findNamedOperations returns the operations whose tool name, operationId or route consists of words of arguments, which
// may be malformed JSON or a script.
func (c Config) findNamedOperations(_ context.Context, arguments []byte) (operations []*tool.Operation) {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	isPresent := map[string]bool{} // has only the catalog's words, so that its size does not depend on arguments
	for _, t := range c.Catalog.Tools {
		for word := range strings.FieldsFuncSeq(t.Name+" "+t.ID+" "+t.Method+" "+t.Path, isSeparator) {
			isPresent[word] = false
		}
	}
	for word := range bytes.FieldsFuncSeq(arguments, isSeparator) {
		if wasPresent, isKnown := isPresent[string(word)]; isKnown && !wasPresent {
			isPresent[string(word)] = true
		}
	}
	isNamed := func(name string) bool {
		for word := range strings.FieldsFuncSeq(name, isSeparator) {
			if !isPresent[word] {
				return false
			}
		}
		return name != ""
	}
	for _, t := range c.Catalog.Tools {
		if isPresent[t.Name] || isNamed(t.ID) || isPresent[t.Method] && isNamed(t.Path) {
			operations = append(operations, t)
		}
	}
	return operations
}

// findDispatchTargets returns the operation in the name argument, which may also be an operationId or a route. For
// arguments that still need repair, it returns every operation that they name.
func (c Config) findDispatchTargets(ctx context.Context, arguments []byte) []*tool.Operation {
	if target, err := c.Catalog.FindTool(ctx, gjson.GetBytes(arguments, "name").Str); err == nil {
		return []*tool.Operation{target}
	}
	return c.findNamedOperations(ctx, arguments)
}

// NeedsMissingSpec reports whether a call of the named tool may depend on a spec that operations has not loaded. An operationId
// or a route does, because the missing spec may have it too.
func NeedsMissingSpec(operations *catalog.Catalog, toolName string, arguments []byte) bool {
	if operations.LoadError == nil {
		return false
	}
	switch toolName {
	case StatusToolName:
		return true
	case describeToolName, readToolName, writeToolName:
		return operations.GetTool(gjson.GetBytes(arguments, "name").Str) == nil
	case ReadScriptToolName, WriteScriptToolName:
		isMentioned := func(spec catalog.Spec) bool {
			return spec.LoadError != nil && bytes.Contains(arguments, []byte(spec.Name))
		}
		if slices.ContainsFunc(operations.Specs, isMentioned) {
			return true
		}
	}
	return len(operations.Tools) == 0
}
