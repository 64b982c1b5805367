//go:build e2e && peers

// Librarydriver lets "make bench-features" measure the Go library in a process of its own. It reads tools/call and
// tools/list requests from stdin, runs each params.count times, and responds with the last result.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

type request struct {
	ID     int64
	Method string
	Params struct {
		Name      string
		Arguments json.RawMessage
		Count     int
	}
}

func main() {
	gateway.RunJQChild()
	configPath, role := flag.String("config", "", "JSON config file"), flag.String("role", "", "role of every call")
	flag.Parse()
	g, err := newGateway(*configPath, *role)
	if err == nil {
		err = serveRequests(g)
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func newGateway(configPath, role string) (*gateway.Gateway, error) {
	var config struct {
		Spec, Client string
		BaseURL      string `json:"base-url"`
		AuditLog     string `json:"audit-log"`
		DownloadDir  string `json:"download-dir"`
		Tools        gateway.ToolMode
		Structured   bool
		Roles        []gateway.Role
	}
	content, err := os.ReadFile(configPath)
	if err := cmp.Or(err, json.Unmarshal(content, &config)); err != nil {
		return nil, err
	}
	return gateway.New(context.Background(), []gateway.API{{Spec: config.Spec, BaseURL: config.BaseURL}}, &gateway.Options{
		Tools: config.Tools, Client: config.Client, Structured: config.Structured, AuditLog: config.AuditLog,
		DownloadDir: config.DownloadDir, Roles: config.Roles, Role: role, JQ: gateway.ChildJQ(), Scripts: gateway.ScriptsAuto,
	})
}

func serveRequests(g *gateway.Gateway) error {
	decoder, encoder := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var r request
		err := decoder.Decode(&r)
		var result any
		switch r.Method {
		case "tools/call":
			result, err = repeatCall(g, r)
		case "tools/list":
			result = repeatList(g, r.Params.Count)
		}
		if err == nil && r.ID != 0 {
			err = encoder.Encode(map[string]any{"id": r.ID, "result": result})
		}
		if err != nil {
			return err
		}
	}
}

// repeatCall fails unless all results have the same size, since only the last one is verified.
func repeatCall(g *gateway.Gateway, r request) (last gateway.Result, _ error) {
	for index := range r.Params.Count {
		result, err := g.Call(context.Background(), r.Params.Name, r.Params.Arguments)
		if err != nil || result.IsError {
			return result, err
		}
		if index > 0 && len(result.Blocks[0].Data) != len(last.Blocks[0].Data) {
			return result, fmt.Errorf("%s returned %.300s after %.300s", r.Params.Name, result.Text(), last.Text())
		}
		last = result
	}
	return last, nil
}

// repeatList returns the input schemas of the last list, by tool name.
func repeatList(g *gateway.Gateway, count int) map[string]json.RawMessage {
	var tools []gateway.Tool
	for range count {
		tools = g.Tools(context.Background())
	}
	schemas := map[string]json.RawMessage{}
	for _, tool := range tools {
		schemas[tool.Name] = tool.InputSchema
	}
	return schemas
}
