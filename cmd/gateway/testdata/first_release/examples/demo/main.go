// Demo starts a small REST API, puts the gateway in front of it, and calls it through the official MCP client with
// the quoted arguments that models send. It needs only Go:
//
//	go run ./examples/demo
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

type call struct{ title, tool, arguments string }

var calls = []call{
	{"A number in quotes", "find_rooms", `{"seats":"8"}`},
	{
		"Everything in quotes, and a date in words", "book_room",
		`{"room":"2","day":"March 5, 2027","catering":"yes","guests":"[\"sales\",\"design\"]","budget":"149.50"}`,
	},
	{"All of the arguments as one string", "book_room", `"{\"room\":1,\"day\":\"2027-03-08\"}"`},
	{"What would take a guess is refused, with the reason", "book_room", `{"room":"the big one","day":"03/05/2027"}`},
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()

	received := make(chan string, len(calls))
	api := httptest.NewServer(newAPI(func(request string) { received <- request }))
	defer api.Close()

	// This is `gateway --spec URL --listen 127.0.0.1:PORT`, without its checks of callers.
	g, err := gateway.New(ctx, []gateway.API{{Spec: api.URL + "/openapi.yaml"}}, nil)
	if err != nil {
		return err
	}
	defer g.Close()
	server := httptest.NewServer(g)
	defer server.Close()

	client := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: server.URL}, nil)
	if err != nil {
		return err
	}
	defer session.Close()

	fmt.Fprintln(out, "The gateway made these tools from the API's spec")
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		summary, _, _ := strings.Cut(tool.Description, "\n")
		show(out, tool.Name, summary)
	}
	for _, c := range calls {
		if err := c.run(ctx, session, received, out); err != nil {
			return err
		}
	}
	return nil
}

// run makes the call and shows it from both ends.
func (c call) run(ctx context.Context, session *mcp.ClientSession, received <-chan string, out io.Writer) error {
	fmt.Fprintf(out, "\n%s\n", c.title)
	show(out, "client sent", c.tool+" "+c.arguments)
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
	if err != nil {
		return err
	}
	select {
	case request := <-received:
		show(out, "API received", request)
	default:
		show(out, "API received", "nothing")
	}
	label := "result"
	if result.IsError {
		label = "tool error"
	}
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			show(out, label, block.Text)
			label = ""
		}
	}
	return nil
}

func show(out io.Writer, label, text string) {
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		fmt.Fprintf(out, "  %-13s %s\n", label, line)
		label = ""
	}
}
