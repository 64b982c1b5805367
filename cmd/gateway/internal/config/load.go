package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cast"
	"github.com/spf13/cobra"
	"github.com/spf13/viper"
)

// Load sets each flag that is not on the command line from its environment variable or the config file.
func (s *Settings) Load(command *cobra.Command) error {
	layers := viper.New()
	for _, name := range ListFlagNames(command.Flags()) {
		layers.MustBindEnv(name, FormatVariableName(name))
	}
	if err := layers.BindPFlags(command.Flags()); err != nil {
		return err
	}
	if path := strings.TrimSpace(layers.GetString(configFlag)); path != "" {
		var err error
		if s.ConfigPath, err = filepath.Abs(resolvePath("", path)); err != nil {
			return err
		}
		if err := s.loadFile(command.Root()); err != nil {
			return fmt.Errorf("config %s: %w", s.ConfigPath, err)
		}
		if err := layers.MergeConfigMap(s.fileKeys); err != nil {
			return err
		}
	}
	for _, flag := range slices.Concat(s.commandFlags, s.topicFlags) {
		if !layers.IsSet(flag.Name) {
			continue
		}
		if err := s.loadFlag(flag, layers.Get(flag.Name)); err != nil {
			return err
		}
	}
	if err := s.loadRoles(command.Name()); err != nil {
		return fmt.Errorf("config %s: %w", s.ConfigPath, err)
	}
	return nil
}

// loadFlag stores the value that viper selected. Viper does not report the layer, which determines the syntax of an
// array and the base of a relative path.
func (s *Settings) loadFlag(flag *Flag, value any) error {
	variable := FormatVariableName(flag.Name)
	switch {
	case flag.parsed.Changed:
		flag.Source = SourceCommandLine
	case os.Getenv(variable) != "":
		flag.Source = SourceEnvironment
		if err := flag.parseValues(flag.splitVariable(cast.ToString(value))); err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
	default:
		if err := flag.loadConfigValue(value, filepath.Dir(s.ConfigPath)); err != nil {
			return fmt.Errorf("config %s: %w", s.ConfigPath, err)
		}
		return nil
	}
	return flag.resolvePaths("")
}

// splitVariable returns one value per line for a repeatable flag. Commas are split later, by pflag.
func (f *Flag) splitVariable(value string) []string {
	if !f.isRepeatable() {
		return []string{strings.TrimSpace(value)}
	}
	return strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
}

func (f *Flag) loadConfigValue(value any, configDirectory string) error {
	f.Source = SourceConfigFile
	values, err := f.formatConfigValue(value)
	if err == nil {
		err = f.parseValues(values)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return f.resolvePaths(configDirectory)
}

// formatConfigValue converts a decoded config value to command-line strings.
func (f *Flag) formatConfigValue(value any) ([]string, error) {
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	} else if !f.isRepeatable() {
		return nil, errors.New("expected one value, not an array")
	}
	values := make([]string, len(items))
	for i, item := range items {
		var err error
		if values[i], err = cast.ToStringE(item); err != nil {
			return nil, errors.New(`expected a string as on the command line, not a map; quote a value such as "Name: value"`)
		}
	}
	return values, nil
}
