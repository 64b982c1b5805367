//go:build e2e

package e2e

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// findExecutable looks up name on PATH. A missing executable fails the test, so that CI cannot skip it unnoticed.
func findExecutable(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf(`%s is not on PATH; install it with: eval "$(.ci/tools)"`, name)
	}
	return path
}

// newCommand returns a command that is interrupted when the test ends, and killed after WaitDelay. It has a temporary
// HOME and inherits no GATEWAY_ or XDG_ variables.
func newCommand(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	home := t.TempDir()
	cmd := exec.CommandContext(t.Context(), findExecutable(t, name), args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GATEWAY_") || strings.HasPrefix(v, "XDG_")
	})
	cmd.Env = append(cmd.Env, "HOME="+home, "USERPROFILE="+home, "PYTHONDONTWRITEBYTECODE=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// newGatewayCommand is [newCommand] for the gateway binary.
func newGatewayCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return newCommand(t, getGatewayPath(t), args...)
}

// runCommand runs cmd and returns its stdout. A nonzero exit code fails the test.
func runCommand(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

// syncBuffer is a bytes.Buffer that is safe for concurrent use.
type syncBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (w *syncBuffer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.Write(p)
}

func (w *syncBuffer) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.String()
}

// captureStderr buffers cmd's stderr, and logs it if the test fails.
func captureStderr(t *testing.T, cmd *exec.Cmd) *syncBuffer {
	log := &syncBuffer{}
	cmd.Stderr = log
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("output of %s:\n%s", cmd, log)
		}
	})
	return log
}

// removeVariables deletes the entries of environment whose names start with prefix.
func removeVariables(environment []string, prefix string) []string {
	return slices.DeleteFunc(environment, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
}

// serverProcess is a running server.
type serverProcess struct {
	cmd    *exec.Cmd
	log    *syncBuffer   // stdout and stderr
	exited chan struct{} // closed once cmd.ProcessState is set
}

// startServer starts a [newCommand] and waits until it listens on address.
func startServer(t *testing.T, cmd *exec.Cmd, address string) *serverProcess {
	t.Helper()
	p := &serverProcess{cmd: cmd, log: captureStderr(t, cmd), exited: make(chan struct{})}
	cmd.Stdout = p.log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // an interrupted server reports an error
		close(p.exited)
	}()
	t.Cleanup(func() {
		<-p.exited
		if t.Failed() {
			t.Logf("%s terminated with %s", cmd.Path, cmd.ProcessState)
		}
	})
	waitUntil(t, cmd.Path+" to listen on "+address, func() bool {
		select {
		case <-p.exited:
			t.Fatalf("%s exited before it listened: %s", cmd, cmd.ProcessState)
		default:
		}
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return p
}

// stopAndWait interrupts the server and waits for it to exit.
func (p *serverProcess) stopAndWait() {
	if p.cmd.Cancel() != nil {
		_ = p.cmd.Process.Kill() // it has already exited, or the OS does not support os.Interrupt
	}
	<-p.exited
}

// startUvicorn serves the variable app of a Python file and returns its origin, http://127.0.0.1:PORT.
func startUvicorn(t *testing.T, appFile string, flags ...string) string {
	t.Helper()
	address := allocateAddress(t)
	host, port, _ := strings.Cut(address, ":")
	app := strings.TrimSuffix(filepath.Base(appFile), ".py") + ":app"
	cmd := newCommand(t, "uvicorn", append([]string{app, "--host", host, "--port", port}, flags...)...)
	cmd.Dir = filepath.Dir(appFile)
	startServer(t, cmd, address)
	return "http://" + address
}

// startNotesAPI is [startUvicorn] for examples/fastapi.
func startNotesAPI(t *testing.T) string {
	t.Helper()
	return startUvicorn(t, resolveRepositoryPath(t, "examples", "fastapi", "app.py"))
}
