package builtin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/search"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/tool"
)

const (
	maxTitleListBytes = 400
	maxTagListBytes   = 500
)

type searchArguments struct {
	Query string `json:"query"`
	Limit int    `json:"limit"`
}

func (c Config) newSearchTool() *Tool {
	return &Tool{
		Name: searchToolName, IsListed: isAlwaysListed, required: `"query"`,
		properties: `"query":{"type":"string","maxLength":` + strconv.Itoa(search.MaxQueryLength) + `,"description":"What you want to do, as an action and its object"},` +
			`"limit":{"type":"integer","minimum":1,"maximum":1000,"description":"How many hits; 5 by default, 50 at most"}`,
		getDescription: func() string {
			return "Start here: finds operations of " + c.summarizeCatalog() + ". Then see a hit's arguments with " + describeToolName +
				", and run it with " + readToolName + " (GET, or marked as read) or " + writeToolName + "."
		},
		invoke: bindArguments(func(ctx context.Context, _ *tool.Call, arguments searchArguments) (*tool.Response, error) {
			hits := c.Catalog.SearchOperations(ctx, arguments.Query, arguments.Limit)
			response := tool.NewLocalResponse([]byte(search.FormatHits(hits)))
			if err := c.Catalog.LoadError; err != nil {
				response.Notes = []string{"The search did not cover every API: " + err.Error()}
			}
			return response, nil
		}),
	}
}

// summarizeCatalog names the APIs and their largest tags, so that a model knows when to search and with which terms.
func (c Config) summarizeCatalog() string {
	var titles []string
	for _, spec := range c.Catalog.Specs {
		if spec.LoadError == nil {
			titles = append(titles, cmp.Or(spec.API.Title, "the API"))
		}
	}
	operationCounts := map[string]int{}
	for _, t := range c.Catalog.Tools {
		for _, tag := range t.Tags {
			operationCounts[tag]++
		}
	}
	tags := slices.SortedFunc(maps.Keys(operationCounts), func(a, b string) int {
		return cmp.Or(operationCounts[b]-operationCounts[a], cmp.Compare(a, b))
	})
	summary := cmp.Or(joinWithinLimit(titles, maxTitleListBytes), "the API")
	if topics := joinWithinLimit(tags, maxTagListBytes); topics != "" {
		summary += " (topics include " + topics + ")"
	}
	return summary
}

// joinWithinLimit joins as many of the first items as fit in maxBytes.
func joinWithinLimit(items []string, maxBytes int) string {
	for i, item := range items {
		if maxBytes -= len(item) + len(", "); maxBytes < 0 {
			return strings.Join(items[:i], ", ")
		}
	}
	return strings.Join(items, ", ")
}
