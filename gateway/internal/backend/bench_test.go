//go:build unix

package backend

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const serverProcessVariable = "BACKEND_BENCHMARK_SERVER"

// BenchmarkServer is the child process of BenchmarkSendRequest, which excludes its CPU time. The query is the response
// size in bytes; a response above 2 KB is chunked. It exits when stdin closes.
func BenchmarkServer(b *testing.B) {
	if os.Getenv(serverProcessVariable) == "" {
		b.Skip("started by BenchmarkDo")
	}
	filler := []byte(strings.Repeat(`{"id":4711,"name":"crate 4f1b"},`, 10<<10))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		size, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(filler[:size])
	}))
	defer server.Close()
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func startServerProcess(b *testing.B) (address string) {
	cmd := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkServer$", "-test.benchtime=1x")
	cmd.Env = append(os.Environ(), serverProcessVariable+"=1")
	_, _ = cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() })
	address, _ = bufio.NewReader(stdout).ReadString('\n')
	return strings.TrimSpace(address)
}

func getCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// measureCPUTime runs call from 32 goroutines and reports this process's CPU time per call.
func measureCPUTime(b *testing.B, call func() error) {
	b.ReportAllocs()
	b.SetParallelism(max(1, 32/runtime.GOMAXPROCS(0)))
	start := getCPUTime()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if err := call(); err != nil {
				b.Error(err)
			}
		}
	})
	b.ReportMetric(float64((getCPUTime()-start).Microseconds())/float64(b.N), "cpu-µs/op")
}

func BenchmarkSendRequest(b *testing.B) {
	s := testSetup{schemes: bearerScheme, security: mainRequirement, env: envMap{"GATEWAY_TOKEN": "sk_live_4f9a1c77d2e04b6aa3c15e08"}}
	binding := s.newBinding(b, startServerProcess(b))
	for _, tc := range []struct {
		name, method   string
		sent, received int
	}{
		{"small read", "GET", 0, 64},
		{"small write", "POST", 64, 64},
		{"12KB write", "POST", 12_000, 64},
		{"120KB write", "POST", 120_000, 64},
		{"32KB response", "GET", 0, 32_000},
		{"320KB response", "GET", 0, 320_000},
	} {
		body, query := make([]byte, tc.sent), strconv.Itoa(tc.received)
		b.Run(tc.name, func(b *testing.B) {
			measureCPUTime(b, func() error {
				op, req := buildRequest(binding, tc.method)
				req.Body, req.Query = body, query
				response, err := binding.SendRequest(b.Context(), op, req)
				if err == nil {
					response.Release()
				}
				return err
			})
		})
	}
}
