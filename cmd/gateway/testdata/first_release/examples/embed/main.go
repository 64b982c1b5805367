// Command embed serves an API and its MCP tools from one process, on one port:
//
//	ACCESS_TOKEN=change-me go run ./examples/embed
//
// The API is at /api/greeting, and MCP at /mcp.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const spec = `
openapi: 3.1.0
info: {title: Greetings, version: "1"}
paths:
  /greeting:
    get:
      operationId: greet
      summary: Greet someone
      parameters:
        - {name: name, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: The greeting}
`

func greet(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{"greeting": "Hello, " + r.FormValue("name")})
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "address to serve on")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = serve(ctx, listener, os.Getenv("ACCESS_TOKEN"))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, listener net.Listener, token string) error {
	if token == "" {
		return errors.New("set ACCESS_TOKEN to the bearer token that MCP clients must send")
	}
	api := gateway.API{SpecData: []byte(spec), BaseURL: "http://" + listener.Addr().String() + "/api"}
	tools, err := gateway.New(ctx, []gateway.API{api}, nil)
	if err != nil {
		return err
	}
	defer tools.Close()

	// tools is an http.Handler too, but the Service adds the Host, Origin and token checks.
	service, err := gateway.NewService(ctx, tools, &gateway.ServiceOptions{AccessTokens: []string{token}})
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/greeting", greet)
	mux.Handle("/mcp", service)
	mux.Handle("/readyz", service)

	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	server.RegisterOnShutdown(service.Drain)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return server.Shutdown(grace)
}
