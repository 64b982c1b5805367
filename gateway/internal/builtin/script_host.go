package builtin

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox/engine"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const (
	maxScriptCalls  = 1000
	maxScriptWrites = 100
	// maxPaginatedBytes bounds the pages that all running paginate calls of a script hold in the server process.
	maxPaginatedBytes = 64 << 20

	maxScriptNoteCount  = 5
	maxScriptNoteBytes  = 300
	maxErrorDetailBytes = 600
)

var errTooManyCalls = fmt.Errorf("the script exceeded its limit of %d calls", maxScriptCalls)

// A scriptHost passes the calls of one script through the pipeline and records them. It implements [sandbox.ScriptHost].
type scriptHost struct {
	config   Config
	request  tool.Request // of the script tool
	findTool func(name string) (*tool.Operation, error)

	callCount, paginatedBytes atomic.Int64
	writes                    []*scriptWrite
	logs                      []string

	mutex sync.Mutex
	notes []string
	// hasMorePages reports, by operation name, whether its latest response had a next page.
	hasMorePages map[string]bool
}

func (h *scriptHost) WriteLog(line string) { h.logs = append(h.logs, line) }

func (h *scriptHost) AdmitCall(request engine.Call) (func(context.Context, func(engine.Outcome)), error) {
	if h.callCount.Add(1) > maxScriptCalls {
		return nil, errTooManyCalls
	}
	innerRequest := h.request
	innerRequest.Name, innerRequest.Arguments = request.Name, request.Arguments
	target, err := h.findTool(request.Name)
	if err != nil {
		return h.rejectCall(innerRequest, nil, err), nil
	}
	innerRequest.Name = target.Name
	if err := h.checkCall(target, request); err != nil {
		return h.rejectCall(innerRequest, target, err), nil
	}
	call := tool.NewCall(innerRequest, target)
	if request.IsPaginated {
		return func(ctx context.Context, sendOutcome func(engine.Outcome)) { h.collectItems(ctx, call, sendOutcome) }, nil
	}
	var write *scriptWrite
	if !target.GetEffect().IsRead() {
		if len(h.writes) == maxScriptWrites {
			return nil, fmt.Errorf("the script exceeded its limit of %d writes; make the remaining writes in another script", maxScriptWrites)
		}
		write = newScriptWrite(target.Operation, request.Arguments)
		h.writes = append(h.writes, write)
	}
	return func(ctx context.Context, sendOutcome func(engine.Outcome)) {
		result, err := h.invokePipeline(ctx, call)
		if write != nil {
			write.outcome = classifyWrite(result, err)
		} else if err == nil && !result.IsError {
			h.recordNextPage(target.Name, result.NextPage != nil)
		}
		deliverResponse(target.Name, result, err, sendOutcome)
	}, nil
}

// rejectCall returns the function that logs a rejected call and sends err as its outcome. target is nil for an unknown tool.
func (h *scriptHost) rejectCall(request tool.Request, target tool.Tool, err error) func(context.Context, func(engine.Outcome)) {
	return func(ctx context.Context, sendOutcome func(engine.Outcome)) {
		_ = caller.WaitForRateLimit(ctx) // limits the rate of audit records; the call fails with err in either case
		tool.RecordNestedRejection(ctx, request, target, err)
		sendOutcome(engine.Outcome{Error: err.Error()})
	}
}

// checkCall applies the rules that are particular to scripts.
func (h *scriptHost) checkCall(target *tool.Operation, request engine.Call) error {
	undefinedIndex := slices.IndexFunc(request.UndefinedNames, func(name string) bool { return !allowsUndefined(target, name) })
	switch {
	case h.request.Name != WriteScriptToolName && !target.GetEffect().IsRead():
		return newWriteRejection(target, ReadScriptToolName, WriteScriptToolName)
	case undefinedIndex >= 0:
		return fmt.Errorf("%q is undefined or contains undefined, which could widen %s; omit the argument if no filter is meant. Nothing was sent",
			truncate.LimitBytes(request.UndefinedNames[undefinedIndex], maxScriptNoteBytes), target.Name)
	case rawjson.LookupPath(request.Arguments, tool.JQArgument) != nil:
		return fmt.Errorf("%s is not available in a script; filter the response in code. Nothing was sent", tool.JQArgument)
	}
	return nil
}

// allowsUndefined applies the rule for omitting null to the named argument.
func allowsUndefined(target *tool.Operation, name string) bool {
	isBody := slices.ContainsFunc(target.Arguments(), func(a openapi.Argument) bool { return a.Name == name && a.In == "body" })
	return target.GetEffect().AllowsOmittingNull(isBody)
}

// invokePipeline is the [tool.Handler] of every request that the script makes.
func (h *scriptHost) invokePipeline(ctx context.Context, call *tool.Call) (*tool.Response, error) {
	if err := cmp.Or(ctx.Err(), caller.WaitForRateLimit(ctx)); err != nil {
		return nil, tool.NewRejection(fmt.Errorf("%w. Nothing was sent", err))
	}
	result, err := h.config.Pipeline(backend.WithWholeBody(ctx), call)
	if err == nil && !result.IsError {
		for _, note := range slices.Concat(call.Notes, result.ListSharedNotes()) {
			h.addNote(call.Request.Name + ": " + note)
		}
	}
	return result, err
}

// collectItems runs paginate. Each page counts as a call.
func (h *scriptHost) collectItems(ctx context.Context, first *tool.Call, sendOutcome func(engine.Outcome)) {
	var heldBytes int64
	defer func() { h.paginatedBytes.Add(-heldBytes) }()
	items, failed, err := tool.CollectItems(ctx, func(ctx context.Context, call *tool.Call) (*tool.Response, error) {
		if call != first && h.callCount.Add(1) > maxScriptCalls {
			return nil, errTooManyCalls
		}
		if h.paginatedBytes.Load() > maxPaginatedBytes {
			return nil, fmt.Errorf("the pages of the running paginate calls exceed %d MB", maxPaginatedBytes>>20)
		}
		page, err := h.invokePipeline(ctx, call)
		if err == nil {
			heldBytes += int64(len(page.Body.Data))
			h.paginatedBytes.Add(int64(len(page.Body.Data)))
		}
		return page, err
	}, first, maxScriptCalls)
	if failed != nil || err != nil {
		deliverResponse(first.Request.Name, failed, err, sendOutcome)
		return
	}
	h.recordNextPage(first.Request.Name, false)
	sendOutcome(engine.Outcome{Body: items})
}

// deliverResponse passes the outcome of a call to sendOutcome, and releases result.
func deliverResponse(name string, result *tool.Response, err error, sendOutcome func(engine.Outcome)) {
	if err != nil {
		sendOutcome(engine.Outcome{Error: name + ": " + err.Error()})
		return
	}
	defer result.Release()
	outcome := engine.Outcome{Status: result.Status, Body: encodeBody(result)}
	switch {
	case result.IsError:
		details := strings.TrimSpace(strings.Join(result.Notes, " ") + " " + string(truncate.LimitBytes(outcome.Body, maxErrorDetailBytes)))
		outcome.Error = name + " failed: " + details
	case result.Truncated || result.OmittedBytes > 0:
		outcome.Error = name + " returned a stream that did not end within the deadline and the response size limit; body has a part of it"
	}
	sendOutcome(outcome)
}

// encodeBody returns a body as JSON: text as a string, and binary data as a data: or file: URL, which a file argument accepts.
func encodeBody(result *tool.Response) []byte {
	body := result.Body
	switch {
	case result.DownloadURL != "":
		return rawjson.QuoteString(result.DownloadURL)
	case len(body.Data) == 0:
		return nil
	case body.Kind != response.Text:
		return rawjson.QuoteString(base64.StdEncoding.AppendEncode([]byte("data:"+body.MediaType+";base64,"), body.Data))
	}
	value, _ := body.EncodeJSON()
	return value
}

func (h *scriptHost) addNote(note string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if note = truncate.LimitBytes(note, maxScriptNoteBytes); len(h.notes) < maxScriptNoteCount && !slices.Contains(h.notes, note) {
		h.notes = append(h.notes, note)
	}
}

func (h *scriptHost) recordNextPage(name string, hasNextPage bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.hasMorePages == nil {
		h.hasMorePages = map[string]bool{}
	}
	h.hasMorePages[name] = hasNextPage
}

// listNotes is called after the script and its calls have finished. The writes come first, so that a client that
// truncates the notes keeps them.
func (h *scriptHost) listNotes() []string {
	notes := append(formatWrites(h.writes), h.notes...)
	for _, name := range slices.Sorted(maps.Keys(h.hasMorePages)) {
		if h.hasMorePages[name] {
			notes = append(notes, fmt.Sprintf("%s has a next page that the script did not read; paginate(%q, args) reads all.", name, name))
		}
	}
	if len(h.logs) > 0 {
		notes = append(append(notes, "Console:"), h.logs...)
	}
	return notes
}
