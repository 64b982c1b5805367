package mediatype

import "strings"

// A Kind is a class of media types with one encoding. The kinds are in order of preference.
type Kind uint8

// The kinds.
const (
	KindJSON Kind = iota
	KindForm
	KindMultipart
	KindText
	KindXML
	KindBinary
)

// IsStructured reports whether the kind can encode the properties of an object.
func (k Kind) IsStructured() bool { return k <= KindMultipart }

// Media types with special handling.
const (
	JSON                = "application/json"
	FormData            = "multipart/form-data"
	OctetStream         = "application/octet-stream"
	StrategicMergePatch = "application/strategic-merge-patch+json"
	MergePatch          = "application/merge-patch+json"
	JSONPatch           = "application/json-patch+json"
	ApplyPatch          = "application/apply-patch+yaml"
)

// StripParameters returns a media type in lower case and without its parameters.
func StripParameters(mediaType string) string {
	if i := strings.IndexAny(mediaType, ";,"); i >= 0 {
		mediaType = mediaType[:i]
	}
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// IsJSON reports whether mediaType, in any case and with any parameters, is of the JSON kind.
func IsJSON(mediaType string) bool {
	return GetKind(StripParameters(mediaType)) == KindJSON
}

// GetKind classifies a result of StripParameters.
func GetKind(baseType string) Kind {
	major, minor, _ := strings.Cut(baseType, "/")
	suffix := minor[strings.LastIndexByte(minor, '+')+1:]
	switch {
	case suffix == "json", minor == "x-json", strings.HasPrefix(minor, "x-amz-json"), baseType == "json":
		return KindJSON
	case minor == "x-www-form-urlencoded":
		return KindForm
	case major == "multipart":
		return KindMultipart
	case suffix == "xml" && major != "image":
		return KindXML
	case major == "text":
		return KindText
	}
	switch strings.TrimPrefix(suffix, "x-") {
	case "yaml", "ndjson", "jsonl", "jsonlines", "json-seq", "graphql", "sql", "javascript", "toml", "jwt", "sparql-query":
		return KindText
	}
	return KindBinary
}
