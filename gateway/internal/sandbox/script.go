package sandbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox/engine"
)

var runningScripts = semaphore.NewWeighted(maxRunningScripts)

// A ScriptHost provides everything that a script can access.
type ScriptHost interface {
	// AdmitCall is called for each call, in the script's order. An error ends the script. The returned function runs
	// concurrently with others, and passes one outcome to sendOutcome, which does not retain it.
	AdmitCall(call engine.Call) (func(ctx context.Context, sendOutcome func(engine.Outcome)), error)
	// WriteLog receives a line of console output. It is not called concurrently.
	WriteLog(line string)
}

// RunScript runs code in a child process and returns its result as JSON, or nil if it returns undefined. Calls that
// have started are finished before it returns, also after an error. timeout bounds the script and its calls.
func RunScript(ctx context.Context, code string, timeout time.Duration, host ScriptHost) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()
	if err := runningScripts.Acquire(ctx, 1); err != nil {
		return nil, fmt.Errorf("waiting for other scripts to finish: %w", err)
	}
	defer runningScripts.Release(1)
	output, err := runScriptJob(ctx, message{Kind: kindScript, Text: code, Timeout: timeout}, host)
	switch {
	case errors.Is(err, errTimeout):
		return nil, fmt.Errorf("the script exceeded its time limit of %v (--timeout)", timeout)
	case errors.Is(err, errOutOfMemory):
		return nil, fmt.Errorf("the script exceeded its memory limit of %d MB", scriptMemoryBytes/megabyte)
	}
	return output, err
}

func runScriptJob(ctx context.Context, job message, host ScriptHost) ([]byte, error) {
	childCtx, stopChild := context.WithCancelCause(ctx) // the calls use ctx, so that a write in progress completes
	defer stopChild(nil)
	var calls errgroup.Group
	calls.SetLimit(engine.MaxConcurrentCalls)
	defer calls.Wait() //nolint:errcheck // no function of the group returns an error
	return sharedPool.runJob(childCtx, job, func(child *connection, m message) {
		if m.Kind == kindLog {
			host.WriteLog(m.Text)
			return
		}
		if childCtx.Err() != nil {
			return
		}
		runCall, err := host.AdmitCall(*m.Call)
		if err != nil {
			stopChild(err)
			return
		}
		calls.Go(func() error {
			runCall(ctx, func(outcome engine.Outcome) {
				body := outcome.Body
				outcome.ID, outcome.Body = m.Call.ID, nil
				_ = child.sendMessage(message{Kind: kindOutcome, Outcome: &outcome, data: body}) // runJob reports a child's exit
			})
			return nil
		})
	})
}
