// Package audit appends a JSON line for each tool call to a file, with secrets masked. It knows no MCP or OpenAPI types, so
// the tool pipeline and the proxy share it.
package audit
