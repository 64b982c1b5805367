package config

import (
	"slices"
	"strings"
)

// ExplicitFlag is a flag that the user set, with strings that parse to the same value.
type ExplicitFlag struct {
	*Flag
	Values []string
}

// ListExplicitFlags returns the topic flags that are set, from any source.
func (s *Settings) ListExplicitFlags() []ExplicitFlag {
	var flags []ExplicitFlag
	for _, flag := range s.topicFlags {
		if flag.Source == SourceDefault {
			continue
		}
		flags = append(flags, ExplicitFlag{flag, flag.getValues()}.MapValues(func(value string) string {
			if flag.SplitCommas && strings.ContainsAny(value, `,"`) {
				return `"` + strings.ReplaceAll(value, `"`, `""`) + `"` // pflag parses the value as CSV
			}
			return value
		}))
	}
	return flags
}

// MapValues returns a copy with convert applied to each value.
func (f ExplicitFlag) MapValues(convert func(value string) string) ExplicitFlag {
	values := make([]string, len(f.Values))
	for i, value := range f.Values {
		values[i] = convert(value)
	}
	return ExplicitFlag{f.Flag, values}
}

// HasReferences reports whether a value contains a ${NAME} that the gateway expands.
func (f ExplicitFlag) HasReferences() bool {
	return f.Syntax != SyntaxLiteral && slices.ContainsFunc(f.Values, ReferencePattern().MatchString)
}

// FormatArguments returns the flag as command-line arguments.
func (f ExplicitFlag) FormatArguments() []string {
	name := "--" + f.Name
	switch {
	case len(f.Values) == 0:
		return []string{name + "="}
	case f.parsed.NoOptDefVal == "":
	case f.parsed.NoOptDefVal == f.Values[0]:
		return []string{name}
	default:
		return []string{name + "=" + f.Values[0]}
	}
	var args []string
	for _, value := range f.Values {
		args = append(args, name, value)
	}
	return args
}
