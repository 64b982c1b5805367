package response

import (
	"bytes"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// A Body is the decoded content of a response.
type Body struct {
	Kind      BodyKind
	MediaType string // in lower case, without parameters
	Data      []byte // valid UTF-8 if Kind is Text
	IsJSON    bool   // the media type is JSON or absent; Data has not been validated
}

// A BodyKind specifies how a client should present a Body.
type BodyKind int

// The kinds of Body. Resource is binary data that is neither an image nor audio.
const (
	Text BodyKind = iota
	Image
	Audio
	Resource
)

// EncodeJSON returns a Text body as a JSON value: Data itself if it is valid JSON, and otherwise Data as a quoted string.
func (b *Body) EncodeJSON() (value []byte, isQuoted bool) {
	if b.IsJSON && jsontext.Value(b.Data).IsValid(rawjson.GetLenientOptions()) {
		return b.Data, false
	}
	return rawjson.QuoteString(b.Data), true
}

const byteOrderMark = "\uFEFF"

func (r *Response) decodeBody(maxBytes int) {
	if r.Truncated {
		r.addNote("The response is a stream that was truncated; this is the part that was received.")
	}
	data := r.raw.Body
	if len(data) == 0 {
		return
	}
	mediaType, charsetLabel := parseContentType(r.Header.Get("Content-Type"))
	kind, isKnown := classifyMediaType(mediaType)
	r.Body = Body{Kind: kind, MediaType: mediaType, Data: data, IsJSON: openapi.IsJSONMediaType(mediaType) || mediaType == ""}
	if !isKnown || kind == Resource && r.IsError {
		r.Body.detectKind()
	}
	if r.Body.Kind == Image {
		r.Body.detectImageType()
	}
	if r.Body.Kind == Text {
		r.dropPartialLine(maxBytes)
		r.decodeText(charsetLabel)
	}
}

// DetectBinaryType reports whether a body is binary, and its media type. It calls peek for the body's first bytes if
// contentType may be either.
func DetectBinaryType(contentType string, peek func() []byte) (mediaType string, isBinary bool) {
	var body Body
	var isKnown bool
	body.MediaType, _ = parseContentType(contentType)
	if body.Kind, isKnown = classifyMediaType(body.MediaType); !isKnown {
		prefix := peek()
		body.Data = truncate.LimitBytes(prefix, max(len(prefix)-1, 0)) // the last character may be incomplete
		body.detectKind()
	}
	return body.MediaType, body.Kind != Text
}

// detectKind sets Kind from Data. Text is tested first, since it may start with an image signature, as "BMW" does.
func (b *Body) detectKind() {
	if isUTF8Text(b.Data) {
		b.Kind = Text
		return
	}
	detectedType, _ := parseContentType(http.DetectContentType(b.Data))
	if b.Kind, _ = classifyMediaType(detectedType); b.Kind != Resource || b.MediaType == "" {
		b.MediaType = detectedType
	}
}

// detectImageType keeps the Image kind only for the formats that model APIs accept, identified by their signature.
// Any other image block, or one with the wrong media type, makes a model API reject the whole conversation.
func (b *Body) detectImageType() {
	detectedType, _ := parseContentType(http.DetectContentType(b.Data))
	switch {
	case isSupportedImage(detectedType):
		b.MediaType = detectedType
	case isUTF8Text(b.Data):
		b.Kind = Text
	case isSupportedImage(b.MediaType):
		b.Kind, b.MediaType = Resource, detectedType
	default:
		b.Kind = Resource
	}
}

func isSupportedImage(mediaType string) bool {
	return mediaType == "image/png" || mediaType == "image/jpeg" || mediaType == "image/gif" || mediaType == "image/webp"
}

func isUTF8Text(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

// parseContentType returns the media type, in lower case, and the charset.
func parseContentType(header string) (mediaType, charsetLabel string) {
	if !strings.Contains(header, ";") {
		return strings.ToLower(header), ""
	}
	mediaType, parameters, _ := mime.ParseMediaType(header) // the media type is returned even if a parameter is invalid
	return mediaType, parameters["charset"]
}

// classifyMediaType returns isKnown false for a media type that may be either text or binary.
func classifyMediaType(mediaType string) (kind BodyKind, isKnown bool) {
	major, minor, _ := strings.Cut(mediaType, "/")
	switch {
	case major == "text", openapi.IsJSONMediaType(mediaType), minor == "xml", strings.HasSuffix(minor, "+xml"), backend.IsJSONLines(mediaType):
		return Text, true // includes SVG, which models accept only as text
	case major == "image":
		return Image, true
	case major == "audio":
		return Audio, true
	case major == "video", major == "font", minor == "octet-stream", minor == "pdf", minor == "zip", strings.Contains(minor, "protobuf"):
		return Resource, true
	}
	return Resource, false
}

// decodeText converts the body to UTF-8 from charsetLabel, which defaults to UTF-8. A byte order mark takes precedence.
func (r *Response) decodeText(charsetLabel string) {
	encoding := unicode.UTF8
	if charsetLabel != "" && !strings.EqualFold(charsetLabel, "utf-8") {
		if declared, name := charset.Lookup(charsetLabel); declared == nil {
			r.addNote("The charset %q is unknown, so the body was read as UTF-8.", truncate.LimitRunes(charsetLabel, 40))
		} else if name != "utf-8" {
			encoding = declared
		}
	}
	if encoding == unicode.UTF8 && utf8.Valid(r.Body.Data) {
		r.Body.Data = bytes.TrimPrefix(r.Body.Data, []byte(byteOrderMark))
		return
	}
	// These decoders replace invalid bytes, and never return an error.
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), r.Body.Data)
	r.raw.SetBody(bytes.ToValidUTF8(text, []byte("\uFFFD")))
	r.Body.Data = r.raw.Body
	if bytes.ContainsRune(r.Body.Data, utf8.RuneError) {
		r.addNote("Bytes that are not valid in the body's charset are shown as \uFFFD.")
	}
}

// dropPartialLine removes the incomplete last line of a read's stream that was truncated at maxBytes. A stream that
// ended for another reason is unchanged.
func (r *Response) dropPartialLine(maxBytes int) {
	size := len(r.Body.Data)
	if !r.Truncated || r.IsWrite || size < maxBytes {
		return
	}
	if end := bytes.LastIndexByte(r.Body.Data, '\n'); end > size/2 {
		r.Body.Data = r.Body.Data[:end+1]
	}
}
