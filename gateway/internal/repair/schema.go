// Package repair connects package coerce to tool calls: it compiles a tool's schema with the options for the
// tool's effect, and reports the repairs to the client.
package repair

import (
	"bytes"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// Schema returns a tool's compiled input schema. It compiles once, on first use, and is safe for concurrent use.
type Schema func() (*coerce.Schema, error)

// Hints are the annotations of an MCP tool. Each is true only if the tool declares it so.
type Hints struct{ ReadOnly, Destructive bool }

// NewToolSchema returns the schema of a tool that is not an operation. All of its arguments count as a body.
func NewToolSchema(name string, inputSchema []byte, hints Hints) Schema {
	return sync.OnceValues(func() (*coerce.Schema, error) {
		return coerce.Compile(inputSchema, buildToolOptions(name, hints))
	})
}

// NewOperationSchema returns the schema of an operation, with the options for its effect and backend.
// localArguments are consumed by the gateway, so omitting one never widens the call.
func NewOperationSchema(o *openapi.Operation, localArguments ...string) Schema {
	return sync.OnceValues(func() (*coerce.Schema, error) {
		schema, opts := o.InputSchema(), buildOperationOptions(o, localArguments)
		// Detecting the dialect can read every operation, so it is skipped where no date-time or duration needs it.
		opts.LocalMidnight = bytes.Contains(schema, []byte(`"date-time"`)) && o.DistinguishesLocalTimes()
		opts.NumericDurations = bytes.Contains(schema, []byte(`"duration"`)) && o.ReadsSecondsAsDuration()
		return coerce.Compile(schema, opts)
	})
}
