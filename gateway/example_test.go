package gateway_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func Example() {
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "the API got ", r.URL)
	}))
	defer backend.Close()
	spec := []byte(`
openapi: 3.1.0
info: {title: Notes, version: "1"}
paths:
  /search:
    get:
      operationId: search_notes
      parameters:
        - {name: tags, in: query, schema: {type: array, items: {type: string}}}
`)
	ctx := context.Background()
	g, err := gateway.New(ctx, []gateway.API{{SpecData: spec, BaseURL: backend.URL}}, nil)
	if err != nil {
		log.Print(err)
		return
	}
	defer g.Close()

	result, err := g.Call(ctx, "search_notes", []byte(`{"tags": "[\"home\", \"work\"]"}`))
	fmt.Println(result.Text(), err)
	// Output: the API got /search?tags=home&tags=work <nil>
}
