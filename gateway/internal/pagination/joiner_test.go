package pagination

import (
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
)

// FuzzJoinPages checks that any pages give an error, or valid JSON with the reported number of items.
func FuzzJoinPages(f *testing.F) {
	operation := responsetest.LoadOperation(f, "GET /t", `parameters: [{name: cursor, in: query, schema: {type: string}},
		{name: page, in: query, schema: {type: integer}}, {name: offset, in: query}, {name: starting_after, in: query}]`)
	getInputSchema := sync.OnceValue(func() []byte {
		schema, _ := operation.PlainSchema()
		return schema
	})
	f.Add(`</t?page=2>; rel=next`, ` [{"id":1},2] `, `[{"id":1},3]`)
	f.Add("", `{"a":{"rows":[1]},"meta":{"next_cursor":"b"},"total":3}`, `{"a":{"rows":[2]},"has_more":true}`)
	f.Add("", `{"links":[{"rel":"next","href":"/t?offset=1"}]}`, `{"data":[{"id":"a"}],"pages":2}`)
	f.Add("", `[`, `[INFO] text`)
	f.Fuzz(func(t *testing.T, link, firstBody, secondBody string) {
		joiner, arguments := NewJoiner(operation, getInputSchema), []byte(`{}`)
		for _, body := range []string{firstBody, secondBody} {
			page := response.Decode(operation, responsetest.NewBackendResponse(200, body, "Link: "+link), nil, 40_000)
			if next := FindNextPage(operation, arguments, page, getInputSchema); next != nil && !gjson.ValidBytes(next.Arguments) {
				t.Fatalf("next arguments = %s", next.Arguments)
			}
			if joiner.AddPage(arguments, page) != nil {
				return
			}
			items := joiner.EncodeItems()
			if !gjson.ValidBytes(joiner.EncodeBody()) || !gjson.ValidBytes(items) || len(gjson.ParseBytes(items).Array()) != joiner.itemCount {
				t.Fatalf("body = %s, items = %s, itemCount = %d", joiner.EncodeBody(), items, joiner.itemCount)
			}
			if joiner.GetNextPage() == nil {
				return
			}
			link, arguments = "", joiner.GetNextPage().Arguments
		}
	})
}
