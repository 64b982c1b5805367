package normalize

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/refs"
)

// A Route is the method and path template of an operation.
type Route struct{ Method, Path string }

// listRoutes returns the routes of the spec in its current state.
func listRoutes(l *refs.Linker) (routes []Route) {
	for _, path := range l.InlineRef(l.Root.GetProperty("paths")).ListProperties() {
		if path.IsExtension() {
			continue
		}
		item := l.InlineRef(path)
		for _, operation := range item.ListProperties() {
			switch operation.Key {
			case "get", "put", "post", "delete", "options", "head", "patch", "trace", "query":
				routes = append(routes, Route{strings.ToUpper(operation.Key), path.Key})
			}
		}
		for _, operation := range item.GetProperty("additionalOperations").ListProperties() {
			routes = append(routes, Route{operation.Key, path.Key})
		}
	}
	return routes
}
