package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/openapi-mcp/mcp-gateway/coerce"
	"github.com/openapi-mcp/mcp-gateway/normalize"
)

// APIsKey is the config key of the array of APIs.
const APIsKey = "apis"

const configFlag = "config"

// AddConfigFlag adds --config to root and its subcommands.
func AddConfigFlag(root *cobra.Command) {
	flag := &Flag{Name: configFlag, Placeholder: "FILE", Usage: "YAML, JSON or TOML config file whose keys are flag names", Target: new(string)}
	flag.addTo(root.PersistentFlags())
	annotateFlag(flag, specTopic.title)
}

// ListFlagNames returns the names of all flags in the set.
func ListFlagNames(flags *pflag.FlagSet) []string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// loadFile reads s.ConfigPath. It accepts the keys of every command, so that all commands can share one file.
func (s *Settings) loadFile(root *cobra.Command) (err error) {
	if s.fileKeys, err = decodeFile(s.ConfigPath); err != nil {
		return err
	}
	knownKeys := append(ListFlagNames(root.Flags()), APIsKey, rolesKey)
	for _, command := range root.Commands() {
		knownKeys = append(knownKeys, ListFlagNames(command.Flags())...)
	}
	knownKeys = slices.DeleteFunc(knownKeys, func(key string) bool { return key == "help" || key == "version" || key == configFlag })
	if err := validateKeys(s.fileKeys, knownKeys); err != nil || !s.HasConfigKey(APIsKey) {
		return err
	}
	items, isArray := s.fileKeys[APIsKey].([]any)
	if !isArray {
		return errors.New("apis must be an array of entries, each with a name and a spec")
	}
	if s.HasConfigKey(specFlag) {
		return errors.New("both spec and apis are set; move the spec into apis")
	}
	s.entries = make([]*Settings, len(items))
	for i, item := range items {
		if s.entries[i], err = parseEntry(item, filepath.Dir(s.ConfigPath)); err != nil {
			return fmt.Errorf("apis, entry %d: %w", i+1, err)
		}
	}
	return nil
}

func decodeFile(path string) (map[string]any, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
		return nil, err
	}
	format := "yaml"
	switch standardJSON, err := hujson.Standardize(slices.Clone(content)); {
	case err == nil:
		if err := json.Unmarshal(standardJSON, new(any)); err != nil { // viper accepts duplicate keys and invalid UTF-8
			return nil, err
		}
		content = standardJSON
		format = "json"
	case strings.EqualFold(filepath.Ext(path), ".toml"):
		format = "toml"
	case countYAMLDocuments(content) > 1: // viper reads only the first
		return nil, errors.New(`the file has several YAML documents; remove the "---" between them`)
	}
	decoder, _ := viper.NewCodecRegistry().Decoder(format) // viper has all three formats
	keys := map[string]any{}
	if err := decoder.Decode(content, keys); err != nil {
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := decodeErr.Position()
			return nil, fmt.Errorf("line %d: %w", line, decodeErr)
		}
		return nil, addYAMLHint(err, content)
	}
	return keys, lowercaseKeys(keys)
}

// addYAMLHint adds the first line of content that has a common syntax error, which the parser's message does not name.
func addYAMLHint(err error, content []byte) error {
	for index, line := range bytes.Split(content, []byte("\n")) {
		if hint := normalize.DescribeYAMLSyntaxError(line); hint != "" {
			return fmt.Errorf("%w (line %d: %s)", err, index+1, hint)
		}
	}
	return err
}

// lowercaseKeys converts the keys in value, at any depth. Viper would silently keep one of two keys that differ in case.
func lowercaseKeys(value any) error {
	children, _ := value.([]any)
	object, _ := value.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		lowercase, child := strings.ToLower(key), object[key]
		delete(object, key)
		if _, isDuplicate := object[lowercase]; isDuplicate {
			return fmt.Errorf("the key %q appears twice, in different case", lowercase)
		}
		if nested, isObject := child.(map[string]any); isObject && len(nested) == 0 {
			child = nil // {} sets nothing
		}
		object[lowercase], children = child, append(children, child)
	}
	for _, child := range children {
		if err := lowercaseKeys(child); err != nil {
			return err
		}
	}
	return nil
}

// countYAMLDocuments counts the documents that are not empty, up to and including the first invalid one.
func countYAMLDocuments(content []byte) (count int) {
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document any
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return count
		case err != nil:
			return count + 1
		case document != nil:
			count++
		}
	}
}

func validateKeys(values map[string]any, knownKeys []string) error {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if slices.Contains(knownKeys, key) || values[key] == nil {
			continue
		}
		if suggestions := coerce.SuggestNames(key, knownKeys); len(suggestions) > 0 {
			return fmt.Errorf("unknown key %q; did you mean %s?", key, suggestions[0])
		}
		return fmt.Errorf("unknown key %q", key)
	}
	return nil
}

// parseEntry parses one item of the apis array.
func parseEntry(item any, configDirectory string) (*Settings, error) {
	values, isMap := item.(map[string]any)
	if !isMap {
		return nil, errors.New("expected a map with keys such as name and spec")
	}
	entry, flagSet := newEntrySettings()
	var name string
	nameFlag := &Flag{Name: "name", Target: &name}
	nameFlag.addTo(flagSet)
	if err := validateKeys(values, ListFlagNames(flagSet)); err != nil {
		return nil, err
	}
	for _, flag := range append([]*Flag{nameFlag}, entry.topicFlags...) {
		if value := values[flag.Name]; value != nil {
			if err := flag.loadConfigValue(value, configDirectory); err != nil {
				return nil, err
			}
		}
	}
	specs := entry.getExplicitValues(specFlag)
	if len(specs) != 1 || len(entry.getExplicitValues(baseURLFlag)) > 1 {
		return nil, errors.New("expected exactly one spec and at most one base-url")
	}
	if name == "" {
		return entry, nil
	}
	if !isValidAPIName(name) {
		return nil, fmt.Errorf("name %q may contain only letters, digits, _ and -", name)
	}
	return entry, entry.FindFlag(specFlag).replaceValues([]string{name + "=" + specs[0]})
}
