package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// ReferencePattern matches ${NAME} and captures the name.
var ReferencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`) })

// ExpandVariables replaces each ${NAME} with that environment variable, which must be set. Other dollar signs are
// literal, and the expansion is not recursive.
func ExpandVariables(template string) (_ string, err error) {
	if !strings.Contains(template, "${") {
		return template, nil
	}
	return ReferencePattern().ReplaceAllStringFunc(template, func(reference string) string {
		name := reference[len("${") : len(reference)-len("}")]
		value, readErr := ReadSecret(name)
		err = cmp.Or(err, readErr)
		if _, isSet := os.LookupEnv(name); !isSet && value == "" && err == nil {
			err = fmt.Errorf("environment variable %s is not set", name)
		}
		return value
	}), err
}

// expandLocation expands the variables in a path or URL. For a URL it adds their values to s.API.URLSecrets.
func (s *Settings) expandLocation(flagName, location string) (string, error) {
	expanded, err := ExpandVariables(location)
	if err != nil {
		return "", fmt.Errorf("--%s: %w", flagName, err)
	}
	if expanded != location && gateway.IsURL(expanded) {
		for _, match := range ReferencePattern().FindAllStringSubmatch(location, -1) {
			s.API.URLSecrets = append(s.API.URLSecrets, GetSecret(match[1]))
		}
	}
	return expanded, nil
}

// ParseHeaders parses "Name: value" lines. Its errors never include a value, which may be a secret.
func ParseHeaders(flagName string, lines []string) (http.Header, error) {
	headers := http.Header{}
	for _, line := range lines {
		name, value, found := strings.Cut(line, ":")
		if name = strings.TrimSpace(name); !found || !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("--%s needs the form 'Name: value'", flagName)
		}
		value, err := ExpandVariables(value)
		if err != nil {
			return nil, fmt.Errorf("--%s %s: %w", flagName, name, err)
		}
		if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("--%s %s: the value contains a line break or another control character", flagName, name)
		}
		headers.Add(name, value)
	}
	return headers, nil
}

// rejectEmptyList returns the Apply function of a restriction that --flag "$UNSET" must not turn off.
func rejectEmptyList(message string) func(values []string) error {
	return func(values []string) error {
		if values != nil && len(values) == 0 {
			return errors.New(message)
		}
		return nil
	}
}

// rejectCredentialHeader is the CheckShared function of flags that name headers.
func rejectCredentialHeader(header string) error {
	if name, value, _ := strings.Cut(header, ":"); gateway.NamesSecret(strings.TrimSpace(name)) || strings.Contains(value, "${") {
		return fmt.Errorf("the header %s may be a credential, and would go to every API", name)
	}
	return nil
}

func parseFixedArguments(pairs []string) (map[string]string, error) {
	arguments := map[string]string{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return nil, errors.New("--set needs the form name=value")
		}
		var err error
		if arguments[name], err = ExpandVariables(value); err != nil {
			return nil, fmt.Errorf("--set %s: %w", name, err)
		}
	}
	return arguments, nil
}
