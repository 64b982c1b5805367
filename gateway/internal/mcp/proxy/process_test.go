//go:build unix

package proxy

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// startScript runs a shell script as the server. groupPipe, its descriptor 3, reaches EOF when all its processes have exited.
func startScript(t *testing.T, script string, stderr io.Writer) (p *Proxy, groupPipe *os.File) {
	t.Helper()
	groupPipe, writeEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writeEnd.Close()
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Stderr, cmd.ExtraFiles = stderr, []*os.File{writeEnd}
	if p, err = StartCommand(cmd, newTestOptions()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Close()
		groupPipe.Close()
	})
	return p, groupPipe
}

func assertProcessGroupExited(t *testing.T, groupPipe *os.File) {
	t.Helper()
	_ = groupPipe.SetReadDeadline(time.Now().Add(testTimeout))
	if _, err := io.ReadAll(groupPipe); err != nil {
		t.Errorf("a process is left: %v", err)
	}
}

func getExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

func TestChildOutputStderrAndStatusArrive(t *testing.T) {
	var stdout, stderr bytes.Buffer
	p, _ := startScript(t, `cat; echo last; echo trouble >&2; exit 7`, &stderr)
	input := strings.Repeat(changedLine+"\n", 5000)
	err := p.ServeStdio(t.Context(), strings.NewReader(input), &stdout)
	if getExitCode(err) != 7 || stdout.String() != input+"last\n" || stderr.String() != "trouble\n" {
		t.Errorf("error %v, %d bytes of output, stderr %q", err, stdout.Len(), &stderr)
	}
}

func TestChildExitStopsRelayAndProcessGroup(t *testing.T) {
	t.Parallel()
	p, groupPipe := startScript(t, `(trap '' TERM; echo ready; exec sleep 60) & read -r _; exit 3`, nil)
	client := serveStdio(t, p)
	client.expectLines("ready")
	client.sendLine(listLine)
	if err := client.waitForExit(); getExitCode(err) != 3 {
		t.Errorf("actual %v", err)
	}
	assertProcessGroupExited(t, groupPipe)
}

func TestSignalsReachTheChild(t *testing.T) {
	p, groupPipe := startScript(t, `trap 'echo usr1' USR1; trap 'exit 9' TERM; sleep 60 & echo ready; wait; wait`, nil)
	client := serveStdio(t, p)
	client.expectLines("ready")
	p.SendSignal(syscall.SIGUSR1)
	client.expectLines("usr1")
	p.SendSignal(syscall.SIGTERM)
	if err := client.waitForExit(); getExitCode(err) != 9 {
		t.Errorf("actual %v", err)
	}
	assertProcessGroupExited(t, groupPipe)
}

func TestChildThatIgnoresEOFIsStopped(t *testing.T) {
	t.Parallel()
	p, groupPipe := startScript(t, `sleep 60 & wait`, nil)
	err := p.ServeStdio(t.Context(), strings.NewReader(""), io.Discard)
	if err == nil || err.Error() != "signal: terminated" {
		t.Errorf("actual %v", err)
	}
	assertProcessGroupExited(t, groupPipe)
}

func TestMissingProgramIsNamed(t *testing.T) {
	_, err := StartCommand(exec.Command("no-such-mcp-server"), newTestOptions())
	if !errors.Is(err, exec.ErrNotFound) || !strings.Contains(err.Error(), "no-such-mcp-server") {
		t.Errorf("actual %v", err)
	}
}

func TestSignalStopsRelayWithStalledClient(t *testing.T) {
	t.Parallel()
	p, _ := startScript(t, `trap 'exit 5' TERM; echo ready; while :; do sleep 1; done`, nil)
	in, client := io.Pipe()
	defer client.Close()
	if err := p.ServeStdio(t.Context(), in, newStalledWriter(t, func() { p.SendSignal(syscall.SIGTERM) })); getExitCode(err) != 5 {
		t.Errorf("actual %v", err)
	}
}
