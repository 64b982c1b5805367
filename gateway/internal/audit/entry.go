package audit

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

const (
	idLength       = 16
	maxRepairCount = 100
	maxNameBytes   = 200
	maxTextBytes   = 4 << 10
)

// errNotWritten is the error of a write whose record could not be written. It omits the cause, which names a local path.
var errNotWritten = errors.New("the server's audit log cannot be written, so writes are rejected. Nothing was sent")

// Entry collects the record of one call. The exported fields of Record may be set directly if they hold no secret.
type Entry struct {
	Record
	log    *Log
	masker *masker
	// receivedArguments is Record.Arguments before masking.
	receivedArguments []byte
}

// StartEntry returns the entry of a call that starts now. It writes nothing. The values of passwordNames are masked.
func (l *Log) StartEntry(ctx context.Context, clientName, toolName string, arguments []byte, passwordNames ...string) *Entry {
	identity := caller.FromContext(ctx)
	e := &Entry{log: l, receivedArguments: arguments, masker: newMasker(l.getSecrets(), identity, passwordNames)}
	e.Record = Record{Version: Version, Time: time.Now().UTC(), ID: rand.Text()[:idLength]}
	e.Client, e.Tool = e.masker.maskText(clientName, maxNameBytes), e.masker.maskText(toolName, maxNameBytes)
	e.Arguments = e.masker.maskJSON(arguments)
	if identity != nil {
		e.Caller, e.Role = identity.ID, identity.Role
	}
	return e
}

// AddRepairs records the repairs that turned the arguments before into after, which is nil if they were rejected.
func (e *Entry) AddRepairs(before, after []byte, repairs []coerce.Repair) {
	e.RepairCount += len(repairs)
	if repairs = repairs[:min(len(repairs), maxRepairCount-len(e.Repairs))]; len(repairs) == 0 {
		return
	}
	maskedBefore := e.Arguments
	// A second pass also masks a learned secret where it precedes its name.
	if e.masker.learnedCount > 0 || !bytes.Equal(before, e.receivedArguments) {
		maskedBefore = e.masker.maskJSON(before)
	}
	root := &repairedValue{before: gjson.ParseBytes(maskedBefore), after: gjson.ParseBytes(e.masker.maskJSON(after))}
	for _, r := range repairs {
		value := root.findPath(r.Path)
		e.Repairs = append(e.Repairs, Repair{
			Path: e.masker.maskText(r.Path, maxTextBytes), Kind: r.Kind,
			Before: limitValue(value.before.Raw), After: limitValue(value.after.Raw),
		})
	}
}

// SetRequestLine records the method and target of the HTTP request.
func (e *Entry) SetRequestLine(line string) { e.Request = e.masker.maskText(line, maxTextBytes) }

// WriteStart writes the record that precedes a write, and returns once it is on disk. The only error is errNotWritten.
func (e *Entry) WriteStart() error {
	e.Outcome = OutcomeStarted
	if e.log.appendRecord(&e.Record, true) != nil {
		return errNotWritten
	}
	return nil
}

// WriteOutcome writes the final record. errorMessage may be empty.
func (e *Entry) WriteOutcome(outcome, errorMessage string) {
	e.Outcome, e.Error = outcome, e.masker.maskText(errorMessage, maxTextBytes)
	e.DurationMS = float64(time.Since(e.Time).Microseconds()) / 1000
	_ = e.log.appendRecord(&e.Record, false) // the call is over, and appendRecord has logged the failure
}
