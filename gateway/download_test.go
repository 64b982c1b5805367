package gateway_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const fileSpec = `
openapi: 3.1.0
info: {title: t, version: "1"}
paths:
  /file:
    get: {operationId: download}
    put:
      operationId: upload
      requestBody: {content: {application/json: {schema: {type: object, properties: {content: {type: string, format: byte}}}}}}
`

func buildPDF(size int) []byte {
	return append([]byte("%PDF-\x00"), bytes.Repeat([]byte{0xff}, size-6)...)
}

// openFileGateway serves GET with handler, and echoes the body of a PUT.
func openFileGateway(t *testing.T, opts *gateway.Options, handler http.HandlerFunc) *gateway.Gateway {
	baseURL := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			handler(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	return openGateway(t, opts, gateway.API{SpecData: []byte(fileSpec), BaseURL: baseURL, Headers: http.Header{"X-Api-Key": {downloadSecret}}})
}

const downloadSecret = "k3y-0123456789-abcdefghij"

func serveBytes(contentType string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	}
}

// convertFileURL returns the path of a file: URL, or "" if it is invalid.
func convertFileURL(fileURL string) string {
	location, err := url.Parse(fileURL)
	if err != nil {
		return ""
	}
	if runtime.GOOS == "windows" {
		return strings.TrimPrefix(location.Path, "/")
	}
	return location.Path
}

func readDownload(t *testing.T, result gateway.Result) []byte {
	t.Helper()
	content, err := os.ReadFile(convertFileURL(gjson.Get(result.Text(), "url").Str))
	if err != nil || result.IsError {
		t.Fatalf("%v; result = %.300s", err, result.Text())
	}
	return content
}

func TestDownloadIsSavedWhole(t *testing.T) {
	medium, large := buildPDF(300_000), buildPDF(4<<20)
	tests := map[string]struct {
		handler  http.HandlerFunc
		expected []byte
	}{
		"buffered":       {serveBytes("application/pdf", medium), medium},
		"streamed":       {serveBytes("application/pdf", large), large},
		"unknown type":   {serveBytes("application/x-report", large), large},
		"small, chunked": {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(medium) }, medium},
		"compressed": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			compressor := gzip.NewWriter(w)
			_, _ = compressor.Write(large)
			_ = compressor.Close()
		}, large},
	}
	for name, test := range tests {
		g := openFileGateway(t, &gateway.Options{DownloadDir: t.TempDir()}, test.handler)
		result := mustCall(t.Context(), t, g, "download", "")
		if !bytes.Equal(readDownload(t, result), test.expected) || len(result.Text()) > 500 {
			t.Errorf("%s: the file differs from the body; result = %s", name, result.Text())
		}
	}
}

func TestDownloadMasksASecretAcrossChunks(t *testing.T) {
	body := buildPDF(4 << 20)
	copy(body[256<<10-5:], downloadSecret)
	result := mustCall(t.Context(), t, openFileGateway(t, &gateway.Options{DownloadDir: t.TempDir()}, serveBytes("application/pdf", body)), "download", "")
	if bytes.Contains(readDownload(t, result), []byte(downloadSecret)) {
		t.Error("the file contains the secret")
	}
	assertContains(t, result.Text(), "masked")
}

func TestFailedDownloadLeavesNoFile(t *testing.T) {
	for size, expected := range map[int]string{5 << 20: "closed the connection", 1<<30 + 1: "limit of 1 GB"} {
		directory := t.TempDir()
		g := openFileGateway(t, &gateway.Options{DownloadDir: directory}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(size))
			_, _ = w.Write(buildPDF(1 << 20))
		})
		result := mustCall(t.Context(), t, g, "download", "")
		assertContains(t, result.Text(), expected)
		if entries, _ := os.ReadDir(directory); len(entries) > 0 || !result.IsError {
			t.Errorf("size %d: entries = %v, IsError = %v", size, entries, result.IsError)
		}
	}
}

func TestBodyIsSavedOnlyIfTheClientCannotUseIt(t *testing.T) {
	png := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 100_000)...)
	tests := []struct {
		client, contentType string
		body                []byte
		isSaved, isText     bool
	}{
		{"", "application/pdf", buildPDF(100), false, false},
		{"langchain", "application/pdf", buildPDF(100), true, true},
		{"", "image/png", png, true, false},
		{"", "application/x-log", bytes.Repeat([]byte("€"), 2<<20), false, true},
	}
	for _, test := range tests {
		g := openFileGateway(t, &gateway.Options{DownloadDir: t.TempDir(), Client: test.client}, serveBytes(test.contentType, test.body))
		result := mustCall(t.Context(), t, g, "download", "")
		if strings.Contains(result.Text(), "file://") != test.isSaved || (result.Blocks[0].Kind == gateway.TextBlock) != test.isText {
			t.Errorf("%s for %q: kind = %v, text = %.200s", test.contentType, test.client, result.Blocks[0].Kind, result.Text())
		}
	}
}

func TestScriptUploadsBinaryResponseOfAnySize(t *testing.T) {
	for _, size := range []int{100, 100_000, 4 << 20} { // inline, saved after buffering, and streamed to disk
		body := buildPDF(size)
		g := openFileGateway(t, &gateway.Options{DownloadDir: t.TempDir(), Scripts: gateway.ScriptsOn, MaxResultBytes: 1000}, serveBytes("application/pdf", body))
		code := `return JSON.parse(await api.upload({content: await api.download()})).content.length`
		result := mustCall(t.Context(), t, g, gateway.WriteScriptTool, formatScriptArguments(code))
		if expected := fmt.Sprintf("%d\nSucceeded", base64.StdEncoding.EncodedLen(size)); !strings.HasPrefix(result.Text(), expected) {
			t.Errorf("size %d: got %.300q; expected the prefix %q", size, result.Text(), expected)
		}
	}
}

func TestOnlyALocalClientReadsAndSavesDownloads(t *testing.T) {
	directory, body := t.TempDir(), buildPDF(2<<20)
	g := openFileGateway(t, &gateway.Options{DownloadDir: directory, MaxResultBytes: 1 << 20}, serveBytes("application/pdf", body))
	upload := fmt.Sprintf(`{"content":%s}`, gjson.Get(mustCall(t.Context(), t, g, "download", "").Text(), "url").Raw)
	assertContains(t, mustCall(t.Context(), t, g, "upload", upload).Text(), base64.StdEncoding.EncodeToString(body[:300]))

	otherFile := filepath.Join(directory, "notes.txt")
	if err := os.WriteFile(otherFile, []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	assertContains(t, mustCall(t.Context(), t, g, "upload", fmt.Sprintf(`{"content":%q}`, "file:"+otherFile)).Text(), "requires --files-dir")

	for params, expected := range map[string]string{`"name":"download"`: "was not delivered", `"name":"upload","arguments":` + upload: "requires --files-dir"} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp",
			strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`+params+`}}`))
		request.Header.Set("Content-Type", "application/json")
		recorder := httptest.NewRecorder()
		g.ServeHTTP(recorder, request)
		assertContains(t, recorder.Body.String(), expected, `"isError":true`)
	}
}
