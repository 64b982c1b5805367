package telemetry

import (
	"strings"
	"sync"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

const (
	// maxSeries keeps the call series below the cardinality limit of 2,000, above which OpenTelemetry's SDK drops
	// labels.
	maxSeries = 1500
	// maxToolNameLength is the longest name that MCP allows.
	maxToolNameLength = 128

	unknownTool = "(unknown)"
	otherTools  = "(other)"
)

func formatToolLabel(name string) string {
	if name == "" || len(name) > maxToolNameLength || !utf8.ValidString(name) {
		return unknownTool
	}
	return name
}

func formatStatusClass(status int) string {
	if status < 100 || status > 599 {
		return "none"
	}
	return [...]string{"1xx", "2xx", "3xx", "4xx", "5xx"}[status/100-1]
}

type seriesKey struct {
	tool        string
	outcome     Outcome
	statusClass string
}

type seriesOptions struct {
	count    []metric.AddOption
	duration []metric.RecordOption
}

// labelCache builds each label set once, so that recording a call does not allocate, and bounds the series count.
type labelCache struct {
	mu                  sync.Mutex
	optionsByKey        map[seriesKey]seriesOptions
	requestOptionsByKey map[requestSeriesKey][]metric.RecordOption
}

func (l *labelCache) getOptions(key seriesKey) seriesOptions {
	l.mu.Lock()
	defer l.mu.Unlock()
	options, ok := l.optionsByKey[key]
	if !ok && len(l.optionsByKey) >= maxSeries {
		key.tool = otherTools
		options, ok = l.optionsByKey[key]
	}
	if ok {
		return options
	}
	key.tool = strings.Clone(key.tool) // the name may be a substring that retains a whole message
	tool, outcome := attribute.String("tool", key.tool), attribute.String("outcome", key.outcome.String())
	options = seriesOptions{
		count:    []metric.AddOption{metric.WithAttributes(tool, outcome, attribute.String("status", key.statusClass))},
		duration: []metric.RecordOption{metric.WithAttributes(tool)},
	}
	if l.optionsByKey == nil {
		l.optionsByKey = make(map[seriesKey]seriesOptions)
	}
	l.optionsByKey[key] = options
	return options
}
