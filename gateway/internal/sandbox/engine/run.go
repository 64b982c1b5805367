package engine

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

//go:embed prelude.js
var preludeSource string

var getPrelude = sync.OnceValue(func() *goja.Program { return goja.MustCompile("prelude.js", preludeSource, true) })

// An execution is the state of one script.
type execution struct {
	eventLoop
	// encodeResult and describeError are the functions that the prelude returns.
	encodeResult, describeError goja.Callable
	// unhandledRejections maps each rejected promise without a handler to its sequence number.
	unhandledRejections map[*goja.Promise]int
	logBytes            int
}

// RunScript runs code, the TypeScript or JavaScript body of an async function, until it has no calls or timers left or
// throws. It returns the result as JSON, or nil for undefined. An error message addresses the author of code.
func RunScript(code string, host Host) ([]byte, error) {
	e := &execution{
		eventLoop:           eventLoop{runtime: goja.New(), host: host, callbacks: map[int]goja.Callable{}},
		unhandledRejections: map[*goja.Promise]int{},
	}
	defer e.finishCalls()
	result, err := e.evaluateCode(code)
	if err != nil {
		return nil, errors.New(truncate.LimitBytes(e.formatError(err), maxErrorBytes))
	}
	return result, nil
}

func (e *execution) evaluateCode(code string) ([]byte, error) {
	program, err := compileScript(code)
	if err != nil {
		return nil, err
	}
	if err := e.installGlobals(); err != nil {
		return nil, err
	}
	returned, err := e.callProgram(program)
	if err != nil {
		return nil, err
	}
	promise, isPromise := returned.Export().(*goja.Promise)
	if !isPromise {
		return nil, errUnbalancedBrackets
	}
	value, err := e.awaitPromise(promise)
	if err != nil || goja.IsUndefined(value) {
		return nil, err
	}
	encoded, err := e.encodeResult(nil, value)
	if err != nil {
		return nil, err
	}
	result := []byte(encoded.String())
	if len(result) > maxJSONBytes {
		return nil, fmt.Errorf("the result has %d bytes; the limit is %d", len(result), maxJSONBytes)
	}
	return result, nil
}

var errUnbalancedBrackets = errors.New("SyntaxError: the script has unbalanced brackets")

// callProgram calls the function that program evaluates to.
func (e *execution) callProgram(program *goja.Program, arguments ...goja.Value) (goja.Value, error) {
	value, err := e.runtime.RunProgram(program)
	if err != nil {
		return nil, err
	}
	function, isFunction := goja.AssertFunction(value)
	if !isFunction {
		return nil, errUnbalancedBrackets
	}
	return function(goja.Undefined(), arguments...)
}

// awaitPromise runs the event loop. A rejection that nothing handles is an error, so that the failure of a call that
// was not awaited is reported.
func (e *execution) awaitPromise(promise *goja.Promise) (goja.Value, error) {
	for promise.State() != goja.PromiseStateRejected && e.hasEvents() {
		if err := e.runNextEvent(); err != nil {
			return nil, err
		}
	}
	if promise.State() == goja.PromiseStateRejected {
		return nil, errors.New(e.formatException(promise.Result()))
	}
	if len(e.unhandledRejections) > 0 {
		first := slices.MinFunc(slices.Collect(maps.Keys(e.unhandledRejections)), func(a, b *goja.Promise) int {
			return e.unhandledRejections[a] - e.unhandledRejections[b]
		})
		return nil, errors.New("a promise that was not awaited failed: " + e.formatException(first.Result()))
	}
	if promise.State() == goja.PromiseStatePending {
		return nil, errors.New("the script awaits a promise that never settles")
	}
	return promise.Result(), nil
}

func (e *execution) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionHandle {
		delete(e.unhandledRejections, promise)
		return
	}
	e.lastID++
	e.unhandledRejections[promise] = e.lastID
}

func (e *execution) formatError(err error) string {
	if overflow, isOverflow := errors.AsType[*goja.StackOverflowError](err); isOverflow {
		text := fmt.Sprintf("RangeError: the script exceeded its call stack limit of %d frames", maxCallDepth)
		for _, frame := range overflow.Stack() {
			if position := frame.Position(); strings.HasSuffix(position.Filename, scriptFileName) {
				return fmt.Sprintf("%s (line %d)", text, position.Line)
			}
		}
		return text
	}
	if exception, isException := errors.AsType[*goja.Exception](err); isException && e.describeError != nil {
		return e.formatException(exception.Value())
	}
	return err.Error()
}

func (e *execution) formatException(thrown goja.Value) string {
	description, err := e.describeError(nil, thrown)
	if err != nil {
		return "the script threw a value that cannot be converted to a string"
	}
	return description.String()
}

// installGlobals runs the prelude, which is the only code that can access the native functions.
func (e *execution) installGlobals() error {
	e.runtime.SetMaxCallStackSize(maxCallDepth)
	e.runtime.SetParserOptions(parser.WithDisableSourceMaps) // otherwise eval reads the file that a source map comment names
	e.runtime.SetPromiseRejectionTracker(e.trackRejection)
	exports, err := e.callProgram(getPrelude(), e.runtime.ToValue(map[string]any{
		"startCall": e.startCall, "addTimer": e.addTimer, "removeTimer": e.removeTimer, "writeLog": e.writeLog,
		"parseJSON": func(text string) goja.Value { return decodeJSON(e.runtime, text) },
		"loadURL":   e.loadURLClasses,
	}))
	if err != nil {
		return err
	}
	e.encodeResult, _ = goja.AssertFunction(exports.ToObject(e.runtime).Get("encodeResult"))
	e.describeError, _ = goja.AssertFunction(exports.ToObject(e.runtime).Get("describeError"))
	return nil
}

func (e *execution) startCall(name, arguments string, undefinedNames []string, isPaginated bool, callback goja.Callable) {
	if size := len(name) + len(arguments) + len(strings.Join(undefinedNames, ",")); size > maxJSONBytes {
		panic(e.runtime.NewTypeError("the arguments have %d bytes; the limit is %d", size, maxJSONBytes)) // goja's way to throw
	}
	e.enqueueCall(Call{Name: name, Arguments: []byte(arguments), UndefinedNames: undefinedNames, IsPaginated: isPaginated}, callback)
}

func (e *execution) writeLog(line string) {
	remainingBytes := maxLogBytes - e.logBytes
	if remainingBytes < 0 {
		return
	}
	if e.logBytes += len(line) + len("\n"); e.logBytes > maxLogBytes {
		line = fmt.Sprintf("%s\n(console output is truncated at %d bytes)", truncate.LimitBytes(line, remainingBytes), maxLogBytes)
	}
	e.host.WriteLog(line)
}
