package render

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/response"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

const (
	maxValidationDetails = 30
	maxInputChars        = 200
)

// A validationDetail is one entry of FastAPI's validation error.
type validationDetail struct {
	Location []jsontext.Value `json:"loc"` // "query", "body", ..., then names and indexes
	Message  string           `json:"msg"`
	Type     string           `json:"type"`
	Input    jsontext.Value   `json:"input"`
}

// rewriteValidationError rewrites FastAPI's 422 body, which locates each error in the HTTP request, in terms of the
// tool's argument names. Any other body is unchanged.
func (r *renderer) rewriteValidationError() {
	if r.response.Status != http.StatusUnprocessableEntity || !r.body.IsJSON {
		return
	}
	var report struct {
		Detail []validationDetail `json:"detail"`
	}
	if err := json.Unmarshal(r.body.Data, &report, rawjson.GetLenientOptions()); err != nil || len(report.Detail) == 0 {
		return
	}
	arguments := r.call.Operation.Arguments()
	lines := []string{"The API rejected these arguments:"}
	for _, detail := range report.Detail[:min(len(report.Detail), maxValidationDetails)] {
		if len(detail.Location) == 0 || detail.Message == "" {
			return
		}
		lines = append(lines, detail.formatLine(arguments))
	}
	if omittedCount := len(report.Detail) - maxValidationDetails; omittedCount > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", omittedCount))
	}
	for property := range rawjson.IterateProperties(r.body.Data) {
		if rawjson.DecodeString(property.Name) != "detail" {
			lines = append(lines, rawjson.DecodeString(property.Name)+": "+truncate.LimitRunes(string(property.Value), maxInputChars))
		}
	}
	r.body = response.Body{Kind: response.Text, Data: newTextBlock(strings.Join(lines, "\n")).Data}
}

func (detail validationDetail) formatLine(arguments []openapi.Argument) string {
	line := "- " + formatArgumentPath(detail.Location, arguments) + ": " + detail.Message
	if detail.Type != "" {
		line += " [" + detail.Type + "]"
	}
	if len(detail.Input) > 0 && detail.Type != "missing" { // for "missing", Input is the enclosing object
		line += "; received " + truncate.LimitRunes(string(detail.Input), maxInputChars)
	}
	return line
}

// formatArgumentPath formats a location such as ["body", "lines", 0, "count"] as lines[0].count, starting with the
// tool's name for the argument.
func formatArgumentPath(location []jsontext.Value, arguments []openapi.Argument) string {
	parameterLocation, segments := rawjson.FormatScalar(location[0]), location[1:]
	path := parameterLocation
	for _, argument := range arguments {
		if len(segments) > 0 && argument.In == parameterLocation && hasWireName(argument, rawjson.FormatScalar(segments[0])) {
			path, segments = argument.Name, segments[1:]
			break
		}
	}
	isWholeBody := func(argument openapi.Argument) bool { return argument.In == "body" && argument.Name == "body" }
	if path == "body" && len(segments) == len(location)-1 && !slices.ContainsFunc(arguments, isWholeBody) {
		path = "" // the body's properties are top-level arguments
	}
	for _, segment := range segments {
		if segment.Kind() == '"' {
			path += "." + rawjson.DecodeString(segment)
		} else {
			path += "[" + string(segment) + "]"
		}
	}
	return strings.TrimPrefix(cmp.Or(path, "the arguments together"), ".")
}

func hasWireName(argument openapi.Argument, name string) bool {
	return argument.WireName == name || (argument.In == "header" && strings.EqualFold(argument.WireName, name))
}
