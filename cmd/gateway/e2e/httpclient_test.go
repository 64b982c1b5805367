//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// httpResponse is an HTTP response with a buffered body.
type httpResponse struct {
	status int
	header http.Header
	body   string
}

// sendHTTP makes one request, with no retries: a POST of message, or a GET without one. headers alternates names and values.
func sendHTTP(ctx context.Context, client *http.Client, url, message string, headers ...string) (httpResponse, error) {
	method := http.MethodPost
	if message == "" {
		method = http.MethodGet
	}
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(message))
	if err != nil {
		return httpResponse{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return httpResponse{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return httpResponse{response.StatusCode, response.Header, string(body)}, err
}

// requireHTTPStatus is [sendHTTP] that fails the test unless the response has the given status.
func requireHTTPStatus(t *testing.T, status int, url, message string, headers ...string) httpResponse {
	t.Helper()
	response, err := sendHTTP(t.Context(), http.DefaultClient, url, message, headers...)
	if err != nil || response.status != status {
		t.Fatalf("%s: received %d %s, %v, expected status %d", url, response.status, response.body, err, status)
	}
	return response
}

// formatCallMessage always uses request ID 1, to detect a server that routes responses by ID across callers.
func formatCallMessage(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}

// getResultText returns the first content block of a successful call, or else the status and body.
func (e httpResponse) getResultText() string {
	var message struct {
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	if json.Unmarshal([]byte(e.body), &message) != nil || message.Result.IsError || len(message.Result.Content) == 0 {
		return fmt.Sprint(e.status, " ", e.body)
	}
	return message.Result.Content[0].Text
}
