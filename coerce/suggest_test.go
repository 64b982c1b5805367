package coerce_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/coerce"
)

func TestSuggestNames(t *testing.T) {
	candidates := []string{"delete_lamp", "get_lamp", "list_lamps", "set_lamp", "create_order", "base-url", "read-only", "q"}
	for name, expected := range map[string][]string{
		"list_lamp":               {"list_lamps"},
		"set_lamps":               {"set_lamp", "get_lamp"},
		"createOrder":             {"create_order"},
		"mcp__shop__create_order": {"create_order"},
		"lamp":                    {"get_lamp", "set_lamp", "list_lamps"},
		"url":                     {"base-url"},
		"readonly":                {"read-only"},
		"delete_order":            nil,
		"x":                       nil,
		"":                        nil,
		strings.Repeat("url", 50): nil,
	} {
		if actual := coerce.SuggestNames(name, candidates); !slices.Equal(actual, expected) {
			t.Errorf("SuggestNames(%q) = %q, expected %q", name, actual, expected)
		}
	}
}
