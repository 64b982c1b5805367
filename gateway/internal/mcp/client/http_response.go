package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
)

// drainTimeout is how long a stream is read after its response. If it closes in that time, the connection is reusable.
const drainTimeout = 100 * time.Millisecond

// responseReader delivers the messages in the HTTP response to one POST.
type responseReader struct {
	receive    func(Inbound)
	onHeader   func(http.Header) // may be nil
	requestID  []byte
	modern     bool
	pendingIDs [][]byte
}

func newResponseReader(m jsonrpc.Message, receive func(Inbound)) *responseReader {
	r := &responseReader{receive: receive, modern: m.GetModernVersion() != ""}
	// A legacy server may send any message of the session on any open stream.
	if r.modern {
		r.requestID = m.ID
	}
	for _, part := range m.SplitBatch() {
		if part.IsRequest() {
			r.pendingIDs = append(r.pendingIDs, part.ID)
		}
	}
	return r
}

// deliverMessage passes m to receive, and reports whether responses are still pending.
func (r *responseReader) deliverMessage(m jsonrpc.Message) bool {
	// A server that rejects a request before parsing it cannot echo the id, but the POST identifies the request.
	if m.Error != nil && len(r.pendingIDs) == 1 && jsonrpc.NormalizeID(m.ID) != jsonrpc.NormalizeID(r.pendingIDs[0]) {
		m = jsonrpc.WithID(m, r.pendingIDs[0])
	}
	for _, part := range m.SplitBatch() {
		if part.IsResponse() {
			r.pendingIDs = slices.DeleteFunc(r.pendingIDs, func(id []byte) bool { return jsonrpc.NormalizeID(id) == jsonrpc.NormalizeID(part.ID) })
		}
	}
	r.receive(Inbound{Message: m, OriginID: r.requestID})
	return len(r.pendingIDs) > 0
}

func (r *responseReader) readStream(ctx context.Context, response *http.Response, cursor *streamCursor, budget *membudget.Budget) error {
	meter := budget.NewMeter(ctx, response.Body, jsonrpc.MaxMessageBytes)
	defer meter.Release()
	err := cursor.readEvents(meter, func(data []byte) bool {
		defer meter.Release()
		return r.deliverMessage(jsonrpc.ParseOrOpaque(jsonrpc.RemoveLineBreaks(data)))
	})
	if err == nil {
		timer := time.AfterFunc(drainTimeout, func() { response.Body.Close() })
		defer timer.Stop()
		_, _ = io.Copy(io.Discard, response.Body)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// deliverBody delivers a JSON-RPC body with any status. Any other body may echo a credential, so errors omit it.
func (r *responseReader) deliverBody(status int, body []byte) error {
	m := jsonrpc.ParseOrOpaque(jsonrpc.RemoveLineBreaks(body))
	accepted := status/100 == 2
	switch {
	case len(r.pendingIDs) > 0 && (accepted && m.HasResponses() || m.GetErrorCode() != 0):
		r.deliverMessage(m)
		return nil
	case !accepted:
		return statusError(status)
	case len(r.pendingIDs) > 0:
		return fmt.Errorf("returned HTTP %d without a JSON-RPC response; is this its MCP endpoint?", status)
	default:
		return nil
	}
}

// statusError is an HTTP error status without a JSON-RPC error.
type statusError int

func (e statusError) Error() string {
	message := fmt.Sprintf("returned HTTP %d %s", int(e), http.StatusText(int(e)))
	switch {
	case e == http.StatusUnauthorized || e == http.StatusForbidden:
		return message + "; give wrap the server's credentials with --header"
	case e == http.StatusNotFound || e == http.StatusMethodNotAllowed:
		return message + "; the URL must be a streamable HTTP endpoint, which often ends in /mcp"
	case e/100 == 3:
		return message + "; a redirect to another origin or method is not followed, so give the final URL"
	default:
		return message
	}
}
