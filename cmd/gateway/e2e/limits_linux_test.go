//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	megabyte = 1 << 20

	limitsSpec = `{"openapi":"3.1.0","info":{"title":"Limits","version":"1"},"paths":{
		"/rows/{kind}":{"get":{"operationId":"read","parameters":[{"name":"kind","in":"path","required":true,"schema":{"type":"string"}}]}},
		"/rows":{"post":{"operationId":"write","requestBody":{"content":{"application/json":{"schema":{"type":"object","properties":{
			"count":{"type":"integer"},"any":{},"rows":{"type":"array","items":{"type":"object","properties":{"id":{"type":"integer"}}}}}}}}}}}}}`
)

// buildRows returns a JSON array of about size bytes.
func buildRows(size int, id string) string {
	row := `{"id":` + id + `,"text":"` + strings.Repeat("x", 80) + `"}`
	return "[" + strings.Repeat(row+",", size/(len(row)+1)) + row + "]"
}

func startLimitsBackend(t *testing.T) string {
	largeBodies := map[string][]byte{"17": []byte(buildRows(17*megabyte, "1")), "60": []byte(buildRows(60*megabyte, "1"))}
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		kind, megabytes, _ := strings.Cut(filepath.Base(r.URL.Path), "-")
		switch large := largeBodies[megabytes]; kind {
		case "sized":
			w.Header().Set("Content-Length", strconv.Itoa(len(large)))
			fallthrough
		case "chunked":
			_, _ = w.Write(large)
		case "gzip":
			w.Header().Set("Content-Encoding", "gzip")
			compressed := gzip.NewWriter(w)
			for range 2000 {
				if _, err := compressed.Write(bytes.Repeat([]byte(" "), megabyte)); err != nil {
					return
				}
			}
		default:
			_, _ = io.WriteString(w, `"success"`)
		}
	}))
	t.Cleanup(backend.Close)
	return backend.URL
}

// memoryLimit is the ulimit flag that limits a process to 1.5 GB. A process that exceeds the limit crashes.
type memoryLimit string

const (
	dataSegmentLimit memoryLimit = "-d"
	// addressSpaceLimit leaves a heap of 128 to 192 MB, depending on its random base address.
	addressSpaceLimit memoryLimit = "-v"
)

func (c memoryLimit) newGatewayCommand(t *testing.T, args ...string) *exec.Cmd {
	return newCommand(t, "sh", append([]string{"-c", "ulimit " + string(c) + ` 1500000 && exec "$@"`, "sh", getGatewayPath(t)}, args...)...)
}

// callFunc calls a tool and returns the raw response. It is safe for concurrent use.
type callFunc func(id int, tool, arguments string) string

func newCallReader(id int, tool, arguments string) io.Reader {
	prefix := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":`, id, tool)
	return io.MultiReader(strings.NewReader(prefix), strings.NewReader(arguments), strings.NewReader("}}\n"))
}

// startStdioGateway returns responses in arrival order, not by ID, which suffices because concurrent calls are
// identical.
func startStdioGateway(t *testing.T, limit memoryLimit, args []string) (*exec.Cmd, callFunc) {
	cmd := limit.newGatewayCommand(t, args...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	captureStderr(t, cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	responses := bufio.NewReader(out)
	var writeMutex, readMutex sync.Mutex
	return cmd, func(id int, tool, arguments string) string {
		writeMutex.Lock()
		_, _ = io.Copy(in, newCallReader(id, tool, arguments))
		writeMutex.Unlock()
		readMutex.Lock()
		defer readMutex.Unlock()
		response, _ := responses.ReadString('\n')
		return response
	}
}

func startHTTPGateway(t *testing.T, limit memoryLimit, args []string) (*exec.Cmd, callFunc) {
	address := allocateAddress(t)
	cmd := limit.newGatewayCommand(t, append(args, "--listen", address)...)
	startServer(t, cmd, address)
	return cmd, func(id int, tool, arguments string) string {
		response, err := http.Post("http://"+address+"/mcp", "application/json", newCallReader(id, tool, arguments))
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
}

func TestOversizedSpecsAreRejectedUnderMemoryLimit(t *testing.T) {
	const prefix = `{"openapi":"3.1.0","paths":{},"x-data":`
	aliases := bytes.NewBufferString("openapi: 3.1.0\na0: &a0 " + strings.Repeat("x", 100) + "\n")
	for i := range 12 {
		fmt.Fprintf(aliases, "a%d: &a%d [%s]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for _, tc := range []struct{ spec, expected string }{
		{prefix + `"` + strings.Repeat("x", 257*megabyte) + `"}`, "256 MB"},
		{aliases.String(), "256 MB"},
		{prefix + strings.Repeat("[", 600) + strings.Repeat("]", 600) + "}", "512"},
		{prefix + "[" + strings.Repeat("1,", 100*megabyte) + "1]}", "30 million"},
	} {
		spec := filepath.Join(t.TempDir(), "spec")
		if err := os.WriteFile(spec, []byte(tc.spec), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := dataSegmentLimit.newGatewayCommand(t, "tools", "--spec", spec)
		if combinedOutput, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 3 || !strings.Contains(string(combinedOutput), tc.expected) {
			t.Errorf("%v: %.300s; expected %q as a substring", cmd.ProcessState, combinedOutput, tc.expected)
		}
	}
}

// limitCase specifies concurrent identical calls and a substring expected in each response.
type limitCase struct {
	name, tool, arguments, expected string
	concurrency                     int
}

func TestLimitsUnderDataSegmentLimit(t *testing.T) {
	testLimits(t, dataSegmentLimit, []limitCase{
		{"message", "write", `{"rows":` + buildRows(33*megabyte, "1") + `}`, "32 MB", 1},
		{"nesting", "write", `{"any":` + strings.Repeat("[", 129) + strings.Repeat("]", 129) + `}`, "128", 1},
		{"number", "write", `{"count":"` + strings.Repeat("9", 1001) + `"}`, "1,000", 1},
		{"values", "write", `{"any":[` + strings.Repeat("1,", 15e6) + `1]}`, "5 million", 4},
		{"response", "read", `{"kind":"gzip"}`, "64 MB", 8},
		{"jq", "read", `{"kind":"small","_jq":"[range(1e9)]"}`, "_jq", 2},
		{"large calls", "write", `{"rows":` + buildRows(30*megabyte, `"1"`) + `}`, "success", 32},
		{"large responses", "read", `{"kind":"sized-60"}`, "Truncated", 32},
		{"large responses of unknown length", "read", `{"kind":"chunked-60"}`, "Truncated", 32},
	})
}

func TestLimitsScaleDownUnderAddressSpaceLimit(t *testing.T) {
	testLimits(t, addressSpaceLimit, []limitCase{
		{"message", "write", `{"rows":` + buildRows(33*megabyte, "1") + `}`, "32 MB", 1},
		{"values", "write", `{"rows":` + buildRows(20*megabyte, `"1"`) + `}`, "0.5 million", 4},
		{"response", "read", `{"kind":"chunked-60"}`, "20 MB", 8},
		{"jq", "read", `{"kind":"small","_jq":"[range(1e9)]"}`, "_jq", 2},
		{"large calls", "write", `{"rows":` + buildRows(5*megabyte, `"1"`) + `}`, "success", 16},
		{"large strings", "write", `{"any":"` + strings.Repeat("x", 14*megabyte) + `"}`, "success", 16},
		{"large responses", "read", `{"kind":"sized-17"}`, "Truncated", 16},
		{"large responses of unknown length", "read", `{"kind":"chunked-17"}`, "Truncated", 16},
	})
}

func testLimits(t *testing.T, limit memoryLimit, cases []limitCase) {
	spec := filepath.Join(t.TempDir(), "limits.json")
	if err := os.WriteFile(spec, []byte(limitsSpec), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"--spec", spec, "--base-url", startLimitsBackend(t)}
	cases = append(cases, limitCase{"still serving", "read", `{"kind":"small"}`, "success", 1})
	for name, startGateway := range map[string]func(*testing.T, memoryLimit, []string) (*exec.Cmd, callFunc){"stdio": startStdioGateway, "http": startHTTPGateway} {
		t.Run(name, func(t *testing.T) {
			cmd, call := startGateway(t, limit, args)
			for i, tc := range cases {
				start := time.Now()
				var calls sync.WaitGroup
				for n := range tc.concurrency {
					calls.Go(func() {
						if response := call(100*i+n, tc.tool, tc.arguments); !strings.Contains(response, tc.expected) {
							t.Errorf("%s: received %.300s, expected %q as a substring", tc.name, response, tc.expected)
						}
					})
				}
				calls.Wait()
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
				t.Logf("%s x%d: %s, %s", tc.name, tc.concurrency, time.Since(start).Round(time.Millisecond), regexp.MustCompile(`VmHWM.*`).Find(status))
			}
		})
	}
}
