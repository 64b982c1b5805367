package catalog

import (
	"fmt"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// ConfirmationRule holds the compiled values of --confirm.
type ConfirmationRule struct {
	patterns                            []operationPattern
	includesWrites, includesDestructive bool
}

// NewConfirmationRule compiles values, each of which is "writes", "destructive" or a pattern.
func NewConfirmationRule(values []string) ConfirmationRule {
	var rule ConfirmationRule
	for _, value := range values {
		switch strings.ToLower(strings.TrimSpace(value)) {
		case "writes":
			rule.includesWrites = true
		case "destructive":
			rule.includesDestructive = true
		default:
			rule.patterns = append(rule.patterns, compilePattern(value))
		}
	}
	return rule
}

// MatchesOperation reports whether a call of the operation needs confirmation.
func (r ConfirmationRule) MatchesOperation(o *openapi.Operation) bool {
	return r.includesWrites && !o.IsTrustedRead() || r.includesDestructive && o.GetEffect() == openapi.EffectDestructive ||
		matchesAny(r.patterns, o)
}

// CheckPatterns returns an error if a pattern matches no operation of the loaded specs.
func (r ConfirmationRule) CheckPatterns(specs []Spec) error {
	if len(r.patterns) == 0 {
		return nil
	}
	var operations []*openapi.Operation
	for _, spec := range specs {
		if spec.LoadError == nil {
			operations = append(operations, spec.API.Operations...)
		}
	}
	if err := checkEachMatches(r.patterns, operations); err != nil {
		return fmt.Errorf("--confirm takes writes, destructive or a filter: %w", err)
	}
	return nil
}
