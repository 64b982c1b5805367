package gateway_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

type stressFault string

const (
	faultNone         stressFault = "none"
	faultStall        stressFault = "stall"
	faultReset        stressFault = "reset"
	faultTruncate     stressFault = "truncate"
	faultCancel       stressFault = "cancel"
	faultUnauthorized stressFault = "unauthorized"
	// faultTruncateAlways also applies to each retry.
	faultTruncateAlways stressFault = "truncate-always"
	// faultKill kills every sandbox child while a script waits for its write.
	faultKill stressFault = "kill"
)

type stressKind string

// The first five kinds are also tool names.
const (
	kindRead     stressKind = "read"
	kindWrite    stressKind = "write"
	kindRemove   stressKind = "remove"
	kindList     stressKind = "list"
	kindDownload stressKind = "download"
	kindJQ       stressKind = "jq"
	kindScript   stressKind = "script"
)

// The sizes of a download that is buffered, and of one that is streamed to disk.
const smallFileBytes, largeFileBytes = 50_000, 4 << 20

type stressCall struct {
	id        int
	kind      stressKind
	fault     stressFault
	fileBytes int
}

// planStressCall gives each call a seeded kind, and about one call in twelve a fault.
func planStressCall(id int) stressCall {
	const killInterval, largeFileInterval = 600, 500
	random := rand.New(rand.NewPCG(1, uint64(id)))
	switch {
	case id%killInterval == killInterval/2:
		return stressCall{id: id, kind: kindScript, fault: faultKill}
	case id%largeFileInterval == 1:
		return stressCall{id, kindDownload, []stressFault{faultNone, faultTruncateAlways}[id/largeFileInterval%2], largeFileBytes}
	}
	kinds := append(slices.Repeat([]stressKind{kindRead, kindWrite, kindRemove}, 5), kindList, kindDownload, kindJQ, kindScript)
	call := stressCall{id, kinds[random.IntN(len(kinds))], faultNone, smallFileBytes}
	faults := []stressFault{faultStall, faultReset, faultTruncate, faultUnauthorized, faultCancel}
	if call.kind == kindDownload { // a download that completes just before it is cancelled leaves its file
		faults = faults[:len(faults)-1]
	}
	if random.IntN(12) == 0 {
		call.fault = faults[random.IntN(len(faults))]
	}
	return call
}

func (c stressCall) isWrite() bool {
	return c.kind == kindWrite || c.kind == kindRemove || c.kind == kindScript
}

func (c stressCall) formatRequest() string {
	name, members := string(c.kind), fmt.Sprintf(`"id":"%d","fault":%q`, c.id, c.fault)
	switch c.kind {
	case kindWrite:
		members += `,"pad":"` + strings.Repeat("x", c.id%3000) + `"`
	case kindList:
		members += `,"_pages":10`
	case kindDownload:
		members += fmt.Sprintf(`,"size":%d`, c.fileBytes)
	case kindJQ:
		name, members = string(kindRead), members+`,"_jq":"[.own]"`
	case kindScript:
		code := fmt.Sprintf(`const {own} = await api.write({%s}); return Promise.all([api.read({id: own}), paginate("list", {id: own})])`, members)
		name, members = gateway.WriteScriptTool, fmt.Sprintf(`"code":%q`, code)
	default:
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{%s}}}`, c.id, name, members)
}

func (c stressCall) formatExpectedContent() string {
	object, items := fmt.Sprintf(`{"own":%d}`, c.id), fmt.Sprintf(`["%d.1","%[1]d.2","%[1]d.3"]`, c.id)
	switch c.kind {
	case kindList:
		return items
	case kindDownload:
		return buildStressFile(c.id, c.fileBytes)
	case kindJQ:
		return fmt.Sprintf("[%d]", c.id)
	case kindScript:
		return "[" + object + "," + items + "]"
	default:
		return object
	}
}

func (c stressCall) isExpectedToFail(client stressClient) bool {
	return c.isWrite() && (c.fault == faultReset || c.fault == faultTruncate) || c.fault == faultTruncateAlways ||
		c.fault == faultKill && hasProcessTable || c.fileBytes == largeFileBytes && !client.hasDownloads
}

// A stressOutcome is what the client learned about a call.
type stressOutcome int

const (
	outcomeCancelled stressOutcome = iota
	outcomeKilled
	outcomeCompleted
)

// runStressCall fails the test unless the call gets its own result, or the error that its fault or a kill explains.
func runStressCall(t *testing.T, client stressClient, call stressCall) (outcome stressOutcome, response string) {
	timeout := 2 * stressTimeout
	if call.fault == faultCancel {
		timeout = time.Duration(call.id%50) * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	response = string(client.sendRequest(ctx, call.id, call.formatRequest()))
	if response == "" && call.fault == faultCancel {
		return outcomeCancelled, ""
	}
	content, isError := gjson.Get(response, "result.content.0"), gjson.Get(response, "result.isError").Bool()
	switch {
	case gjson.Get(response, "id").Raw != fmt.Sprint(call.id) || !content.Exists():
		t.Errorf("%+v: got no result of its own: %.500s", call, response)
	case isError && (call.kind == kindJQ || call.kind == kindScript) && strings.Contains(response, "process was killed"):
		return outcomeKilled, response
	case isError != call.isExpectedToFail(client) || !isError && consumeContent(content) != call.formatExpectedContent():
		t.Errorf("%+v: got %.500s", call, response)
	}
	return outcomeCompleted, response
}

// consumeContent returns the text, resource or download of a content block, and removes a download.
func consumeContent(block gjson.Result) string {
	text := block.Get("text").Str
	content, _ := base64.StdEncoding.DecodeString(block.Get("resource.blob").Str)
	if location := gjson.Get(text, "url").Str; location != "" {
		path := convertFileURL(location)
		content, _ = os.ReadFile(path)
		_ = os.Remove(path)
		_ = os.Remove(filepath.Dir(path))
	}
	return cmp.Or(string(content), text)
}
