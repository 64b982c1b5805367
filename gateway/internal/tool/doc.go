// Package tool defines the one abstraction for API operations and built-in tools, and the middleware that every
// call passes through. It knows no MCP types, so all transports and the command line share it.
package tool
