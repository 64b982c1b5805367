//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// testTimeout bounds every wait. It is long because CI machines are slow.
const testTimeout = 90 * time.Second

// The protocol versions under test: the handshake is initialize in one, and server/discover in the other.
const (
	initializeProtocolVersion = "2025-11-25"
	discoverProtocolVersion   = "2026-07-28"
)

var protocolVersions = []string{initializeProtocolVersion, discoverProtocolVersion}

// sharedTempDirectory contains the files that several tests share.
var sharedTempDirectory string

func TestMain(m *testing.M) {
	var err error
	if sharedTempDirectory, err = os.MkdirTemp("", "gateway-e2e"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(sharedTempDirectory)
	m.Run()
}

// resolveRepositoryPath returns the absolute path of a file in the repository.
func resolveRepositoryPath(t *testing.T, elem ...string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(append([]string{"..", "..", ".."}, elem...)...))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var buildGateway = sync.OnceValues(func() (string, error) { return buildProgram("gateway", "..") })

// buildProgram runs go build with buildArgs, and returns the path of the executable.
func buildProgram(name string, buildArgs ...string) (string, error) {
	path := filepath.Join(sharedTempDirectory, formatExecutableName(name))
	build := exec.Command("go", append([]string{"build", "-o", path}, buildArgs...)...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as in release builds
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, out)
	}
	return path, nil
}

func formatExecutableName(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// getGatewayPath returns the path of the gateway, built once for all tests.
func getGatewayPath(t *testing.T) string {
	t.Helper()
	path, err := buildGateway()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Server ports are below the ephemeral range. An ephemeral port could be assigned to another
// socket during the seconds that a slow server such as Prefect takes to bind it.
const minServerPort, serverPortCount = 20000, 10000

var portCounter atomic.Int64

// allocateAddress returns a loopback host:port that nothing listens on, with a different port on each call.
func allocateAddress(t *testing.T) string {
	t.Helper()
	offset := int64(os.Getpid()) * 257 // separates concurrent test processes
	for range serverPortCount {
		address := fmt.Sprintf("127.0.0.1:%d", minServerPort+(offset+portCounter.Add(1))%serverPortCount)
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	t.Fatalf("none of the %d ports from %d is available", serverPortCount, minServerPort)
	return ""
}

// waitUntil polls condition until it returns true, for at most testTimeout.
func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(testTimeout); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", description)
		}
	}
}

func writeTempFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
