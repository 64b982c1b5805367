package render

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const (
	// maxTruncationDepth bounds the work, since each nesting level is scanned again.
	maxTruncationDepth = 32
	// An object with more than maxOversizedProperties oversized properties is treated as a map of records, where a few
	// complete values are more useful than many fragments.
	maxOversizedProperties = 8
	// minFragmentBytes is the smallest budget for which a truncated value is useful.
	minFragmentBytes = 48
	// maxSmallPropertyBytes is the size up to which a property is probably an identifier, a count or a cursor, and has
	// priority over larger properties.
	maxSmallPropertyBytes = 200
	maxPathChars          = 300
)

// The units of keptCount and totalCount.
const (
	unitItems      = "items"
	unitProperties = "properties"
	unitCharacters = "characters"
)

// A truncation describes one truncated array, object or string.
type truncation struct {
	path                  string // in jq's notation; "" is the root
	unit                  string
	keptCount, totalCount int
	omittedBytes          int
	firstOmittedPath      string // for an object, the path of the first omitted property
	jqPrefix              string // precedes path in a jq expression
}

// formatContinuation returns a jq expression that selects the next omitted data.
func (record truncation) formatContinuation() string {
	path := cmp.Or(record.path, ".")
	if record.unit == unitProperties {
		return fmt.Sprintf("%s%s (or %[1]s%[3]s | keys)", record.jqPrefix, truncate.LimitRunes(record.firstOmittedPath, 2*maxPathChars), path)
	}
	return fmt.Sprintf("%s%s[%d:%d]", record.jqPrefix, path, record.keptCount, min(record.keptCount+max(record.keptCount, 1), record.totalCount))
}

// truncateJSON returns valid JSON of at most max(maxBytes, 2) bytes, in which every value keeps its path. It returns an
// error if value is not JSON.
func truncateJSON(value []byte, maxBytes int) (jsontext.Value, []truncation, error) {
	compacted, err := compactJSON(value)
	if err != nil {
		return nil, nil, err
	}
	var t jsonTruncator
	t.appendValue(compacted, max(maxBytes, len("[]")), "", 0)
	return t.output, t.truncations, nil
}

// compactJSON returns a copy of value without whitespace, with its literals unchanged.
func compactJSON(value []byte) (jsontext.Value, error) {
	// The encoder writes directly into a bytes.Buffer, and grows one that is over 80% full. Incremental growth would
	// allocate seven times the size.
	out := bytes.NewBuffer(make([]byte, 0, len(value)+len(value)/4+2))
	err := jsontext.NewEncoder(out, rawjson.GetLenientOptions(), jsontext.PreserveRawStrings(true)).WriteValue(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

type jsonTruncator struct {
	output      []byte
	truncations []truncation
}

// appendValue appends value, which is compact JSON, in at most budget bytes.
func (t *jsonTruncator) appendValue(value jsontext.Value, budget int, path string, depth int) {
	switch kind := value.Kind(); {
	case len(value) <= budget:
		t.output = append(t.output, value...)
	case kind == '[':
		t.appendArray(value, budget, path, depth)
	case kind == '{':
		t.appendObject(value, budget, path, depth)
	default: // a truncated number would be a different number, so it becomes a string too
		t.appendString(rawjson.FormatScalar(value), budget, path)
	}
}

func (t *jsonTruncator) appendString(text string, budget int, path string) {
	end, truncated := min(len(text), budget), jsontext.Value(`""`)
	for ; end > 0; end-- {
		end = len(truncate.LimitBytes(text, end))
		quoted := rawjson.QuoteString(text[:end] + truncate.Ellipsis)
		if end > 0 && len(quoted) <= budget {
			truncated = quoted
			break
		}
		end = max(end*budget/len(quoted), 1) // escape sequences increased the size
	}
	t.output = append(t.output, truncated...)
	t.truncations = append(t.truncations, truncation{
		path: path, unit: unitCharacters, omittedBytes: len(text) - end,
		keptCount: utf8.RuneCountInString(text[:end]), totalCount: utf8.RuneCountInString(text),
	})
}

// appendArray keeps complete items from the start. The first item that exceeds the budget is truncated if over half of
// the budget would otherwise be unused.
func (t *jsonTruncator) appendArray(array jsontext.Value, budget int, path string, depth int) {
	start := len(t.output)
	t.output = append(t.output, '[')
	record := truncation{path: path, unit: unitItems}
	isPrefixComplete := true
	for item := range rawjson.IterateItems(array) {
		remainingBytes := budget - (len(t.output) - start) - len(",]")
		isWithinBudget := len(item) <= remainingBytes
		if isPrefixComplete && (isWithinBudget || (remainingBytes > budget/2 && remainingBytes >= minFragmentBytes && depth < maxTruncationDepth)) {
			if record.keptCount > 0 {
				t.output = append(t.output, ',')
			}
			if isWithinBudget {
				t.output = append(t.output, item...)
			} else {
				t.appendValue(item, remainingBytes, fmt.Sprintf("%s[%d]", cmp.Or(path, "."), record.keptCount), depth+1)
			}
			record.keptCount++
		} else {
			record.omittedBytes += len(item)
		}
		isPrefixComplete = isPrefixComplete && isWithinBudget
		record.totalCount++
	}
	t.output = append(t.output, ']')
	if record.keptCount < record.totalCount {
		t.truncations = append(t.truncations, record)
	}
}

// appendObject keeps the order of the properties, and truncates each to its budget from [allocateBudgets].
func (t *jsonTruncator) appendObject(object jsontext.Value, budget int, path string, depth int) {
	record := truncation{path: path, unit: unitProperties}
	var candidates []rawjson.Property
	for property := range rawjson.IterateProperties(object) {
		if record.totalCount++; len(candidates) <= budget/len(`"":0,`) { // one more than the budget could contain
			candidates = append(candidates, property)
		} else {
			record.omittedBytes += len(property.Value)
		}
	}
	budgets := allocateBudgets(candidates, budget-len("{}"), depth < maxTruncationDepth)
	t.output = append(t.output, '{')
	for i, property := range candidates {
		if budgets[i] == 0 {
			if record.omittedBytes += len(property.Value); record.firstOmittedPath == "" {
				record.firstOmittedPath = formatPropertyPath(path, property.Name)
			}
			continue
		}
		if record.keptCount++; record.keptCount > 1 {
			t.output = append(t.output, ',')
		}
		t.output = append(append(t.output, property.Name...), ':')
		t.appendValue(property.Value, budgets[i], formatPropertyPath(path, property.Name), depth+1)
	}
	t.output = append(t.output, '}')
	if record.keptCount < record.totalCount {
		t.truncations = append(t.truncations, record)
	}
}

// allocateBudgets returns the byte budget of each property's value, or 0 to omit the property. With names and
// punctuation, the sum is at most budget.
func allocateBudgets(properties []rawjson.Property, budget int, canTruncate bool) []int {
	if budgets := divideBudgetEvenly(properties, budget); budgets != nil && canTruncate {
		return budgets
	}
	budgets := make([]int, len(properties))
	remainingBytes := budget
	for i, property := range properties {
		if size := countOverheadBytes(property) + len(property.Value); size <= maxSmallPropertyBytes {
			if budget-remainingBytes+size > budget/2 {
				break
			}
			budgets[i], remainingBytes = len(property.Value), remainingBytes-size
		}
	}
	for i, property := range properties {
		if budgets[i] > 0 {
			continue
		}
		remainingBytes -= countOverheadBytes(property)
		if len(property.Value) > remainingBytes {
			if canTruncate && remainingBytes >= max(minFragmentBytes, budget/3) {
				budgets[i] = remainingBytes
			}
			break
		}
		budgets[i], remainingBytes = len(property.Value), remainingBytes-len(property.Value)
	}
	return budgets
}

// divideBudgetEvenly keeps every property: small values are complete, and oversized values get equal parts of the
// remaining budget. It returns nil if those parts would be too many or too small.
func divideBudgetEvenly(properties []rawjson.Property, budget int) []int {
	budgets := make([]int, len(properties))
	for i, property := range properties {
		budgets[i] = len(property.Value)
		budget -= countOverheadBytes(property)
	}
	for i, size := range slices.Sorted(slices.Values(budgets)) {
		oversized := len(properties) - i
		if propertyBudget := budget / oversized; size > propertyBudget {
			if oversized > maxOversizedProperties || propertyBudget < minFragmentBytes {
				return nil
			}
			for j := range budgets {
				budgets[j] = min(budgets[j], propertyBudget)
			}
			break
		}
		budget -= size
	}
	return budgets
}

func countOverheadBytes(property rawjson.Property) int {
	return len(property.Name) + len(":,")
}

func formatPropertyPath(parent string, name jsontext.Value) string {
	const letters, digits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", "0123456789"
	bare := string(name[1 : len(name)-1])
	if bare != "" && strings.Trim(bare, letters+digits) == "" && !strings.Contains(digits, bare[:1]) {
		return parent + "." + bare
	}
	return parent + "." + string(name)
}
