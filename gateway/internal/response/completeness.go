package response

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/backend"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
	"github.com/openapi-mcp/mcp-gateway/openapi"
)

// maxUnexpectedHTMLChars is enough of an HTML page to identify the server that sent it.
const maxUnexpectedHTMLChars = 2000

// checkCompleteness turns a 2xx response into a tool error if its body is incomplete or did not come from the API.
func (r *Response) checkCompleteness(operation *openapi.Operation) {
	if r.Status/100 != 2 {
		return
	}
	switch {
	case r.Truncated && r.IsWrite:
		r.markError("The response ended early, so the write may be incomplete: check its outcome before sending it again.")
	case r.raw.Aborted, r.Truncated && !r.isOpenEnded():
		r.markError("The response is incomplete, so do not use it as the whole result.")
	case r.isUnexpectedHTML(operation):
		r.Body.Data = []byte(truncate.LimitRunes(string(r.Body.Data), maxUnexpectedHTMLChars))
		r.markError("The response is an HTML page, but the spec declares only JSON. The base URL (--base-url) probably points to a web UI or a login page instead of the API.")
		r.addUncertainWriteNote()
	case r.isTruncatedJSON():
		r.markError("The response is incomplete: its JSON is truncated before the end of a value.")
		r.addUncertainWriteNote()
	}
}

func (r *Response) markError(reason string) {
	r.IsError = true
	r.Notes = append(r.Notes, reason)
}

func (r *Response) addUncertainWriteNote() {
	if r.IsWrite {
		r.Notes = append(r.Notes, backend.UncertainWriteAdvice+".")
	}
}

// isOpenEnded reports whether a prefix of the body is a usable result: events, a log, or a sequence of JSON values.
func (r *Response) isOpenEnded() bool {
	if r.raw.OpenEnded {
		return true
	}
	valueCount, _, _ := scanJSONValues(r.Body.Data)
	return r.Body.IsJSON && valueCount > 0
}

// isUnexpectedHTML tests the bytes as well as the media type, because some servers label JSON or "OK" as text/html.
func (r *Response) isUnexpectedHTML(operation *openapi.Operation) bool {
	data := bytes.TrimSpace(r.Body.Data)
	if r.Body.Kind != Text || !bytes.HasPrefix(data, []byte("<")) {
		return false
	}
	detectedType, _ := parseContentType(http.DetectContentType(data))
	isHTML := r.Body.MediaType == "text/html" || r.Body.MediaType == "application/xhtml+xml" || detectedType == "text/html"
	return isHTML && operation.DeclaresOnlyJSON()
}

// isTruncatedJSON parses the body only if its last byte does not match its first, or its length was not announced.
// Text that is mislabelled as JSON, and complete JSON with extensions such as NaN, are not truncated.
func (r *Response) isTruncatedJSON() bool {
	if r.Truncated || r.Status == http.StatusPartialContent {
		return false
	}
	data := bytes.TrimSpace(r.Body.Data)
	switch {
	case backend.IsJSONLines(r.Body.MediaType):
		data = bytes.TrimLeft(data[bytes.LastIndexByte(data, '\n')+1:], "\x1e") // RFC 7464 record separator
	case !r.Body.IsJSON || r.Body.Kind != Text:
		return false
	}
	isContainerOrString, isClosed := matchJSONDelimiters(data)
	if !isContainerOrString || isClosed && (!r.Streamed || closesAfterLastChild(data)) {
		return false
	}
	valueCount, offset, err := scanJSONValues(data)
	return errors.Is(err, io.ErrUnexpectedEOF) || err != nil && !isClosed && valueCount == 0 && offset > 1 && r.Body.MediaType != ""
}

// closesAfterLastChild reports whether the last byte of data is all that follows the last top-level item or property,
// which is false for every proper prefix of a JSON value. It only matches brackets, in a third of the time of parsing.
func closesAfterLastChild(data []byte) bool {
	end := 0
	gjson.Parse(unsafe.String(unsafe.SliceData(data), len(data))).ForEach(func(_, child gjson.Result) bool {
		end = child.Index + len(child.Raw)
		return true
	})
	return end < len(data) && len(bytes.TrimSpace(data[end:])) == 1
}

// matchJSONDelimiters reports whether data starts an object, array or string, and whether its last byte ends one of that kind.
func matchJSONDelimiters(data []byte) (isOpened, isClosed bool) {
	if len(data) == 0 {
		return false, false
	}
	index := bytes.IndexByte([]byte(`{["`), data[0])
	return index >= 0, index >= 0 && len(data) > 1 && data[len(data)-1] == `}]"`[index]
}

// scanJSONValues counts the complete top-level values in data. After an error, offset is the end of the last valid token.
func scanJSONValues(data []byte) (valueCount int, offset int64, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), rawjson.GetLenientOptions())
	for {
		start := decoder.InputOffset()
		if _, err = decoder.ReadValue(); err == nil {
			valueCount++
			continue
		}
		if errors.Is(err, io.EOF) {
			return valueCount, start, nil
		}
		decoder = jsontext.NewDecoder(bytes.NewBuffer(data[start:]), rawjson.GetLenientOptions())
		_ = decoder.SkipValue() // fails like ReadValue, but advances token by token
		return valueCount, start + decoder.InputOffset(), err
	}
}
