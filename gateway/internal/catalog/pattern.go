package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// operationPattern matches operations by a case-insensitive glob, in which * is any string, slashes included,
// and ? is one character.
type operationPattern struct {
	source string
	// field is "tag", "method", "path" or "name", or "" for any of them.
	field string
	glob  *regexp.Regexp
	// ignoresMethod is set for a glob such as get*, which is meant for names and would match every GET.
	ignoresMethod bool
}

func compilePatterns(sources []string) []operationPattern {
	patterns := make([]operationPattern, len(sources))
	for i, source := range sources {
		patterns[i] = compilePattern(source)
	}
	return patterns
}

func compilePattern(source string) operationPattern {
	p, glob := operationPattern{source: source}, strings.TrimSpace(source)
	if field, rest, found := strings.Cut(glob, ":"); found && slices.Contains([]string{"tag", "method", "path", "name"}, field) {
		p.field, glob = field, strings.TrimSpace(rest)
	}
	p.ignoresMethod = p.field == "" && strings.ContainsAny(glob, "*?") && glob != strings.ToUpper(glob)
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?")))
	p.glob = regexp.MustCompile("(?is)^" + expression + "$")
	return p
}

func (p operationPattern) matchesOperation(o *openapi.Operation) bool {
	matchesField := func(field string, values ...string) bool {
		return (p.field == "" || p.field == field) && slices.ContainsFunc(values, p.glob.MatchString)
	}
	return matchesField("tag", o.Tags...) || !p.ignoresMethod && matchesField("method", o.Method) ||
		matchesField("name", o.Name, o.ID) || matchesField("path", o.Path) ||
		strings.Contains(p.source, " ") && matchesField("path", o.Method+" "+o.Path)
}

func matchesAny(patterns []operationPattern, o *openapi.Operation) bool {
	return slices.ContainsFunc(patterns, func(p operationPattern) bool { return p.matchesOperation(o) })
}

// checkEachMatches rejects a pattern that matches nothing: a misspelled exclusion must not leave an operation exposed.
func checkEachMatches(patterns []operationPattern, operations []*openapi.Operation) error {
	for _, p := range patterns {
		if !slices.ContainsFunc(operations, p.matchesOperation) {
			return fmt.Errorf("the filter %q matches no operation by tag, method, path or name", p.source)
		}
	}
	return nil
}
