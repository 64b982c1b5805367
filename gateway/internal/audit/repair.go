package audit

import (
	"regexp"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const maxValueBytes = 500

// getSegmentPattern matches the segments of a repair's path, such as lines[2].qty or tags["a b"].
var getSegmentPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]|\[\d+\]|[^.\[]+`) })

// repairedValue is the value at one path of the repaired arguments, and its original. It keeps the children that were
// looked up, so that many repairs of one large array do not each scan that array.
type repairedValue struct {
	before, after gjson.Result
	// isEnclosing is set if the original has no such path, and before is the closest enclosing value.
	isEnclosing bool
	children    map[string]*repairedValue // by path segment
}

// findPath follows a repair's path. In the original it passes through stringified JSON, wrappers and values that became
// an array.
func (v *repairedValue) findPath(path string) *repairedValue {
	for _, segment := range getSegmentPattern().FindAllString(path, -1) {
		if v.children == nil {
			v.children = map[string]*repairedValue{}
		}
		if v.children[segment] == nil {
			v.children[segment] = v.newChild(convertSegment(segment))
		}
		v = v.children[segment]
	}
	return v
}

func (v *repairedValue) newChild(segment string) *repairedValue {
	child := &repairedValue{before: v.before, after: v.after.Get(segment), isEnclosing: v.isEnclosing}
	if v.isEnclosing {
		return child
	}
	if original := findChild(v.before, segment); original.Exists() {
		child.before = original
	} else {
		child.isEnclosing = segment != "0"
	}
	return child
}

// convertSegment returns the gjson path of a match of getSegmentPattern.
func convertSegment(segment string) string {
	if segment[0] == '[' {
		segment = gjson.Parse(segment[1 : len(segment)-1]).String()
	}
	return gjson.Escape(segment)
}

func findChild(parent gjson.Result, segment string) gjson.Result {
	if parent.Type == gjson.String {
		parent = gjson.Parse(parent.Str)
	}
	if parent.Type != gjson.JSON {
		return gjson.Result{}
	}
	if child := parent.Get(segment); child.Exists() {
		return child
	}
	if properties := parent.Map(); len(properties) == 1 {
		for _, wrapped := range properties {
			if wrapped.Type == gjson.String {
				wrapped = gjson.Parse(wrapped.Str)
			}
			return wrapped.Get(segment)
		}
	}
	return gjson.Result{}
}

// limitValue returns nil for "", and a string for a value that is too long or is not valid JSON.
func limitValue(raw string) jsontext.Value {
	switch {
	case raw == "":
		return nil
	case len(raw) > maxValueBytes:
		return rawjson.QuoteString(truncate.LimitBytes(raw, maxValueBytes) + truncate.Ellipsis)
	case !jsontext.Value(raw).IsValid():
		return rawjson.QuoteString(raw)
	}
	return jsontext.Value(raw)
}
