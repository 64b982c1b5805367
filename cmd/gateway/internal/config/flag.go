package config

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// Flag declares a flag, its environment variable and its config key. Name, Usage and Target are required.
type Flag struct {
	Name, Shorthand string
	// Placeholder stands for the value in --help, as in "--spec FILE". Boolean flags have none.
	Placeholder string
	Usage       string
	// Target receives the value. It is a pointer to a string, bool, int, int64, float64, time.Duration or, for a
	// repeatable flag, []string; or it is a pflag.Value.
	Target any
	// Default has the type that Target points to. Nil selects the zero value.
	Default any
	// Apply validates or converts the values of a flag that is set, in [Settings.BuildOptions].
	Apply func(values []string) error
	// Choices are the values that shell completion offers.
	Choices []string
	// SplitCommas makes a repeatable flag also accept comma-separated values.
	SplitCommas bool

	Scope  Scope
	Syntax Syntax
	Path   PathKind
	Bundle BundleMode

	// PerAPI also makes the flag a key of an entry in the config's apis array. Target must be in [Settings.API].
	// Arrays are concatenated, top-level values first. For other types, the entry's value wins unless it is the default.
	PerAPI bool
	// EntryFirst concatenates the entry's values first.
	EntryFirst bool
	// Positional pairs the nth top-level value with the nth API, unless its entry has a value.
	Positional bool
	// GlobalTarget receives the top-level value of a PerAPI flag, which the APIs then do not inherit.
	GlobalTarget any
	// CheckShared rejects a top-level value that must not apply to several APIs, such as a credential.
	CheckShared func(value string) error

	// Source is set by [Settings.Load].
	Source Source
	parsed *pflag.Flag
}

// Scope is a bit set that selects the commands which have a flag.
type Scope uint8

// The scopes. The zero value means ScopeTools.
const (
	ScopeTools    Scope = 1 << iota // every command that builds tools from a spec
	ScopeDocument                   // those of ScopeTools, and normalize
	ScopeServer                     // serving, install and bundle
	ScopeLogging                    // those of ScopeServer, and wrap
	ScopeHTTP                       // serving and wrap

	// ToolScopes are the scopes of a command that loads specs and exits.
	ToolScopes = ScopeTools | ScopeDocument
	// StdioScopes are the scopes of a gateway that an MCP client starts.
	StdioScopes = ToolScopes | ScopeServer | ScopeLogging
)

// Syntax tells install and bundle which parts of a value can be secrets.
type Syntax uint8

// The syntaxes. For all but SyntaxLiteral, Apply must expand ${NAME}.
const (
	SyntaxLiteral  Syntax = iota
	SyntaxLocation        // the path or URL of a spec or backend
	SyntaxHeader          // Name: value
	SyntaxArgument        // name=value
)

// PathKind marks a flag whose values are paths. A leading ~/ is expanded, a path in a config file is relative to
// that file, install makes it absolute, and a bundle prompts its user for it.
type PathKind uint8

// The path kinds.
const (
	NotPath PathKind = iota
	FilePath
	DirectoryPath
)

// BundleMode selects how a bundle stores a flag.
type BundleMode uint8

// The bundle modes.
const (
	BundleDefault      BundleMode = iota // store the value; prompt for secrets and paths
	BundleOmit                           // the value is already applied to the bundled spec
	BundleCertificates                   // embed the certificates of the PEM file
)

// Source is where a flag's value came from.
type Source uint8

// The sources.
const (
	SourceDefault Source = iota
	SourceCommandLine
	SourceEnvironment
	SourceConfigFile
)

// FormatVariableName returns the environment variable of a flag: GATEWAY_BASE_URL for base-url.
func FormatVariableName(flagName string) string {
	return "GATEWAY_" + strings.ToUpper(strings.ReplaceAll(flagName, "-", "_"))
}

// addTo defines the flag in flags. It panics if Target or Default has an unsupported type.
func (f *Flag) addTo(flags *pflag.FlagSet) {
	if f.Default != nil {
		reflect.ValueOf(f.Target).Elem().Set(reflect.ValueOf(f.Default))
	}
	switch target := f.Target.(type) {
	case *string:
		flags.StringVarP(target, f.Name, f.Shorthand, *target, f.Usage)
	case *bool:
		flags.BoolVarP(target, f.Name, f.Shorthand, *target, f.Usage)
	case *int:
		flags.IntVarP(target, f.Name, f.Shorthand, *target, f.Usage)
	case *int64:
		flags.Int64VarP(target, f.Name, f.Shorthand, *target, f.Usage)
	case *float64:
		flags.Float64VarP(target, f.Name, f.Shorthand, *target, f.Usage)
	case *time.Duration:
		flags.DurationVarP(target, f.Name, f.Shorthand, *target, f.Usage)
	case *[]string:
		if f.SplitCommas {
			flags.StringSliceVarP(target, f.Name, f.Shorthand, *target, f.Usage)
		} else {
			flags.StringArrayVarP(target, f.Name, f.Shorthand, *target, f.Usage)
		}
	default:
		flags.VarP(target.(pflag.Value), f.Name, f.Shorthand, f.Usage)
	}
	f.parsed = flags.Lookup(f.Name)
}

func (f *Flag) isRepeatable() bool {
	_, isSlice := f.parsed.Value.(pflag.SliceValue)
	return isSlice
}

func (f *Flag) getValues() []string {
	if slice, isSlice := f.parsed.Value.(pflag.SliceValue); isSlice {
		return slice.GetSlice()
	}
	return []string{f.parsed.Value.String()}
}

// parseValues sets the flag as if each value were on the command line.
func (f *Flag) parseValues(values []string) error {
	for _, value := range values {
		if err := f.parsed.Value.Set(value); err != nil {
			valueType := f.parsed.Value.Type()
			hints := map[string]string{"bool": "; expected true or false", "duration": "; give a unit, as in 30s"}
			return fmt.Errorf("%q is not a valid %s%s", value, valueType, hints[valueType])
		}
	}
	return nil
}

// replaceValues is the inverse of getValues.
func (f *Flag) replaceValues(values []string) error {
	if slice, isSlice := f.parsed.Value.(pflag.SliceValue); isSlice {
		return slice.Replace(values)
	}
	return f.parseValues(values)
}
