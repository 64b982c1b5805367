//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// The programs are those of the first release, unchanged. Their own tests run against the current packages.
func TestFirstReleaseExamplesWork(t *testing.T) {
	root := resolveRepositoryPath(t, "cmd", "gateway", "testdata", "first_release", "examples")
	for _, name := range []string{"demo", "embed", "middleware", "stream"} {
		if log := runCommand(t, newOfflineGoCommand(t, filepath.Join(root, name), "test", "-v")); !strings.Contains(log, "--- PASS") {
			t.Errorf("no test of %s ran:\n%s", name, log)
		}
	}
}
