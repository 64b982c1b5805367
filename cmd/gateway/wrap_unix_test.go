//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestWrapPropagatesExitAndLeavesNoProcess(t *testing.T) {
	// Each script starts a process that would outlive it, and that keeps stderr open while it lives.
	const start = `(trap '' HUP INT TERM; echo ready; exec sleep 60 >/dev/null) & `
	for name, tt := range map[string]struct {
		script   string
		signal   syscall.Signal
		expected string
	}{
		"handled":         {`trap 'exit 9' TERM; ` + start + `wait`, syscall.SIGTERM, "exit status 9"},
		"terminated":      {start + `wait`, syscall.SIGTERM, "signal: terminated"},
		"another signal":  {start + `wait`, syscall.SIGUSR1, fmt.Sprint("exit status ", 128+int(syscall.SIGUSR1))},
		"gateway is lost": {start + `wait`, syscall.SIGKILL, "signal: killed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stderr, stderrWriter, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer stderr.Close()
			wrap := exec.CommandContext(t.Context(), "gateway", "wrap", "--", "sh", "-c", tt.script)
			wrap.Stderr = stderrWriter
			_, _ = wrap.StdinPipe() // stays open
			stdout, _ := wrap.StdoutPipe()
			if err := wrap.Start(); err != nil {
				t.Fatal(err)
			}
			stderrWriter.Close()
			if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "ready\n" {
				t.Fatalf("actual %q, %v", line, err)
			}

			_ = wrap.Process.Signal(tt.signal)
			if actual := fmt.Sprint(wrap.Wait()); actual != tt.expected {
				t.Errorf("actual %s, expected %s", actual, tt.expected)
			}
			_ = stderr.SetReadDeadline(time.Now().Add(20 * time.Second))
			if text, err := io.ReadAll(stderr); err != nil || len(text) > 0 {
				t.Errorf("a process is left, or stderr is not empty: %q, %v", text, err)
			}
		})
	}
}
