package response

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response/responsetest"
)

const testMaxBytes = 40_000

func TestNotesAreOrderedByStatusHeadersCallAndBackend(t *testing.T) {
	raw := responsetest.NewBackendResponse(401, `{}`, "X-Request-Id: 7")
	raw.Notes = []string{"backend note"}
	decoded := Decode(responsetest.LoadOperation(t, "POST /t", ""), raw, []string{"call note"}, testMaxBytes)
	if diff := cmp.Diff([]string{"HTTP 401 Unauthorized", "X-Request-Id: 7", "call note", "backend note"}, decoded.Notes); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(Body{Kind: Text, MediaType: "application/json", Data: raw.Body, IsJSON: true}, decoded.Body); diff != "" {
		t.Error(diff)
	}
	if !decoded.IsError || !decoded.IsWrite {
		t.Errorf("IsError = %v, IsWrite = %v, expected both", decoded.IsError, decoded.IsWrite)
	}
}

func TestLocalResponseIsUsableAfterRelease(t *testing.T) {
	local := NewLocal([]byte("two hits"))
	local.HoldUntilWritten(t.Context(), 1<<20)
	local.Release()
	if value, isQuoted := local.Body.EncodeJSON(); string(value) != `"two hits"` || !isQuoted || local.IsError {
		t.Errorf("EncodeJSON() = %s, %v; IsError = %v", value, isQuoted, local.IsError)
	}
}

func TestStreamTruncatedBySizeEndsWithCompleteLine(t *testing.T) {
	stream := responsetest.NewBackendResponse(200, "[1]\n[2]\n[3", "Content-Type: application/x-ndjson")
	stream.Truncated, stream.OpenEnded = true, true
	decoded := Decode(responsetest.LoadOperation(t, "GET /t", ""), stream, nil, 10)
	if text := string(decoded.Body.Data); text != "[1]\n[2]\n" {
		t.Errorf("got %q", text)
	}
}
