package catalog

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// InferredReads is the value of --treat-as-read that allows inferred reads where only reads are allowed.
const InferredReads = "inferred"

var errAllFiltered = errors.New("the filters leave no operation to serve")

// Selection holds the compiled values of --include, --exclude, --treat-as-read and --read-only.
// The zero value selects every operation.
type Selection struct {
	include, exclude, treatAsRead   []operationPattern
	isReadOnly, trustsInferredReads bool
}

// NewSelection compiles the patterns of a selection.
func NewSelection(include, exclude, treatAsRead []string, isReadOnly bool) Selection {
	readPatterns := slices.DeleteFunc(slices.Clone(treatAsRead), func(value string) bool { return strings.TrimSpace(value) == InferredReads })
	return Selection{
		include: compilePatterns(include), exclude: compilePatterns(exclude), treatAsRead: compilePatterns(readPatterns),
		isReadOnly: isReadOnly, trustsInferredReads: len(readPatterns) < len(treatAsRead),
	}
}

// IncludesOperation reports whether the operation passes the filters.
func (s Selection) IncludesOperation(o *openapi.Operation) bool {
	return s.matchesPatterns(o) && (!s.isReadOnly || o.IsTrustedRead())
}

func (s Selection) matchesPatterns(o *openapi.Operation) bool {
	return (len(s.include) == 0 || matchesAny(s.include, o)) && !matchesAny(s.exclude, o)
}

// TreatsAsRead reports whether --treat-as-read matches the operation. It never matches a DELETE, because a glob
// such as *search* also fits the deletion of a saved search.
func (s Selection) TreatsAsRead(o *openapi.Operation) bool {
	return o.Method != http.MethodDelete && matchesAny(s.treatAsRead, o)
}

// TrustsInferredReads reports whether --treat-as-read has the value [InferredReads].
func (s Selection) TrustsInferredReads() bool { return s.trustsInferredReads }

// SelectOperations returns the operations that pass the filters. It fails if a pattern matches none, or none passes.
func (s Selection) SelectOperations(operations []*openapi.Operation) ([]*openapi.Operation, error) {
	if err := s.checkPatterns(operations); err != nil {
		return nil, err
	}
	selected := slices.DeleteFunc(slices.Clone(operations), func(o *openapi.Operation) bool { return !s.IncludesOperation(o) })
	if len(selected) > 0 || len(operations) == 0 {
		return selected, nil
	}
	isInferredRead := func(o *openapi.Operation) bool {
		return s.matchesPatterns(o) && o.GetEffect() == openapi.EffectInferredRead
	}
	if slices.ContainsFunc(operations, isInferredRead) {
		return nil, fmt.Errorf("%w; --read-only keeps inferred reads only with --treat-as-read %s", errAllFiltered, InferredReads)
	}
	return nil, errAllFiltered
}

func (s Selection) checkPatterns(operations []*openapi.Operation) error {
	if err := checkEachMatches(slices.Concat(s.include, s.exclude), operations); err != nil {
		return err
	}
	if err := checkEachMatches(s.treatAsRead, operations); err != nil {
		return fmt.Errorf("--treat-as-read: %w", err)
	}
	return nil
}
