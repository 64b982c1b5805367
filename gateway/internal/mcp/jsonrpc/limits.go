package jsonrpc

import "github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"

const (
	// MaxMessageBytes is the maximum size of one message.
	MaxMessageBytes = 32 << 20
	// MaxCalls is the maximum number of tool calls in flight.
	MaxCalls = 256

	// smallMessageBytes is the size up to which MaxCalls alone bounds memory adequately.
	smallMessageBytes = 256 << 10
)

// NewMessageBudget returns a memory budget for large incoming messages. A call makes up to three copies of one.
func NewMessageBudget() *membudget.Budget { return membudget.New(2*MaxMessageBytes, smallMessageBytes) }

// NewResultBudget returns a memory budget for a wrapped server's unwritten results, equal to that for backend responses.
func NewResultBudget() *membudget.Budget { return membudget.New(192<<20, smallMessageBytes) }
