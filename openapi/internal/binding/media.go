package binding

import (
	"strings"

	"github.com/openapi-mcp/mcp-gateway/normalize"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/schema"
)

// MergePatchNote describes a body for which [Body.IsMergePatch] is true.
const MergePatchNote = "Only the fields given change, and null removes one."

// A Media is one entry of a "content" map.
type Media struct {
	// ContentType is the header value to send. It contains a wildcard only for binary data.
	ContentType string
	BaseType    string
	Kind        mediatype.Kind
	Node        *normalize.Node
	Schema      *schema.Conjunction
}

// ChooseMedia returns the entry of content that is easiest for a model to produce.
func ChooseMedia(set *schema.Set, content *normalize.Node) (best Media, ok bool) {
	var bestRank int
	for contentType, node := range content.Members() {
		m := readMedia(set, contentType, node)
		if content.Len() == 1 {
			return m, true
		}
		if rank := rankMedia(set, m); !ok || rank < bestRank {
			best, bestRank, ok = m, rank, true
		}
	}
	return best, ok
}

func readMedia(set *schema.Set, contentType string, node *normalize.Node) Media {
	m := Media{ContentType: contentType, BaseType: mediatype.StripParameters(contentType), Node: node, Schema: set.InternNode(node.Get("schema"))}
	m.Kind = mediatype.GetKind(m.BaseType)
	if strings.Contains(contentType, ",") || !ascii.IsHeaderValue(contentType) {
		m.ContentType = m.BaseType
	}
	major, minor, _ := strings.Cut(m.BaseType, "/")
	if ascii.IsToken(major) && ascii.IsToken(minor) && !strings.Contains(m.BaseType, "*") {
		return m
	}
	// The media type is a wildcard or is invalid.
	v := set.ResolveSchema(m.Schema)
	switch isGeneral := m.Kind == mediatype.KindBinary && (major == "application" || minor == "" || major == "*") && !v.IsFile(); {
	case isGeneral && v.Types.IsOnly(schema.TypeString):
		m.ContentType, m.Kind = "text/plain", mediatype.KindText
	case m.Kind == mediatype.KindJSON, isGeneral:
		m.ContentType, m.Kind = mediatype.JSON, mediatype.KindJSON
	case m.Kind == mediatype.KindMultipart:
		m.ContentType = mediatype.FormData
	case m.Kind == mediatype.KindXML:
		m.ContentType = "application/xml"
	case m.Kind == mediatype.KindText:
		m.ContentType = "text/plain"
	default:
		m.ContentType, m.Kind = "*/*", mediatype.KindBinary
	}
	return m
}

// rankMedia returns a lower number for a more preferred media type.
func rankMedia(set *schema.Set, m Media) int {
	const step = 4
	rank := int(m.Kind) * step
	switch {
	case m.BaseType == "*/*":
		return int(mediatype.KindBinary+1) * step
	case m.Kind == mediatype.KindForm && listFileFields(set, m.Schema) != nil:
		return int(mediatype.KindMultipart)*step + step - 1
	case m.BaseType == mediatype.StrategicMergePatch:
		// A merge patch replaces whole arrays, which deletes the items that a call omits.
		return rank - 1
	case m.BaseType == mediatype.JSONPatch:
		return rank + 2
	case m.BaseType != mediatype.JSON && m.BaseType != mediatype.FormData:
		return rank + 1
	}
	return rank
}

// listFileFields returns the names of the writable properties of s that are files.
func listFileFields(set *schema.Set, s *schema.Conjunction) (names []string) {
	for _, f := range set.MergeProperties(set.ResolveSchema(s)).Ordered {
		if v := set.ResolveSchema(f.Schema); set.ContainsFiles(v) && !v.IsReadOnly {
			names = append(names, f.Name)
		}
	}
	return names
}
