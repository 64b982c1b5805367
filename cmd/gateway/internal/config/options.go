package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// BuildOptions returns the arguments of gateway.New. The APIs are those of --spec, or else of the config's apis array.
func (s *Settings) BuildOptions() ([]gateway.API, *gateway.Options, error) {
	entries := s.ListEntries()
	for range s.getExplicitValues(specFlag) {
		entries = append(entries, &Settings{})
	}
	if len(entries) == 0 {
		return nil, nil, errors.New("no spec was given; pass --spec FILE or --spec URL, or see 'gateway --help'")
	}
	for _, flag := range s.topicFlags {
		if err := flag.validateSharing(s.getExplicitValues(flag.Name), len(entries)); err != nil {
			return nil, nil, err
		}
	}
	apis := make([]gateway.API, len(entries))
	for i, entry := range entries {
		var err error
		if apis[i], err = s.buildAPI(entry, i); err != nil {
			return nil, nil, err
		}
	}
	assignAPINames(apis)
	if err := s.ApplyGlobalFlags(); err != nil {
		return nil, nil, err
	}
	return apis, &s.Options, s.Options.Validate()
}

// ApplyGlobalFlags calls Apply for the flags that the APIs do not inherit. BuildOptions includes this step.
func (s *Settings) ApplyGlobalFlags() error {
	for _, flag := range s.topicFlags {
		if flag.Apply != nil && flag.Source != SourceDefault && (!flag.PerAPI || flag.GlobalTarget != nil) {
			if err := flag.Apply(flag.getValues()); err != nil {
				return err
			}
		}
	}
	return nil
}

// validateSharing checks top-level values against the number of APIs that would inherit them.
func (f *Flag) validateSharing(values []string, apiCount int) error {
	if f.Positional && len(values) > 1 && len(values) != apiCount {
		return fmt.Errorf("--%s is given %d times for %d specs; give it once, or once for each", f.Name, len(values), apiCount)
	}
	if apiCount == 1 || f.CheckShared == nil {
		return nil
	}
	for _, value := range values {
		if err := f.CheckShared(value); err != nil {
			return fmt.Errorf("--%s: %w; with several APIs, put it in one entry of the apis array in a --config file", f.Name, err)
		}
	}
	return nil
}

// rejectSharing is the CheckShared function of a flag whose values are specific to one API.
func rejectSharing(string) error { return errors.New("the value applies to one API") }

// buildAPI merges the top-level flags of s with the entry at apiIndex.
func (s *Settings) buildAPI(entry *Settings, apiIndex int) (gateway.API, error) {
	merged, _ := newEntrySettings()
	for _, flag := range merged.topicFlags {
		values := flag.mergeValues(s.getExplicitValues(flag.Name), entry.getExplicitValues(flag.Name), apiIndex)
		if values == nil {
			continue
		}
		err := flag.replaceValues(values)
		if err == nil && flag.Apply != nil {
			err = flag.Apply(values)
		}
		if err != nil {
			return gateway.API{}, err
		}
	}
	return merged.API, nil
}

// mergeValues returns the values of a PerAPI flag for one API, or nil if it has none.
func (f *Flag) mergeValues(topLevelValues, entryValues []string, apiIndex int) []string {
	switch {
	case f.GlobalTarget != nil:
		return entryValues
	case f.Positional && len(entryValues) > 0:
		return entryValues
	case f.Positional && len(topLevelValues) > 0:
		return []string{topLevelValues[min(apiIndex, len(topLevelValues)-1)]}
	case f.EntryFirst:
		return slices.Concat(entryValues, topLevelValues)
	case f.isRepeatable():
		return slices.Concat(topLevelValues, entryValues)
	case len(entryValues) > 0 && entryValues[0] != f.parsed.DefValue:
		return entryValues
	}
	return topLevelValues
}
