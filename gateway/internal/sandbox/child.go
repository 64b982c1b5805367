package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"syscall"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox/engine"
)

// RunChild returns immediately unless this package started the process. In that case it runs jobs until stdin is
// closed, and exits.
func RunChild() {
	if len(os.Args) != 2 || os.Args[1] != childFlag {
		return
	}
	_, err := os.Stdout.WriteString(handshake)
	exitOnPipeError(err)
	w := worker{connection: newConnection(os.Stdin, os.Stdout), watchdog: newWatchdog()}
	for {
		job, err := w.receiveMessage()
		exitOnPipeError(err)
		exitOnPipeError(w.sendMessage(w.runJob(job)))
	}
}

// exitOnPipeError ends the child when its parent has closed the connection.
func exitOnPipeError(err error) {
	if err != nil {
		syscall.Exit(0) // os.Exit would sleep for a second in a build with the race detector
	}
}

// A worker is the state of a child process. It implements [engine.Host].
type worker struct {
	*connection
	watchdog *watchdog
}

func (w worker) runJob(job message) message {
	run := w.runJQ
	if job.Kind == kindScript {
		run = w.runScript
	}
	output, err := run(job)
	w.watchdog.stopPolling()
	result := message{Kind: kindResult, data: output, IsReusable: prepareReuse()}
	if err != nil {
		result.Kind, result.Text = kindError, err.Error()
	}
	return result
}

func (w worker) runJQ(job message) (output []byte, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%.*s", maxErrorChars, err)
		}
	}()
	inputBytes := len(job.data)
	w.watchdog.startPolling(computeMemoryLimit(inputBytes))
	code, err := compileExpression(job.Text)
	if err != nil {
		return nil, err
	}
	value, err := decodeInput(bytes.NewBuffer(job.data))
	if err != nil {
		return nil, err
	}
	w.watchdog.setTimeout(job.Timeout)
	return evaluateCode(code, value, computeOutputLimit(inputBytes))
}

func (w worker) runScript(job message) ([]byte, error) {
	w.watchdog.startPolling(scriptMemoryBytes)
	w.watchdog.setTimeout(job.Timeout)
	return engine.RunScript(job.Text, w)
}

func (w worker) SendCall(call engine.Call) {
	exitOnPipeError(w.sendMessage(message{Kind: kindCall, Call: &call}))
}

func (w worker) ReceiveOutcome() engine.Outcome {
	m, err := w.receiveMessage()
	exitOnPipeError(err)
	m.Outcome.Body = m.data
	return *m.Outcome
}

func (w worker) WriteLog(line string) {
	exitOnPipeError(w.sendMessage(message{Kind: kindLog, Text: line}))
}
