package coerce

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/coerce/internal/jsontape"
)

const (
	maxNameBytes = 64
	maxPathBytes = 400
)

// A valuePath locates a nested value, such as lines[2].qty or tags["a b"]. Like append, extending a path can overwrite
// an earlier extension of the same prefix.
type valuePath []byte

func (p valuePath) appendIndex(index int) valuePath {
	return append(strconv.AppendInt(append(p, '['), int64(index), 10), ']')
}

func (p valuePath) appendName(name []byte) valuePath {
	switch {
	case needsBrackets(name):
		return append(jsontape.AppendQuoted(append(p, '['), jsontape.TruncateLine(name, maxNameBytes)), ']')
	case len(p) == 0:
		return append(p, name...)
	}
	return append(append(p, '.'), name...)
}

func needsBrackets(name []byte) bool {
	return len(name) == 0 || len(name) > maxNameBytes ||
		slices.ContainsFunc(name, func(c byte) bool { return c <= ' ' || c == '.' || c == '[' || c == '"' || c == ':' })
}

// truncateMiddle returns p, or its prefix and suffix if it is too long.
func (p valuePath) truncateMiddle() valuePath {
	if len(p) <= maxPathBytes+maxNameBytes {
		return p
	}
	return valuePath(strings.ToValidUTF8(string(p[:maxPathBytes])+"..."+string(p[len(p)-maxNameBytes:]), ""))
}

func formatPathLabel(path string) string { return cmp.Or(path, "(top level)") }
