package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/transport"
)

const maxRedirects = 5

// newHTTPClient follows only redirects that keep the method and the origin, so that headers do not leak.
func newHTTPClient() *http.Client {
	return &http.Client{
		Transport: transport.New(nil, http.ProxyFromEnvironment),
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			if len(via) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// sendHTTPRequest sends one HTTP request. header overrides the configured headers.
func (t *HTTPTransport) sendHTTPRequest(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, t.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, t.header)
	maps.Copy(request.Header, header)
	if host := t.header.Get("Host"); host != "" {
		request.Host = host
	}
	return t.client.Do(request)
}

// buildPostHeader returns the headers of a POST. From 2026-07-28 on they mirror the message, and there is no session.
func buildPostHeader(m Outbound, s *httpSession) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + eventStreamType}}
	version := m.GetModernVersion()
	if version == "" {
		s.setHeaders(header)
		return header
	}
	maps.Copy(header, m.ParameterHeaders)
	header.Set(mcp.HeaderProtocolVersion, version)
	header.Set(mcp.HeaderMethod, m.Method)
	if name, ok := m.GetRoutingName(); ok {
		encoded, _ := mcp.EncodeHeaderValue(name) // every string can be encoded
		header.Set(mcp.HeaderName, encoded)
	}
	return header
}

// postWithRenewal posts m and reads the response. If the session has expired, m was not executed and is retried in a new one.
func (t *HTTPTransport) postWithRenewal(ctx context.Context, m Outbound, reader *responseReader) error {
	if m.Method == jsonrpc.MethodInitialize {
		return t.openSession(ctx, m, reader)
	}
	s := t.waitForSession(m.Message)
	err := t.postMessage(ctx, m, s, reader)
	if !errors.Is(err, errSessionExpired) || !m.IsRequest() {
		return err
	}
	if s, err = t.renewSession(s); err != nil {
		return fmt.Errorf("%w, and renewing it failed: %w", errSessionExpired, err)
	}
	return t.postMessage(ctx, m, s, reader)
}

func (t *HTTPTransport) postMessage(ctx context.Context, m Outbound, s *httpSession, reader *responseReader) error {
	header := buildPostHeader(m, s)
	response, err := t.sendHTTPRequest(ctx, http.MethodPost, header, m.Raw)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if reader.onHeader != nil {
		reader.onHeader(response.Header)
	}
	if isEventStream(response) {
		var cursor streamCursor
		err = reader.readStream(ctx, response, &cursor, t.responses)
		if len(reader.pendingIDs) > 0 && cursor.lastID != "" && !reader.modern && !errors.Is(err, jsonrpc.ErrTooLarge) {
			return t.resumeResponse(ctx, reader, &cursor)
		}
		return err
	}
	body, reservation, err := t.responses.ReadAll(ctx, response.Body, jsonrpc.MaxMessageBytes)
	defer reservation.Release()
	switch {
	case err != nil:
		return err
	case len(body) > jsonrpc.MaxMessageBytes:
		return jsonrpc.ErrTooLarge
	case header.Get(mcp.HeaderSessionID) != "" && isSessionExpired(response.StatusCode, body):
		return errSessionExpired
	default:
		return reader.deliverBody(response.StatusCode, body)
	}
}

func isEventStream(response *http.Response) bool {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return mediaType == eventStreamType && response.StatusCode == http.StatusOK
}
