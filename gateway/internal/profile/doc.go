// Package profile holds the one table of what MCP clients do with schemas and results, and adapts both to a client.
//
// A profile changes only what a client is shown. Calls are always checked against the full schema, so a client that
// declares another's name gains nothing.
package profile
