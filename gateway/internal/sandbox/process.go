package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// The causes of a child's exit during a job.
var (
	errTimeout     = errors.New("timeout")
	errOutOfMemory = errors.New("out of memory")
	errKilled      = errors.New("the sandbox process was killed, possibly because the system is out of memory")
	errNoHandshake = errors.New("this program cannot run jq or scripts: its main function does not call gateway.RunJQChild")
)

// A childProcess is the parent's handle of a child. It has no goroutines.
type childProcess struct {
	*connection
	command   *exec.Cmd
	stderr    io.Reader
	idleTimer *time.Timer
}

func startChildProcess() (*childProcess, error) {
	path, err := getExecutablePath()
	if err != nil {
		return nil, err
	}
	command := exec.Command(path, childFlag) //nolint:noctx // the process outlives the call that starts it
	command.Args[0] = os.Args[0]             // a multi-call binary dispatches on this name
	// No environment variable is inherited. A second processor would spin after each message; the watchdog runs by
	// preemption. Without MALLOC_ARENA_MAX, glibc would reserve 64 MB of the limited address space for each thread.
	command.Env = []string{"GOMAXPROCS=1", "MALLOC_ARENA_MAX=1", "GOTRACEBACK=none", "TZ=UTC"}
	stdin, stdinErr := command.StdinPipe()
	stdout, stdoutErr := command.StdoutPipe()
	stderr, stderrErr := command.StderrPipe()
	if err := errors.Join(stdinErr, stdoutErr, stderrErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return &childProcess{connection: newConnection(stdout, stdin), command: command, stderr: stderr}, nil
}

func readHandshake(stdout io.Reader) error {
	received := make([]byte, len(handshake))
	_, err := io.ReadFull(stdout, received)
	if err == nil && string(received) != handshake {
		return errNoHandshake
	}
	return err
}

// killProcess may be called concurrently with any method.
func (c *childProcess) killProcess() { _ = c.command.Process.Kill() }

// closeProcess kills the child, waits for it, and returns the cause of its exit.
func (c *childProcess) closeProcess() error {
	c.killProcess()
	stderr, _ := io.ReadAll(io.LimitReader(c.stderr, maxErrorChars))
	err := c.command.Wait()
	switch state := c.command.ProcessState; {
	case state == nil:
	case state.ExitCode() == exitCodeTimeout:
		return errTimeout
	case isOutOfMemory(state, stderr):
		return errOutOfMemory
	case !state.Exited():
		return errKilled
	}
	reason, _, _ := bytes.Cut(stderr, []byte("\n"))
	return fmt.Errorf("the sandbox process failed (%w): %s", err, reason)
}

// isOutOfMemory recognizes an exit by the child's memory watchdog, or by a failed allocation in the Go runtime.
func isOutOfMemory(state *os.ProcessState, stderr []byte) bool {
	if state.ExitCode() == exitCodeOutOfMemory {
		return true
	}
	return slices.ContainsFunc([]string{"memory", "allocate", "address space"}, func(keyword string) bool {
		return bytes.Contains(stderr, []byte(keyword))
	})
}
