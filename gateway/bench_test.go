package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// buildOrderCall returns a call of create_order with that many lines, typed or with the array sent as a string.
func buildOrderCall(lines int, quoted bool) string {
	list := "[" + strings.Repeat(`{"qty":2,"price":19.5},`, lines-1) + `{"qty":1}]`
	if quoted {
		list = fmt.Sprintf("%q", list)
	}
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"create_order","arguments":{"lines":` + list + "}}}\n"
}

func startSilentBackend(b *testing.B) string {
	return startServer(b, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `{"id":7}`)
	})
}

// BenchmarkCall times whole calls, one at a time. The loopback backend's work is included.
func BenchmarkCall(b *testing.B) {
	g := openGateway(b, nil, gateway.API{Spec: shopSpec, BaseURL: startSilentBackend(b)})
	serverIn, in := io.Pipe()
	defer in.Close()
	out, serverOut := io.Pipe()
	go func() { serverOut.CloseWithError(g.ServeStdio(b.Context(), serverIn, serverOut)) }()
	answers := bufio.NewReader(out)

	onStdio := func(message string) string {
		_, _ = io.WriteString(in, message)
		answer, _ := answers.ReadString('\n')
		return answer
	}
	onHTTP := func(message string) string {
		r, w := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(message)), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/json")
		g.ServeHTTP(w, r)
		return w.Body.String()
	}
	for _, way := range []struct {
		name   string
		send   func(string) string
		quoted bool
	}{{"stdio", onStdio, false}, {"stdio-quoted", onStdio, true}, {"http", onHTTP, false}} {
		for _, lines := range []int{5, 5000, 50_000} {
			message := buildOrderCall(lines, way.quoted)
			b.Run(fmt.Sprintf("%s/lines=%d", way.name, lines), func(b *testing.B) {
				b.SetBytes(int64(len(message)))
				for b.Loop() {
					if answer := way.send(message); !strings.Contains(answer, `{\"id\":7}`) {
						b.Fatal(answer)
					}
				}
			})
		}
	}
}

// BenchmarkReload times what a reload costs: reading a spec, building its catalog and listing its tools.
func BenchmarkReload(b *testing.B) {
	for _, operations := range []int{1000, 10_000} {
		spec := buildSpecOfSize(operations)
		b.Run(fmt.Sprintf("operations=%d", operations), func(b *testing.B) {
			for b.Loop() {
				g, err := gateway.New(b.Context(), []gateway.API{{SpecData: spec}}, &gateway.Options{Tools: gateway.ToolsAll, ListOnly: true})
				if err != nil || len(g.Tools(b.Context())) != operations {
					b.Fatal(err)
				}
				g.Close()
			}
		})
	}
}
