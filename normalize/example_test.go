package normalize_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/openapi-mcp/mcp-gateway/normalize"
)

func ExampleParse() {
	doc, err := normalize.Parse(context.Background(), []byte(`
openapi: 3.0.3
info: {title: Shop, version: "1"}
components:
  schemas:
    Count: {type: integer, maximum: "50", nullable: true}
`), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", doc.Root().Get("components").Get("schemas").Get("Count").AppendJSON(nil))
	fmt.Println(doc.Diagnostics())
	// Output:
	// {"type":["integer","null"],"maximum":50}
	// [spec:6: repaired: "maximum" is "50"; read as 50]
}

func ExampleDocument_To30() {
	ctx := context.Background()
	doc, err := normalize.Parse(ctx, []byte(`
openapi: 3.1.0
info: {title: Shop, version: "1"}
components:
  schemas:
    Tags:
      anyOf: [{type: object, propertyNames: {maxLength: 8}}, {type: "null"}]
`), nil)
	if err != nil {
		log.Fatal(err)
	}
	root, losses := doc.To30(ctx)
	if err := root.WriteYAML(os.Stdout); err != nil {
		log.Fatal(err)
	}
	fmt.Println(losses)
	// Output:
	// openapi: "3.0.3"
	// info:
	//   title: Shop
	//   version: "1"
	// components:
	//   schemas:
	//     Tags:
	//       type: object
	//       nullable: true
	// paths: {}
	// [spec:7: lost: "propertyNames" is removed: it needs OpenAPI 3.1]
}
