// Command middleware is an ordinary mcp-go server on stdio, to which one line adds coercion.
//
// Send it a call in which every argument is quoted:
//
//	go run ./examples/middleware < examples/middleware/call.jsonl
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

type shipment struct {
	Order   int64    `json:"order"`
	Express bool     `json:"express"`
	Items   []string `json:"items"`
}

func ship(_ context.Context, _ mcp.CallToolRequest, s shipment) (*mcp.CallToolResult, error) {
	return mcp.NewToolResultText(fmt.Sprintf("order %d: %d items, express %t", s.Order, len(s.Items), s.Express)), nil
}

func newServer() *server.MCPServer {
	s := server.NewMCPServer("warehouse", "1.0.0", server.WithInputSchemaValidation())
	s.AddTool(
		mcp.NewTool("ship", mcp.WithDescription("Ship the items of an order."), mcp.WithInputSchema[shipment]()),
		mcp.NewTypedToolHandler(ship))

	gateway.AddCoercion(s, nil)
	return s
}

func main() {
	if err := server.ServeStdio(newServer()); err != nil {
		log.Fatal(err)
	}
}
