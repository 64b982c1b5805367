package sandbox

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox/engine"
)

// echoHost answers each call with its arguments.
type echoHost struct{ logs []string }

func (*echoHost) AdmitCall(call engine.Call) (func(context.Context, func(engine.Outcome)), error) {
	return func(_ context.Context, sendOutcome func(engine.Outcome)) {
		sendOutcome(engine.Outcome{Body: call.Arguments})
	}, nil
}

func (h *echoHost) WriteLog(line string) { h.logs = append(h.logs, line) }

func requireScriptResult(t *testing.T, code, expected string) {
	t.Helper()
	if actual, err := RunScript(t.Context(), code, time.Minute, &echoHost{}); err != nil || string(actual) != expected {
		t.Fatalf("%s: got %s, %v; expected %s", code, actual, err, expected)
	}
}

func getLastIdleChild() *childProcess {
	child := sharedPool.takeIdleChild()
	sharedPool.addIdleChild(child)
	return child
}

func TestChildIsReusedWithoutState(t *testing.T) {
	requireScriptResult(t, `globalThis.secret = Object.prototype.secret = 1; JSON.parse = api = null; return 1`, "1")
	child := getLastIdleChild()
	if output, err := NewJQRunner()(t.Context(), ".", []byte("2")); err != nil || string(output) != "2\n" {
		t.Fatalf("got %q, %v", output, err)
	}
	requireScriptResult(t, `return [typeof secret, typeof {}.secret, await api.echo(JSON.parse("{}"))]`, `["undefined","undefined",{}]`)
	if getLastIdleChild() != child {
		t.Error("the child was not reused")
	}
}

func TestChildThatExitedWhileIdleIsReplaced(t *testing.T) {
	requireScriptResult(t, `return 1`, "1")
	child := getLastIdleChild()
	child.killProcess()
	_, _ = child.command.Process.Wait()
	requireScriptResult(t, `return 2`, "2")
}

func TestLargeConcurrentCallsDoNotDeadlock(t *testing.T) {
	requireScriptResult(t, `return (await Promise.all(Array.from({length: 20}, () => api.echo({a: "x".repeat(2e5)})))).length`, "20")
}

func TestScriptLimitsEndOnlyThatScript(t *testing.T) {
	tests := []struct {
		code, expected string
		timeout        time.Duration
	}{
		{`for (;;) {}`, "time limit", time.Second},
		{`/^(a+)+\1$/.test("a".repeat(60) + "b")`, "time limit", time.Second},
		{`const rows = []; for (;;) rows.push(new Uint8Array(1e7).fill(1))`, "memory limit of 256 MB", time.Minute},
		{`new ArrayBuffer(2e9)`, "memory limit of 256 MB", time.Minute},
		{`(function recurse() { [0].map(recurse) })()`, "call stack limit", time.Minute},
	}
	for _, test := range tests {
		requireScriptResult(t, `return 1`, "1")
		host := &echoHost{}
		_, err := RunScript(t.Context(), `console.log("started");`+test.code, test.timeout, host)
		if err == nil || !strings.Contains(err.Error(), test.expected) || len(host.logs) != 1 {
			t.Errorf("%s: got %v and logs %q; expected one line and an error with %q", test.code, err, host.logs, test.expected)
		}
	}
}

func TestProgramWithoutRunChild(t *testing.T) {
	if err := readHandshake(strings.NewReader("usage: program [flags]")); !errors.Is(err, errNoHandshake) {
		t.Errorf("got %v, expected an error that names RunJQChild", err)
	}
}

// killingHost kills child when the script makes a call.
type killingHost struct {
	echoHost
	child *childProcess
}

func (h *killingHost) AdmitCall(call engine.Call) (func(context.Context, func(engine.Outcome)), error) {
	h.child.killProcess()
	return h.echoHost.AdmitCall(call)
}

func TestKilledChildIsNotReportedAsMemoryLimit(t *testing.T) {
	requireScriptResult(t, `return 1`, "1")
	_, err := RunScript(t.Context(), `await api.echo()`, time.Minute, &killingHost{child: getLastIdleChild()})
	if err == nil || runtime.GOOS != "windows" && !errors.Is(err, errKilled) {
		t.Errorf("got %v, expected %v", err, errKilled)
	}
}
