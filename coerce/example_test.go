package coerce_test

import (
	"fmt"
	"log"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func Example() {
	schema, err := coerce.Compile([]byte(`{
		"type": "object",
		"additionalProperties": false,
		"properties": {
			"limit": {"type": "integer", "maximum": 100},
			"tags":  {"type": "array", "items": {"type": "string"}},
			"since": {"type": "string", "format": "date-time"}
		}
	}`), nil)
	if err != nil {
		log.Fatal(err)
	}

	result, err := schema.RepairArguments([]byte(`{"limit": "5", "tags": "['a', 'b']", "since": "2027-01-02"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(result.JSON))
	for _, repair := range result.Repairs {
		if repair.ChangesMeaning() {
			fmt.Println(repair)
		}
	}

	_, err = schema.RepairArguments([]byte(`{"limit": 500, "tag": ["a"]}`))
	fmt.Println(err)

	// Output:
	// {"limit":5,"tags":["a","b"],"since":"2027-01-02T00:00:00Z"}
	// since: had no time, so midnight UTC was added
	// Invalid arguments (2 problems):
	// - limit: expected an integer (at most 100); received 500. Send a smaller number.
	// - tag: expected no property of this name (known: limit, tags, since); received ["a"]. Did you mean "tags"? Rename or remove it.
}
