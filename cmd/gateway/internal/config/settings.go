package config

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// Settings contains the flag values of one command, or of one entry in the config's apis array.
type Settings struct {
	// API is the target of PerAPI flags. [Settings.BuildOptions] returns the merged value for each API.
	API     gateway.API
	Options gateway.Options
	Service gateway.ServiceOptions

	ListenAddress       string
	LogLevel, LogFormat string
	// ConfigPath is the absolute path of the config file, or empty.
	ConfigPath string

	topicFlags   []*Flag // shared between commands
	commandFlags []*Flag
	entries      []*Settings // the config's apis array
	fileKeys     map[string]any
}

// A topic is a section of --help and of the flag reference.
type topic struct {
	title string
	// description follows the title in --help.
	description string
	listFlags   func(*Settings) []Flag
}

// topics is in display order.
var topics = []topic{specTopic, authenticationTopic, toolTopic, requestTopic, responseTopic, loadingTopic, tlsTopic, httpTopic, accessTopic, loggingTopic}

// BindFlags adds commandFlags and the topic flags of the given scopes to command, and loads s before the command runs.
func (s *Settings) BindFlags(command *cobra.Command, scopes Scope, commandFlags ...Flag) *cobra.Command {
	command.Flags().SortFlags = false
	addFlag := func(flag *Flag, topicTitle string) *Flag {
		flag.addTo(command.Flags())
		annotateFlag(flag, topicTitle)
		if flag.Choices != nil {
			// Registration fails only for an undefined flag.
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(flag.Choices, cobra.ShellCompDirectiveNoFileComp))
		}
		return flag
	}
	for i := range commandFlags {
		s.commandFlags = append(s.commandFlags, addFlag(&commandFlags[i], ""))
	}
	for _, topic := range topics {
		flags := topic.listFlags(s)
		for i := range flags {
			if flag := &flags[i]; cmp.Or(flag.Scope, ScopeTools)&scopes != 0 {
				flag.Target = cmp.Or(flag.GlobalTarget, flag.Target)
				s.topicFlags = append(s.topicFlags, addFlag(flag, topic.title))
			}
		}
	}
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if err := s.Load(command); err != nil {
			return terminal.NewExitError(terminal.ExitUsage, err)
		}
		return nil
	}
	return command
}

// newEntrySettings returns settings that have only the PerAPI flags.
func newEntrySettings() (*Settings, *pflag.FlagSet) {
	entry, flagSet := &Settings{}, pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, topic := range topics {
		for _, flag := range topic.listFlags(entry) {
			if flag.PerAPI {
				flag.addTo(flagSet)
				entry.topicFlags = append(entry.topicFlags, &flag)
			}
		}
	}
	return entry, flagSet
}

// FindFlag returns the flag with this name, or nil if the command does not have it.
func (s *Settings) FindFlag(name string) *Flag {
	for _, flags := range [][]*Flag{s.commandFlags, s.topicFlags} {
		if index := slices.IndexFunc(flags, func(flag *Flag) bool { return flag.Name == name }); index >= 0 {
			return flags[index]
		}
	}
	return nil
}

// ListTopicFlags returns the flags that install and bundle pass to the gateway, whether set or not.
func (s *Settings) ListTopicFlags() []*Flag { return s.topicFlags }

// HasConfigKey reports whether the config file sets a top-level key, which may belong to another command.
func (s *Settings) HasConfigKey(key string) bool { return s.fileKeys[key] != nil }

// ListEntries returns the entries of the config's apis array, or nil if --spec replaces them.
func (s *Settings) ListEntries() []*Settings {
	if len(s.getExplicitValues(specFlag)) > 0 {
		return nil
	}
	return s.entries
}

// getExplicitValues returns nil if the named flag is undefined or not set.
func (s *Settings) getExplicitValues(name string) []string {
	if flag := s.FindFlag(name); flag != nil && flag.Source != SourceDefault {
		return flag.getValues()
	}
	return nil
}

// PrepareCompletion undoes the effect of cobra parsing the command line twice, which duplicates repeatable flags.
// Call it after Load. It drops --base-url, which completion does not need.
func (s *Settings) PrepareCompletion() {
	specs := s.FindFlag(specFlag).Target.(*[]string)
	*specs = slices.Compact(slices.Sorted(slices.Values(*specs)))
	s.FindFlag(baseURLFlag).Source = SourceDefault
}
