package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// parseArguments returns the tool arguments as JSON. A single JSON-like argument is passed on unvalidated, for coercion
// to repair.
func parseArguments(args []string, stdin io.Reader) ([]byte, error) {
	if len(args) == 1 && args[0] == "-" {
		arguments, err := io.ReadAll(io.LimitReader(stdin, gateway.MaxMessageBytes+1))
		if len(arguments) > gateway.MaxMessageBytes {
			return nil, errors.New("the arguments on stdin exceed the limit of 32 MB")
		}
		return arguments, err
	}
	if len(args) == 1 && strings.IndexAny(strings.TrimSpace(args[0]), `{["`) == 0 {
		return []byte(args[0]), nil
	}
	var keys []string
	values := map[string][]jsontext.Value{}
	for _, arg := range args {
		key, value, err := parsePair(arg)
		if err != nil {
			return nil, err
		}
		if values[key] == nil {
			keys = append(keys, key)
		}
		values[key] = append(values[key], value)
	}
	object := []byte{'{'}
	for i, key := range keys {
		value := values[key][0]
		if len(values[key]) > 1 {
			value, _ = json.Marshal(values[key]) // each is valid JSON
		}
		if i > 0 {
			object = append(object, ',')
		}
		object, _ = jsontext.AppendQuote(object, key) // a key that is not UTF-8 matches no argument
		object = append(append(object, ':'), value...)
	}
	return append(object, '}'), nil
}

func parsePair(arg string) (string, jsontext.Value, error) {
	key, text, found := strings.Cut(arg, "=")
	if !found || key == "" {
		return "", nil, fmt.Errorf("%q is neither key=value nor one JSON object", arg)
	}
	if key, raw := strings.CutSuffix(key, ":"); raw {
		if !jsontext.Value(text).IsValid() {
			return "", nil, fmt.Errorf("the value after %s:= is not JSON", key)
		}
		return key, jsontext.Value(text), nil
	}
	value, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return "", nil, fmt.Errorf("the value of %s is not UTF-8", key)
	}
	return key, value, nil
}
