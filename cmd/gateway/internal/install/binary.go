package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/atomicfile"
)

// findExecutable returns the absolute path of this program. It prefers the path that the program was started by,
// because a package manager's symlink survives upgrades and its versioned target does not.
func findExecutable() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	if found, err := exec.LookPath(os.Args[0]); err == nil && isSameFile(found, running) {
		return filepath.Abs(found)
	}
	return running, nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// getPersistentPath returns the path by which a client can start binary later. It differs from binary only if `go run`
// built it in a temporary directory or the build cache.
func (h Host) getPersistentPath(binary string) string {
	temporary := regexp.MustCompile(`/go-build\d+/b\d+/|/[0-9a-f]{2}/[0-9a-f]{64}-d/[^/]+$`)
	if !temporary.MatchString(filepath.ToSlash(binary)) {
		return binary
	}
	return filepath.Join(h.getStateDirectory(), "bin", filepath.Base(binary))
}

func copyBinary(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(to, content, 0o755)
}
