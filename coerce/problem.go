package coerce

import (
	"fmt"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

const maxErrorBytes = 12_000 // Error() starts no new line after this many bytes

// An Error lists what could not be repaired.
type Error struct {
	// Problems contains at most 100 problems. After the first 40, at most 12 of one group are listed, so that a
	// violation in every item of a long array cannot hide another.
	Problems []Problem

	// Unlisted counts the problems that are neither in Problems nor counted in a Problem.More.
	Unlisted int

	// WidensWrite is set if a repair was rejected by [Options.Omission]. The
	// call must not run, even where other problems are tolerated.
	WidensWrite bool
}

// A Problem is one schema violation.
type Problem struct {
	Path     string // such as lines[2].qty; empty for the root value
	Expected string
	Received string // truncated JSON, or "nothing"
	Fix      string
	More     int // the number of later, unlisted occurrences of the same problem
}

// Error returns the complete message for a model, under 16 KB.
func (e *Error) Error() string {
	remainingCount := e.Unlisted
	for _, p := range e.Problems {
		remainingCount += 1 + p.More
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Invalid arguments (%s):", formatCount(remainingCount, "problem"))
	firstWith := map[string]Problem{} // by Expected; a long description or a repeated hint is printed once
	for _, p := range e.Problems {
		if b.Len() > maxErrorBytes {
			break
		}
		expected, hint := p.Expected, " "+p.Fix
		first, isRepeated := firstWith[p.Expected]
		if !isRepeated {
			firstWith[p.Expected] = p
		} else if len(expected) > jsontape.MaxPreviewBytes {
			expected = "the same as for " + formatPathLabel(first.Path)
		}
		if isRepeated && first.Fix == p.Fix {
			hint = ""
		}
		fmt.Fprintf(&b, "\n- %s: expected %s; received %s.%s", formatPathLabel(p.Path), expected, p.Received, hint)
		if p.More > 0 {
			fmt.Fprintf(&b, " The same applies to %s.", formatCount(p.More, "later value"))
		}
		remainingCount -= 1 + p.More
	}
	if remainingCount > 0 {
		fmt.Fprintf(&b, "\n- and %d more.", remainingCount)
	}
	return b.String()
}

// newInputError returns the error for input that is malformed or exceeds a limit.
func newInputError(input []byte, cause error) *Error {
	p := Problem{Expected: "well-formed JSON", Received: jsontape.TruncateLine(input, jsontape.MaxPreviewBytes), Fix: formatSyntaxHint(cause)}
	if jsontape.IsLimitError(cause) {
		p.Expected = "JSON within the limits"
	}
	if jsontape.IsBlank(input) {
		p.Received = "nothing"
	}
	return &Error{Problems: []Problem{p}}
}

func formatCount(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %s", n, strings.Replace(noun+"s", "ys", "ies", 1))
}
