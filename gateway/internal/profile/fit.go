package profile

import (
	"math"
	"slices"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

// describedKeywords are those that a client with describedForm drops.
var describedKeywords = append(slices.Clip(constraintKeywords), "default", "examples", "deprecated")

// detailLevel is how much of a schema is kept. Arguments are at depth 1.
type detailLevel struct {
	// argumentRunes and nestedRunes bound the text of a description, without its constraints. 0 removes both.
	argumentRunes, nestedRunes int
	// maxDepth is the depth at which an object loses its properties.
	maxDepth int
}

const unlimited = math.MaxInt32

// detailLevels is in order of decreasing size. The structure of nested values outlasts their descriptions.
var detailLevels = []detailLevel{
	{unlimited, unlimited, unlimited}, {unlimited, 80, unlimited}, {200, 40, unlimited}, {200, 0, unlimited}, {80, 0, unlimited},
	{80, 0, 3}, {80, 0, 2}, {80, 0, 1}, {40, 0, 1}, {20, 0, 1},
}

// fitSchema moves constraints into descriptions, and returns the most detailed form within maxBytes, or else the smallest.
func fitSchema(schema []byte, maxBytes int) (fitted []byte) {
	root := rawjson.ParseObject(schema)
	for _, level := range detailLevels {
		if fitted = level.reduceSchema(root, 0).EncodeJSON(); len(fitted) <= maxBytes {
			break
		}
	}
	return fitted
}

func (level detailLevel) reduceSchema(schema rawjson.Object, depth int) rawjson.Object {
	if depth >= level.maxDepth && schema.GetValue("properties") != nil {
		schema = schema.WithoutProperties("properties", "required").WithProperty("additionalProperties", []byte("true"))
	}
	if string(schema.GetValue("type")) == `"object"` {
		schema = schema.WithDefault("properties", []byte("{}")) // the client adds this before it measures the size
	}
	schema, phrases := extractKeywords(schema, describedKeywords)
	schema = mapSubschemas(schema, func(subschema rawjson.Object, isChild bool) rawjson.Object {
		if isChild {
			return level.reduceSchema(subschema, depth+1)
		}
		return level.reduceSchema(subschema, depth)
	})
	switch text := getDescription(schema); {
	case depth == 0:
		return withDescription(schema, text, phrases)
	case depth == 1:
		return withDescription(schema, truncate.LimitRunes(text, level.argumentRunes), phrases)
	case level.nestedRunes > 0:
		return withDescription(schema, truncate.LimitRunes(text, level.nestedRunes), phrases)
	default:
		return schema.WithoutProperties("description")
	}
}
