package oauthproxy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// Unauthenticated requests cause these fetches, so each resource that they use is bounded.
const (
	maxDocumentBytes     = 16 << 10
	documentTimeout      = 5 * time.Second
	maxConcurrentFetches = 16
	maxCachedDocuments   = 256
	documentCacheTTL     = 5 * time.Minute
)

// documentFetcher fetches and caches client ID metadata documents. It follows no redirect, and uses no HTTP proxy,
// which would resolve the host itself.
type documentFetcher struct {
	transport *http.Transport
	timeout   time.Duration
	slots     *semaphore.Weighted
	cache     *lru.Cache[string, cachedDocument]
}

type cachedDocument struct {
	metadata  clientMetadata
	expiresAt time.Time
}

func newDocumentFetcher(dialer publicDialer) *documentFetcher {
	cache, _ := lru.New[string, cachedDocument](maxCachedDocuments) // fails only for a size below one
	return &documentFetcher{
		transport: &http.Transport{
			DialContext: dialer.dialPublicAddress, DisableKeepAlives: true,
			TLSHandshakeTimeout: documentTimeout, MaxResponseHeaderBytes: maxDocumentBytes,
		},
		timeout: documentTimeout, slots: semaphore.NewWeighted(maxConcurrentFetches), cache: cache,
	}
}

// getMetadata returns the validated document at the URL clientID.
func (f *documentFetcher) getMetadata(ctx context.Context, clientID string) (clientMetadata, error) {
	if cached, ok := f.cache.Get(clientID); ok && time.Now().Before(cached.expiresAt) {
		return cached.metadata, nil
	}
	u := weburl.ParseHTTP(clientID)
	if u == nil || u.Scheme != "https" || !isValidRedirectURI(clientID) || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return clientMetadata{}, newProtocolError("invalid_client", "a client_id URL must use https and have a path, without dot segments, userinfo or fragment")
	}
	body, err := f.fetchDocument(ctx, clientID)
	if err != nil {
		// Only the log has the cause, which could reveal whether a private name exists.
		return clientMetadata{}, fmt.Errorf("%w: %s: %w", newProtocolError("invalid_client",
			"cannot fetch the client's metadata document: client_id must be on a public address, and return status 200 with at most %d bytes within %v",
			maxDocumentBytes, f.timeout), u.Host, err)
	}
	var document struct {
		clientMetadata
		ClientID string `json:"client_id"`
	}
	if json.Unmarshal(body, &document) != nil || document.ClientID != clientID {
		return clientMetadata{}, newProtocolError("invalid_client", "the client's metadata document must be a JSON object whose client_id is its own URL")
	}
	if err := document.validateFields(); err != nil {
		return clientMetadata{}, err
	}
	document.DocumentHost = u.Host
	f.cache.Add(clientID, cachedDocument{document.clientMetadata, time.Now().Add(documentCacheTTL)})
	return document.clientMetadata, nil
}

func (f *documentFetcher) fetchDocument(ctx context.Context, location string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, f.timeout)
	defer cancel()
	if err := f.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.slots.Release(1)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json")
	resp, err := f.transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("status %d", resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxDocumentBytes+1))
	if len(body) > maxDocumentBytes {
		return nil, errors.New("the document is too large")
	}
	return body, err
}
