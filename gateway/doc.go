// Package gateway serves the operations of OpenAPI specs as MCP tools.
//
// [New] loads the specs. The result serves clients on stdio ([Gateway.ServeStdio]) or as an [net/http.Handler]
// ([NewService]), and runs calls directly ([Gateway.Call]). All of them share the pipeline in pipeline.go: look up the
// tool, authorize, repair the arguments by its schema, build the request, add credentials, send, render the response.
//
// The package also puts that repair in front of other servers: as middleware for mcp-go, and as a
// [Proxy] for a server in any language.
package gateway
