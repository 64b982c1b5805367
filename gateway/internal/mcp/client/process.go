package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/channel"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/mcp/jsonrpc"
)

const (
	// StopTimeout is how long a server has to exit after its stdin is closed, and again after SIGTERM.
	StopTimeout = 5 * time.Second
	// orphanTimeout is how long the server's descendants may outlive it.
	orphanTimeout = time.Second
)

// ProcessTransport is the Transport to a child process, over its stdin and stdout.
type ProcessTransport struct {
	group  *processGroup
	stdin  io.Closer
	input  *jsonrpc.Writer
	stdout *os.File

	exited   chan struct{}
	exitErr  error // set before exited is closed
	finished chan struct{}
	// signalled is done once SIGTERM or an interrupt has been forwarded to the server.
	signalled     context.Context
	markSignalled context.CancelFunc
}

// StartProcess starts cmd with pipes as its stdin and stdout.
func StartProcess(cmd *exec.Cmd) (*ProcessTransport, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe: Wait would close that while the last lines are still unread.
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	cmd.Stdout, cmd.WaitDelay = childEnd, orphanTimeout

	t := &ProcessTransport{stdin: stdin, input: jsonrpc.NewWriter(stdin), stdout: stdout, exited: make(chan struct{}), finished: make(chan struct{})}
	t.signalled, t.markSignalled = context.WithCancel(context.Background())
	started := make(chan error)
	go t.runProcess(cmd, started)
	if err := <-started; err != nil {
		stdout.Close()
		return nil, fmt.Errorf("start the server: %w", err)
	}
	return t, nil
}

func (t *ProcessTransport) runProcess(cmd *exec.Cmd, started chan<- error) {
	// Pdeathsig fires when the thread that started the child exits, so this goroutine keeps that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var err error
	t.group, err = startProcessGroup(cmd)
	if started <- err; err != nil {
		return
	}
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		t.exitErr = err
	}
	close(t.exited)
}

// SetReceiver implements [Transport].
func (t *ProcessTransport) SetReceiver(receive func(Inbound)) {
	drained := make(chan struct{})
	go func() {
		// A read error is treated as EOF.
		_ = jsonrpc.ReadMessages(t, func(m jsonrpc.Message) { receive(Inbound{Message: m}) }, func(m jsonrpc.Message) { go t.SendMessage(Outbound{Message: m}) })
		close(drained)
		t.StopServer(StopTimeout)
	}()
	go func() {
		<-t.exited
		t.group.terminateAll()
		t.setReadDeadline()
		channel.WaitForClose(context.Background(), drained, orphanTimeout)
		t.group.killAll()
		select {
		case <-drained:
		case <-t.signalled.Done(): // a client that has stopped reading would block the drain indefinitely
		}
		t.stdout.Close()
		close(t.finished)
	}()
}

// Read reads the server's stdout. After the server has exited, each read has a deadline, since a process that left the group
// may keep the pipe open.
func (t *ProcessTransport) Read(p []byte) (int, error) {
	if channel.IsClosed(t.exited) {
		t.setReadDeadline()
	}
	return t.stdout.Read(p)
}

func (t *ProcessTransport) setReadDeadline() {
	_ = t.stdout.SetReadDeadline(time.Now().Add(orphanTimeout)) // Windows has no pipe deadlines, but a process cannot leave its job
}

// SendSignal forwards s to the server.
func (t *ProcessTransport) SendSignal(s os.Signal) {
	if s == syscall.SIGTERM || s == os.Interrupt {
		t.markSignalled()
	}
	t.group.forwardSignal(s)
}

// SendMessage implements [Transport].
func (t *ProcessTransport) SendMessage(m Outbound) {
	_ = t.input.WriteLine(m.Raw) // a server that stops reading is about to exit, and its exit status reports the cause
}

// IsSaturated implements [Transport].
func (t *ProcessTransport) IsSaturated() bool { return false }

// CloseInput implements [Transport].
func (t *ProcessTransport) CloseInput() { t.stdin.Close() }

// StopServer implements [Transport].
func (t *ProcessTransport) StopServer(grace time.Duration) {
	t.CloseInput()
	if !channel.WaitForClose(context.Background(), t.exited, grace) {
		t.group.terminateAll()
		if !channel.WaitForClose(context.Background(), t.exited, StopTimeout) {
			t.group.killAll()
		}
	}
	<-t.finished
}

// Done implements [Transport].
func (t *ProcessTransport) Done() <-chan struct{} { return t.finished }

// Err implements [Transport].
func (t *ProcessTransport) Err() error { return t.exitErr }
