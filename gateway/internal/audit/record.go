package audit

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

// Version is the format version of a [Record]. A new field does not change it.
const Version = 1

// The outcomes of a call, besides those of the metrics.
const (
	// OutcomeStarted marks the record that precedes a write. A second record with the same ID has the final outcome.
	OutcomeStarted = "started"
	OutcomeDryRun  = "dry_run"
)

// Record is one line of the log. docs/audit.md describes the fields.
type Record struct {
	Version       int            `json:"version"`
	Time          time.Time      `json:"time"`
	ID            string         `json:"id"`
	ParentID      string         `json:"parent_id,omitempty"`
	Caller        string         `json:"caller,omitempty"`
	Role          string         `json:"role,omitempty"`
	Client        string         `json:"client,omitempty"`
	Tool          string         `json:"tool"`
	Operation     string         `json:"operation,omitempty"`
	Arguments     jsontext.Value `json:"arguments,omitzero"`
	Repairs       []Repair       `json:"repairs,omitempty"`
	RepairCount   int            `json:"repair_count,omitzero"`
	Request       string         `json:"request,omitempty"`
	Outcome       string         `json:"outcome"`
	Status        int            `json:"status,omitzero"`
	Error         string         `json:"error,omitempty"`
	DurationMS    float64        `json:"duration_ms"`
	RequestBytes  int            `json:"request_bytes"`
	ResponseBytes int            `json:"response_bytes"`
}

// Repair is one change to the arguments. After is nil for an omitted value.
type Repair struct {
	Path   string         `json:"path"`
	Kind   coerce.Kind    `json:"kind"`
	Before jsontext.Value `json:"before,omitzero"`
	After  jsontext.Value `json:"after,omitzero"`
}
