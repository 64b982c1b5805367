package openapi_test

import (
	"context"
	"fmt"
	"log"
	"maps"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

func Example() {
	doc, err := normalize.Parse(context.Background(), []byte(`
openapi: 3.1.0
info: {title: Library, version: "1"}
servers: [{url: "https://library.example/v1"}]
paths:
  /books/{isbn}:
    patch:
      operationId: books/update
      parameters:
        - {name: isbn, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                copies: {type: [integer, "null"]}
`), nil)
	if err != nil {
		log.Fatal(err)
	}
	api, err := openapi.New(doc, nil)
	if err != nil {
		log.Fatal(err)
	}
	update := api.Operations[0]
	schema, _ := update.PlainSchema()
	fmt.Printf("%s %s\n", update.Name, schema)

	base, err := update.BaseURL(nil)
	if err != nil {
		log.Fatal(err)
	}
	request, err := update.Request(maps.All(map[string][]byte{"isbn": []byte(`"0 14/7"`), "copies": []byte(`3`)}), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %s%s %s\n", request.Method, base, request.Path, request.Body)
	// Output:
	// books_update {"type":"object","properties":{"isbn":{"type":"string"},"copies":{"type":"integer","description":"May be null."}},"required":["isbn"]}
	// PATCH https://library.example/v1/books/0%2014%2F7 {"copies":3}
}
