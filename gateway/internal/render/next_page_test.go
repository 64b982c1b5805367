package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
)

func TestNextPageNote(t *testing.T) {
	operation := responsetest.LoadOperation(t, "GET /t", "parameters: [{name: cursor, in: query}, {name: q, in: query}]")
	for _, test := range []struct {
		name, query, cursor string
		rowCount            int
		expectedSuffix      string // "" for no note
	}{
		{"short arguments", "x", "b", 1, `For the next page, call op with {"q":"x","cursor":"b"}`},
		{"long arguments", strings.Repeat("x", maxRepeatedArgumentBytes), "b", 1, `keep the other arguments and set {"cursor":"b"}`},
		{"long cursor", "x", strings.Repeat("b", maxChangedArgumentBytes), 1, ""},
		{"truncated page", "x", "b", 5000, "avoids the gap.\n" + `For the next page, call op with {"q":"x","cursor":"b"}`},
	} {
		call := Call{Operation: operation, Arguments: fmt.Appendf(nil, `{"q":%q}`, test.query)}
		raw := responsetest.NewBackendResponse(200, fmt.Sprintf(`{"items":%s,"next_cursor":%q}`, buildRows(test.rowCount), test.cursor))
		notes := strings.Join(getTextBlocks(t, decodeAndRender(t.Context(), call, raw, Options{}))[1:], "")
		if !strings.HasSuffix(notes, test.expectedSuffix) || (notes == "") != (test.expectedSuffix == "") {
			t.Errorf("%s: notes = %q, expected suffix %q", test.name, notes, test.expectedSuffix)
		}
	}
}
