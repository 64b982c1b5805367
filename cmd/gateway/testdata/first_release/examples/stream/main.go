// Stream shows the coerce package without MCP: it collects the argument text of
// tool calls from a model's streamed deltas and repairs each call once the
// stream has ended.
//
//	go run ./examples/stream
package main

import (
	"fmt"
	"log"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

const searchSchema = `{
	"type": "object",
	"additionalProperties": false,
	"properties": {
		"query":    {"type": "string"},
		"top_k":    {"type": "integer", "minimum": 1},
		"archived": {"type": "boolean"},
		"owners":   {"type": "array", "items": {"type": "integer"}}
	}
}`

// A delta is a piece of one call's arguments. Parallel calls interleave, and a
// piece may end anywhere, even inside a character.
type delta struct {
	call int
	text string
}

var stream = []delta{
	{0, `{"query": "caf` + "\xc3"},
	{1, `{"owners": "[90071992`},
	{0, "\xa9" + `", "top_k": "`},
	{1, `54740993]", "archived": "false"}`},
	{0, `5"}`},
	{2, ``},                // a call without arguments
	{3, `{"query": "unfi`}, // the model ran out of tokens
}

func main() {
	schema, err := coerce.Compile([]byte(searchSchema), nil)
	if err != nil {
		log.Fatal(err)
	}

	var calls [][]byte
	for _, d := range stream {
		for len(calls) <= d.call {
			calls = append(calls, nil)
		}
		calls[d.call] = append(calls[d.call], d.text...)
	}

	for i, arguments := range calls {
		if result, err := schema.RepairArguments(arguments); err != nil {
			fmt.Printf("call %d: answer the model with: %v\n", i, err)
		} else {
			fmt.Printf("call %d: run with %s\n", i, result.JSON)
		}
	}
}
