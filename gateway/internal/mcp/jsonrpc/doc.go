// Package jsonrpc reads, writes and classifies MCP's JSON-RPC messages without decoding their payloads.
// It also defines the size and concurrency limits that all transports share.
package jsonrpc
