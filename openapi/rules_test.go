package openapi_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/openapi-mcp/mcp-gateway/openapi"
)

var (
	toolName     = regexp.MustCompile(`^[A-Za-z_-][\w-]{0,45}$`)
	argumentName = regexp.MustCompile(`^[\w.-]{1,64}$`)
	// portableEscapes matches a pattern whose escapes every client accepts.
	portableEscapes = regexp.MustCompile(`^([^\\]|\\[-^$\\.*+?()[\]{}|/bBdDsSwWfnrtvux])*$`)
	lookaround      = regexp.MustCompile(`\(\?<?[=!]`)
)

// A schema may exceed maxSchemaBytes only through its top-level arguments, which are never pruned below about maxArgumentBytes.
const (
	maxSchemaBytes   = 5000
	maxArgumentBytes = 300
)

// portableSchema lists every keyword that an advertised schema may have, with the
// type that it must have. Decoding fails on any other, and on repeated names.
type portableSchema struct {
	Type                 string                     `json:"type"`
	Description          string                     `json:"description"`
	Properties           map[string]*portableSchema `json:"properties"`
	Required             []string                   `json:"required"`
	AdditionalProperties *portableOrTrue            `json:"additionalProperties"`
	Items                *portableSchema            `json:"items"`
	AnyOf                []*portableSchema          `json:"anyOf"`
	Enum                 []any                      `json:"enum"`
	Default              any                        `json:"default"`
	Examples             []any                      `json:"examples"`
	Format               string                     `json:"format"`
	Pattern              string                     `json:"pattern"`
	Deprecated           bool                       `json:"deprecated"`
	UniqueItems          bool                       `json:"uniqueItems"`
	Minimum              float64                    `json:"minimum"`
	Maximum              float64                    `json:"maximum"`
	ExclusiveMinimum     float64                    `json:"exclusiveMinimum"`
	ExclusiveMaximum     float64                    `json:"exclusiveMaximum"`
	MultipleOf           *float64                   `json:"multipleOf"`
	MinLength            float64                    `json:"minLength"`
	MaxLength            float64                    `json:"maxLength"`
	MinItems             float64                    `json:"minItems"`
	MaxItems             float64                    `json:"maxItems"`
	MinProperties        float64                    `json:"minProperties"`
	MaxProperties        float64                    `json:"maxProperties"`
}

type portableOrTrue struct{ schema portableSchema }

func (p *portableOrTrue) UnmarshalJSON(data []byte) error {
	if string(data) == "true" {
		return nil
	}
	return json.Unmarshal(data, &p.schema, json.RejectUnknownMembers(true))
}

// listClientViolations returns each reason for which some MCP client or model API would
// reject the tool, or show it wrongly.
func listClientViolations(o *openapi.Operation) []string {
	var violations []string
	if !toolName.MatchString(o.Name) {
		violations = append(violations, "bad tool name")
	}
	if text := o.Description(); utf8.RuneCountInString(text) >= 2000 || !utf8.ValidString(text) {
		violations = append(violations, "bad description")
	}
	schema, _ := o.PlainSchema()
	var root portableSchema
	if err := json.Unmarshal(schema, &root, json.RejectUnknownMembers(true)); err != nil {
		return append(violations, err.Error())
	}
	if root.Type != "object" || root.Properties == nil || root.AnyOf != nil || root.Enum != nil {
		violations = append(violations, "the root is not a plain object")
	}
	if len(schema) > maxSchemaBytes && len(root.Properties)*maxArgumentBytes < maxSchemaBytes {
		violations = append(violations, "more than 5,000 bytes")
	}
	for name := range root.Properties {
		if !argumentName.MatchString(name) {
			violations = append(violations, "bad argument name "+name)
		}
	}
	for _, argument := range o.Arguments() {
		if root.Properties[argument.Name] == nil {
			violations = append(violations, "missing argument "+argument.Name)
		}
	}
	return root.appendViolations(violations, "")
}

func (p *portableSchema) appendViolations(violations []string, at string) []string {
	reportIf := func(isViolated bool, message string) {
		if isViolated {
			violations = append(violations, at+": "+message)
		}
	}
	reportIf(!slices.Contains([]string{"", "object", "array", "string", "integer", "number", "boolean"}, p.Type), "type "+p.Type)
	reportIf(p.Type == "array" && p.Items == nil, "array without items")
	reportIf(lookaround.MatchString(p.Pattern), "pattern with lookaround")
	reportIf(p.Pattern != "" && (p.Pattern[0] != '^' || !strings.HasSuffix(p.Pattern, "$")), "unanchored pattern")
	reportIf(!portableEscapes.MatchString(p.Pattern), "pattern with a rejected escape")
	reportIf(p.AnyOf != nil && (p.Type != "" || p.Properties != nil || p.Items != nil), "type beside anyOf")
	reportIf(slices.Contains(p.Enum, any("")), "empty string in an enum")
	for _, value := range append([]any{p.Minimum, p.Maximum, p.ExclusiveMinimum, p.ExclusiveMaximum, p.MaxLength, p.MaxItems, p.Default}, p.Enum...) {
		number, _ := value.(float64)
		reportIf(math.Abs(number) > 1<<53, "number beyond 2^53")
	}
	reportIf(p.AnyOf != nil && len(p.AnyOf) == 0 || p.Enum != nil && len(p.Enum) == 0, "empty array")
	reportIf(p.MultipleOf != nil && *p.MultipleOf <= 0, "multipleOf is not positive")
	reportIf(min(p.MinLength, p.MaxLength, p.MinItems, p.MaxItems, p.MinProperties, p.MaxProperties) < 0, "negative size")
	seen := map[string]bool{}
	for _, property := range p.Enum {
		key := fmt.Sprintf("%#v", property)
		reportIf(property == nil || seen[key], "null or repeated enum value")
		seen[key] = true
	}
	for _, name := range p.Required {
		reportIf(p.Properties[name] == nil, "required but not described: "+name)
	}
	for name, property := range p.Properties {
		violations = property.appendViolations(violations, at+"/"+name)
	}
	children := append(slices.Clone(p.AnyOf), p.Items)
	if p.AdditionalProperties != nil {
		children = append(children, &p.AdditionalProperties.schema)
	}
	for _, child := range children {
		if child != nil {
			violations = child.appendViolations(violations, at+"/*")
		}
	}
	return violations
}
