package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// logPrinter formats audit records for a person.
type logPrinter struct {
	output    *bufio.Writer
	stderr    io.Writer
	colorizer terminal.Colorizer
	lineCount int
	// startedWrites holds, by ID, the writes whose outcome may follow.
	startedWrites map[string]gateway.AuditRecord
}

func newLogPrinter(stdout, stderr io.Writer) *logPrinter {
	return &logPrinter{
		output: bufio.NewWriter(stdout), stderr: stderr, colorizer: terminal.NewColorizer(stdout),
		startedWrites: map[string]gateway.AuditRecord{},
	}
}

func (p *logPrinter) printLine(line []byte) {
	if p.lineCount++; len(bytes.TrimSpace(line)) == 0 {
		return
	}
	var record gateway.AuditRecord
	switch err := json.Unmarshal(line, &record, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); {
	case record.Version > gateway.AuditVersion:
		fmt.Fprintf(p.stderr, "line %d has format version %d; upgrade gateway to read it\n", p.lineCount, record.Version)
	case err != nil || record.Version < 1:
		fmt.Fprintf(p.stderr, "line %d is not a complete audit record\n", p.lineCount)
	case record.Outcome == gateway.AuditStarted:
		p.startedWrites[record.ID] = record
	default:
		delete(p.startedWrites, record.ID)
		p.printRecord(record)
	}
}

// flushOutput prints the writes that have no outcome yet, and returns the first error of any output.
func (p *logPrinter) flushOutput() error {
	compareTimes := func(a, b gateway.AuditRecord) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) }
	for _, record := range slices.SortedFunc(maps.Values(p.startedWrites), compareTimes) {
		p.printRecord(record)
	}
	clear(p.startedWrites)
	return p.output.Flush()
}

func (p *logPrinter) printRecord(r gateway.AuditRecord) {
	name := r.Tool
	if r.Operation != "" && r.Operation != r.Tool {
		name += " > " + r.Operation
	}
	outcome := escapeUnprintable(formatOutcome(r))
	if r.Outcome != "ok" {
		outcome = p.colorizer.FormatRed(outcome)
	}
	fmt.Fprintf(p.output, "%s  %s  %s\n", r.Time.Local().Format(time.DateTime), p.colorizer.FormatBold(escapeUnprintable(name)), outcome)
	p.printField("caller", formatCaller(r))
	p.printField("arguments", string(r.Arguments))
	for _, repair := range r.Repairs {
		p.printField("repair", fmt.Sprintf("%s: %s -> %s (%s)", cmp.Or(repair.Path, "(top level)"),
			cmp.Or(string(repair.Before), "(absent)"), cmp.Or(string(repair.After), "(absent)"), repair.Kind))
	}
	if r.RepairCount > len(r.Repairs) {
		p.printField("repair", fmt.Sprintf("and %d more", r.RepairCount-len(r.Repairs)))
	}
	p.printField("request", r.Request)
	for line := range strings.SplitSeq(r.Error, "\n") {
		p.printField("error", line)
	}
	fmt.Fprintln(p.output)
}

func (p *logPrinter) printField(label, value string) {
	if value != "" {
		fmt.Fprintf(p.output, "  %s %s\n", p.colorizer.FormatDim(fmt.Sprintf("%-10s", label)), escapeUnprintable(value))
	}
}

func formatOutcome(r gateway.AuditRecord) string {
	if r.Outcome == gateway.AuditStarted {
		return "started, with no outcome recorded; it may have taken effect"
	}
	outcome := r.Outcome
	if r.Status != 0 {
		outcome += " " + strconv.Itoa(r.Status)
	}
	return fmt.Sprintf("%s, %.1f ms, %d bytes", outcome, r.DurationMS, r.ResponseBytes)
}

func formatCaller(r gateway.AuditRecord) string {
	parts := []string{cmp.Or(r.Caller, "local")}
	for _, detail := range [][2]string{{"role ", r.Role}, {"client ", r.Client}, {"call ", r.ID}, {"part of call ", r.ParentID}} {
		if detail[1] != "" {
			parts = append(parts, detail[0]+detail[1])
		}
	}
	return strings.Join(parts, ", ")
}

// escapeUnprintable escapes control and format characters, so that logged text cannot move the cursor or reorder a line.
func escapeUnprintable(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return escaped.String()
}
