package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/membudget"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/repair"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/sandbox"
)

// The argument of every tool that holds a jq expression for the response, and its schema.
const (
	JQArgument = "_jq"
	JQSchema   = `{"type":"string","description":"jq expression that selects what to return from the response"}`
)

const (
	// maxRepairCount is how many repairs of one call are counted and returned.
	maxRepairCount = 10_000
	// maxIgnoredProblemCount is how many paths the note of a lenient call lists.
	maxIgnoredProblemCount = 10
)

// CoercionOptions configures [CoerceArguments].
type CoercionOptions struct {
	// Lenient sends an operation's arguments even if they violate its schema.
	Lenient bool
	// HasJQ is set if tools accept [JQArgument].
	HasJQ bool
	// Budget bounds the total size of the arguments that are being prepared.
	Budget *membudget.Budget
}

// CoerceArguments returns the middleware that repairs a call's arguments and prepares its tool.
func CoerceArguments(opts CoercionOptions) Middleware {
	return func(next Handler) Handler {
		return func(ctx context.Context, call *Call) (*Response, error) {
			if err := opts.prepareCall(ctx, call); err != nil {
				return nil, NewRejection(err)
			}
			return next(ctx, call)
		}
	}
}

func (opts CoercionOptions) prepareCall(ctx context.Context, call *Call) error {
	reservation, err := opts.Budget.Reserve(ctx, len(call.Input))
	if err != nil {
		return err
	}
	defer reservation.Release()
	if err := opts.repairArguments(call); err != nil {
		return err
	}
	if opts.HasJQ {
		if err := extractJQExpression(call); err != nil {
			return err
		}
	}
	return call.Tool.Prepare(call)
}

func (opts CoercionOptions) repairArguments(call *Call) error {
	schema, err := call.Tool.SelectSchema(call)
	if err != nil {
		return err
	}
	repaired, err := schema.RepairArguments(call.Input)
	violations, isViolation := errors.AsType[*coerce.Error](err)
	isIgnored := isViolation && opts.Lenient && repaired.JSON != nil && call.Tool.GetOperation() != nil
	if err != nil && !isIgnored {
		if isViolation {
			replaceHints(violations.Problems, call.Tool)
		}
		return err
	}
	if forwarded := call.Arguments.Repairs; len(forwarded) > 0 {
		repaired.Repairs = slices.Concat(forwarded, repaired.Repairs)
	}
	call.Notes = repair.FormatNotes(repaired.Repairs)
	if isIgnored {
		call.Notes = append(call.Notes, formatIgnoredProblems(violations.Problems))
	}
	repaired.Repairs = truncateRepairs(repaired.Repairs)
	call.Arguments = repaired
	return nil
}

func replaceHints(problems []coerce.Problem, target Tool) {
	for i, problem := range problems {
		problems[i].Fix = cmp.Or(target.GetArgumentHint(problem.Path), problem.Fix)
	}
}

func extractJQExpression(call *Call) error {
	for name, value := range call.Arguments.Members() {
		if name != JQArgument {
			continue
		}
		var expression string
		if err := json.Unmarshal(value, &expression); err != nil {
			return fmt.Errorf("%s must be a jq expression in a string", JQArgument)
		}
		if strings.TrimSpace(expression) != "" {
			call.JQExpression = expression
			return sandbox.ValidateJQ(expression)
		}
	}
	return nil
}

func formatIgnoredProblems(problems []coerce.Problem) string {
	var paths []string
	for _, problem := range problems[:min(len(problems), maxIgnoredProblemCount)] {
		paths = append(paths, problem.Path)
	}
	return "Sent although the schema does not allow: " + strings.Join(paths, ", ")
}

// truncateRepairs copies the first maxRepairCount repairs, so that a longer slice is freed during the request.
func truncateRepairs(repairs []coerce.Repair) []coerce.Repair {
	if len(repairs) <= maxRepairCount {
		return repairs
	}
	truncated := make([]coerce.Repair, maxRepairCount)
	for i := range truncated {
		truncated[i] = coerce.Repair{Path: strings.Clone(repairs[i].Path), Kind: repairs[i].Kind} // paths share one string
	}
	return truncated
}
