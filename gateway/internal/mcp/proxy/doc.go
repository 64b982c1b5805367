// Package proxy forwards messages between MCP clients and one upstream MCP server, and repairs the arguments of tool calls.
//
// A toolCache stores the server's input schemas. A [Proxy] runs in one of two modes:
//
//   - A stdioRelay serves one client. It forwards lines verbatim, so it depends on very little of the protocol.
//   - A multiplexer serves many callers behind the HTTP front end of package server. It is the upstream's only client,
//     so it performs the handshake and rewrites the ids and progress tokens that could collide.
package proxy
