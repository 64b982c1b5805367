// Package client is the proxy's connection to its upstream MCP server.
//
// A [Transport] carries raw messages to a child process ([ProcessTransport]) or a streamable HTTP endpoint
// ([HTTPTransport]). A [Client] adds the proxy's own requests to that traffic and matches their responses by id.
// A [Handshaker] initializes a connection that HTTP callers share.
package client
