package gateway_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const stressSpec = `
openapi: 3.1.0
info: {title: Stress, version: "%d"}
security: [{oauth: []}]
components:
  securitySchemes:
    oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {}}}}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
    fault: {name: fault, in: query, schema: {type: string}}
paths:
  /calls/{id}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/fault"}]
    get: {operationId: read}
    delete: {operationId: remove}
    post: {operationId: write, requestBody: {content: {application/json: {schema: {type: object, properties: {pad: {type: string}}}}}}}
  /lists/{id}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/fault"}]
    get: {operationId: list, parameters: [{name: page, in: query, schema: {type: integer}}]}
  /files/{id}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/fault"}]
    get: {operationId: download, parameters: [{name: size, in: query, schema: {type: integer}}]}
`

const (
	stressPageCount = 3
	stressTokenText = "stress-access-token-"
	stallDuration   = 200 * time.Millisecond
)

// faultInjectingBackend serves a new spec at each fetch, and injects the fault that a call requests, once.
type faultInjectingBackend struct {
	specCount, tokenCount, killCount atomic.Int64
	// These are indexed by call ID. writeCounts has the writes that were authorized.
	writeCounts []atomic.Int32
	hasFaulted  []atomic.Bool
}

func newFaultInjectingBackend(callCount int) *faultInjectingBackend {
	return &faultInjectingBackend{writeCounts: make([]atomic.Int32, callCount), hasFaulted: make([]atomic.Bool, callCount)}
}

func (b *faultInjectingBackend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	switch route, rest, _ := strings.Cut(r.URL.Path[1:], "/"); route {
	case "spec":
		fmt.Fprintf(w, stressSpec, b.specCount.Add(1))
	case "token":
		fmt.Fprintf(w, `{"access_token":"%s%08d","token_type":"bearer","expires_in":2}`, stressTokenText, b.tokenCount.Add(1))
	default:
		id, _ := strconv.Atoi(rest)
		b.serveCall(w, r, route, id)
	}
}

func (b *faultInjectingBackend) serveCall(w http.ResponseWriter, r *http.Request, route string, id int) {
	fault, body := stressFault(r.URL.Query().Get("fault")), buildStressBody(w.Header(), r, route, id)
	isFirstPage := route == "lists" && !r.URL.Query().Has("page")
	if fault != faultTruncateAlways && (isFirstPage || b.hasFaulted[id].Swap(true)) {
		fault = faultNone
	}
	if fault == faultUnauthorized || !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer "+stressTokenText) {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if r.Method != http.MethodGet {
		b.writeCounts[id].Add(1)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	switch fault {
	case faultStall, faultCancel:
		select {
		case <-time.After(stallDuration):
		case <-r.Context().Done():
		}
	case faultReset:
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
		return
	case faultTruncate, faultTruncateAlways:
		body = body[:len(body)-2]
	case faultKill:
		b.killCount.Add(int64(killChildProcesses()))
	default:
	}
	_, _ = io.WriteString(w, body)
}

// buildStressBody returns a body that identifies the call, and sets its headers.
func buildStressBody(header http.Header, r *http.Request, route string, id int) string {
	switch route {
	case "files":
		size, _ := strconv.Atoi(r.URL.Query().Get("size"))
		header.Set("Content-Type", "application/pdf")
		return buildStressFile(id, size)
	case "lists":
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		if page = max(page, 1); page < stressPageCount {
			header.Set("Link", fmt.Sprintf("<%s?page=%d>; rel=next", r.URL.Path, page+1))
		}
		return fmt.Sprintf(`["%d.%d"]`, id, page)
	}
	return fmt.Sprintf(`{"own":%d}`, id)
}

func buildStressFile(id, size int) string {
	return "%PDF-\x00" + strings.Repeat(fmt.Sprintf("%09d\xff", id), size/10)
}
