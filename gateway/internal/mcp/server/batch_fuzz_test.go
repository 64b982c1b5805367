package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// FuzzBatch checks that the other elements of a batch can neither corrupt its response nor suppress that of a valid request.
func FuzzBatch(f *testing.F) {
	f.Add(formatCall(1, "echo", `{"a":[1]}`))
	f.Add(`7,[],{"jsonrpc":"2.0","id":{},"method":"ping"},{"jsonrpc":"2.0","id":1,"result":{}}`)
	f.Add(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"last"}}`)
	s, tools := newTestServer()
	close(tools.release)
	f.Fuzz(func(t *testing.T, elements string) {
		body := formatBatch(elements, `{"jsonrpc":"2.0","id":"last","method":"ping"}`)
		response := postMessage(t.Context(), s, "/", body)
		output := response.Body.String()
		hasLastResponse := strings.HasSuffix(strings.TrimSpace(output), `{"jsonrpc":"2.0","id":"last","result":{}}]`)
		isValid := gjson.Valid(body) && gjson.Get(body, "#").Int() <= maxBatchMessages
		if !gjson.Valid(output) || hasLastResponse != isValid || (response.Code == http.StatusOK) != isValid {
			t.Fatalf("got %d %s", response.Code, output)
		}
	})
}
