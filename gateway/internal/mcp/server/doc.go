// Package server implements the server side of MCP's transports.
//
// A transport (stdio, streamable HTTP or HTTP+SSE) parses the envelope, applies the limits and passes a [Request] to a
// [Handler]. [HTTPFrontend] implements both HTTP transports for any Handler, including the proxy's.
//
// [Server] is the Handler for a set of [Tools]. mcp-go implements its protocol logic: versions, handshakes, errors and
// result metadata. Payloads bypass mcp-go, which decodes a call at least five times and rounds large integers: arguments
// are extracted before it parses a message, and tool lists and call results are encoded here in one pass. A
// plain call, which needs none of that logic, bypasses mcp-go entirely.
package server
