package serialize

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
)

// A formPart is one part of a multipart body. It is a file if it has a filename.
type formPart struct {
	name, filename, contentType string
	data                        []byte
}

// appendParts adds a part for the field, or one for each of its items.
func (rb *requestBuilder) appendParts(parts []formPart, f formField, m rawProperty, v Value) ([]formPart, error) {
	if f.style != nil && !f.isFile && v.isContainer() {
		return rb.appendStyledParts(parts, f, m, v)
	}
	items := v.listItems()
	if f.isJSON() {
		items = []Value{v}
	}
	for _, item := range items {
		p := formPart{name: m.name}
		switch {
		case f.isFile || f.acceptsFile && item.isString() && isContentURL(item.GetText()):
			content, err := rb.files.readArgument(item)
			if err != nil {
				return nil, err
			}
			p.filename, p.contentType, p.data = content.getUploadName(m.name), content.selectContentType(f.contentType), content.data
		case item.isContainer():
			p.contentType, p.data = mediatype.JSON, item.getCompactJSON()
			if declared := findConcreteType(f.contentType); mediatype.IsJSON(declared) {
				p.contentType = declared
			}
		default:
			p.contentType, p.data = findConcreteType(f.contentType), item.GetText()
		}
		parts = append(parts, p)
	}
	return parts, nil
}

// IsUpload reports whether the argument name with the JSON value raw is a file in t. Where other, the template of another media
// type, declares that argument as text, only a data: or file: URL is.
func (t *Template) IsUpload(name string, raw []byte, other *Template) bool {
	index, isDeclared := t.byName[name]
	if !isDeclared || index == ignoredArgument || !t.encoders[index].IsFile {
		return false
	}
	index, isDeclared = other.byName[name]
	isText := isDeclared && index != ignoredArgument && !other.encoders[index].IsBinary
	return slices.ContainsFunc(parseOrZero(raw).listItems(), func(item Value) bool {
		return item.isString() && len(item.GetText()) > 0 && (!isText || isContentURL(item.GetText()))
	})
}

// appendStyledParts adds a part for each name=value pair of the field's URL encoding.
func (rb *requestBuilder) appendStyledParts(parts []formPart, f formField, m rawProperty, v Value) ([]formPart, error) {
	plain := *f.style
	plain.unescaped, f.style = escapeAll, &plain
	pairs, err := rb.appendFormField(nil, f, m, v)
	if err != nil || len(pairs) == 0 {
		return parts, err
	}
	for pair := range strings.SplitSeq(string(pairs), "&") {
		name, text, _ := strings.Cut(pair, "=")
		// appendEscaped produces only valid escapes.
		name, _ = url.PathUnescape(name)
		text, _ = url.PathUnescape(text)
		parts = append(parts, formPart{name: name, data: []byte(text)})
	}
	return parts, nil
}

// writeMultipart derives the boundary from a hash of the content, so that the content cannot contain it and requests are
// deterministic.
func writeMultipart(parts []formPart, declared string) (data []byte, contentType string, err error) {
	hash := sha256.New()
	size := 0
	for _, p := range parts {
		hash.Write([]byte(p.name + p.filename))
		hash.Write(p.data)
		size += len(p.data) + 256
	}
	out := bytes.NewBuffer(make([]byte, 0, size))
	w := multipart.NewWriter(out)
	if err := w.SetBoundary(hex.EncodeToString(hash.Sum(nil)[:20])); err != nil {
		return nil, "", err
	}
	for _, p := range parts {
		part, err := w.CreatePart(p.buildHeader())
		if err == nil {
			_, err = part.Write(p.data)
		}
		if err != nil {
			return nil, "", err
		}
	}
	err = w.Close()
	return out.Bytes(), mediatype.StripParameters(declared) + "; boundary=" + w.Boundary(), err
}

func (p formPart) buildHeader() textproto.MIMEHeader {
	disposition := `form-data; name="` + escapeQuotedName(p.name) + `"`
	if p.filename != "" {
		disposition += `; filename="` + escapeQuotedName(p.filename) + `"`
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if p.contentType != "" {
		header["Content-Type"] = []string{p.contentType}
	}
	return header
}

// escapeQuotedName percent-encodes the characters that could terminate a quoted name, as browsers do.
func escapeQuotedName(name string) string {
	out := make([]byte, 0, len(name))
	for i := range len(name) {
		if c := name[i]; c < ' ' || c == '"' || c == '\\' || c == 0x7f {
			out = appendEscaped(out, name[i:i+1], escapeAll)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
