package server

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func BenchmarkCall(b *testing.B) {
	s, _ := newTestServer()
	line := formatCall(1, "echo", `{"n":1}`)
	b.Run("http", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if w := postMessage(b.Context(), s, "/mcp", line, "Mcp-Protocol-Version", "2025-11-25"); w.Code != http.StatusOK {
				b.Fatal(w.Body)
			}
		}
	})
	b.Run("stdio", func(b *testing.B) {
		b.ReportAllocs()
		input, client := io.Pipe()
		output, serverOutput := io.Pipe()
		defer client.Close()
		go func() { _ = s.ServeStdio(b.Context(), input, serverOutput) }()
		request, response := []byte(line+"\n"), make([]byte, 1024)
		for b.Loop() {
			_, _ = client.Write(request)
			if size, _ := output.Read(response); !strings.Contains(string(response[:size]), `"result"`) {
				b.Fatal(string(response))
			}
		}
	})
}
