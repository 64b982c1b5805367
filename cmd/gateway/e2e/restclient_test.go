//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
)

// restClient sends requests to a service directly, to seed and read its state independently of the gateway.
type restClient struct {
	baseURL    string
	header     http.Header  // sent with every request
	httpClient *http.Client // http.DefaultClient if nil
}

// sendRequest returns the response's status code and body. path is relative to baseURL, and body is JSON or empty.
func (c restClient) sendRequest(ctx context.Context, method, path, body string) (int, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, c.header)
	httpClient := c.httpClient
	if httpClient == nil {
		httpClient = http.DefaultClient
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	responseBody, err := io.ReadAll(response.Body)
	return response.StatusCode, responseBody, err
}

// requireSuccess returns the response body, and fails the test unless the status code is 2xx.
func (c restClient) requireSuccess(t *testing.T, method, path, body string) []byte {
	t.Helper()
	statusCode, responseBody, err := c.sendRequest(t.Context(), method, path, body)
	if err != nil || statusCode/100 != 2 {
		t.Fatalf("%s %s: status %d, error %v, body %s", method, path, statusCode, err, responseBody)
	}
	return responseBody
}

// waitUntilReady polls path until a GET returns 200.
func (c restClient) waitUntilReady(t *testing.T, path string) {
	t.Helper()
	waitUntil(t, "status 200 from "+c.baseURL+path, func() bool {
		statusCode, _, err := c.sendRequest(t.Context(), http.MethodGet, path, "")
		return err == nil && statusCode == http.StatusOK
	})
}

// requestJSON is [restClient.requireSuccess] with the response body decoded as T.
func requestJSON[T any](t *testing.T, client restClient, method, path, body string) T {
	t.Helper()
	return decodeJSON[T](t, client.requireSuccess(t, method, path, body))
}

// decodeJSON decodes the first JSON value of data, which excludes the notes that follow a tool result.
func decodeJSON[T any](t *testing.T, data []byte) T {
	t.Helper()
	var value T
	if err := json.NewDecoder(bytes.NewReader(data)).Decode(&value); err != nil {
		t.Fatalf("decoding %s as %T: %v", data, value, err)
	}
	return value
}
