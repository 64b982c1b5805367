package openapi

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// extensionKeys maps each object type that supports x-mcp to the allowed keys and their value kinds.
var extensionKeys = map[normalize.ExtensionOwner]map[string]normalize.Kind{
	normalize.OwnerPathItem:  {"hidden": normalize.Bool, "readOnly": normalize.Bool},
	normalize.OwnerOperation: {"hidden": normalize.Bool, "readOnly": normalize.Bool, "name": normalize.String, "description": normalize.String},
	normalize.OwnerParameter: {"hidden": normalize.Bool, "name": normalize.String, "description": normalize.String},
}

var errMisplacedExtension = errors.New("x-mcp is supported only on a path item, an operation, and a " +
	"path, query, header or cookie parameter; move it, or remove it with an overlay")

// checkExtensions rejects an x-mcp that would have no effect, because it may be a restriction.
func checkExtensions(doc *normalize.Document, extensions []normalize.Extension) error {
	for _, extension := range extensions {
		if err := checkExtension(extension); err != nil {
			file, line := doc.At(extension.Value)
			return &normalize.Error{File: file, Line: line, Err: err}
		}
	}
	return nil
}

func checkExtension(extension normalize.Extension) error {
	keys, kind := extensionKeys[extension.Owner], extension.Value.Kind()
	switch {
	case keys == nil && schema.IsPresent(extension.Value.Get("protocolVersion")):
		return nil // Redocly's extension of the same name, which documents an MCP server and restricts nothing
	case keys == nil:
		return errMisplacedExtension
	case kind != normalize.Bool && kind != normalize.Object:
		return fmt.Errorf("x-mcp must be an object, true or false, but is %s", formatExtensionValue(extension.Value))
	}
	for key, value := range extension.Value.Members() {
		expected, isKnown := keys[key]
		switch {
		case !isKnown:
			return fmt.Errorf("x-mcp has the unknown key %q; the keys at this level are %s", key, strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
		case expected == normalize.Bool && value.Kind() != expected:
			return fmt.Errorf("x-mcp.%s must be true or false, without quotes, but is %s", key, formatExtensionValue(value))
		case value.Kind() != expected:
			return fmt.Errorf("x-mcp.%s must be a %s, but is %s", key, expected, formatExtensionValue(value))
		}
	}
	return nil
}

func formatExtensionValue(value *normalize.Node) string {
	if value.Kind() >= normalize.Array {
		return "an " + value.Kind().String()
	}
	return fmt.Sprintf("%.60s", value.AppendJSON(nil))
}
