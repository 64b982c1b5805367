package serialize

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
	"github.com/openapi-mcp/mcp-gateway/openapi/internal/mediatype"
)

// maxPathLength is Linux's PATH_MAX.
const maxPathLength = 4096

// getPathPattern matches a rooted path, a relative one with a directory and an extension, and a file name with a common
// extension. Spaces occur only between the words of a name.
var getPathPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		word       = `[\pL\pN_.~@%+()&'-]+`
		name       = word + `(?: ` + word + `){0,7}`
		extensions = `pdf|png|jpe?g|gif|webp|svg|bmp|tiff?|heic|ico|txt|md|log|csv|tsv|jsonl?|xml|ya?ml|toml|html?|rtf|docx?|xlsx?|pptx?|od[tsp]|` +
			`epub|zip|tar|t?gz|bz2|xz|7z|jar|whl|apk|bin|parquet|sql|pem|mp[34]|m4a|wav|ogg|flac|mov|avi|webm|mkv`
	)
	return regexp.MustCompile(`(?i)^(?:` +
		`(?:/|\.{1,2}[/\\]|~[/\\]|[a-z]:[/\\]|\\\\)(?:` + name + `[/\\]+)*` + name +
		`|` + word + `[/\\](?:` + name + `[/\\])*` + name + `\.[a-z][a-z0-9]{0,4}` +
		`|` + word + `(?: ` + word + `){0,2}\.(?:` + extensions + `))$`)
})

// checkLiteralContent rejects the text of a file argument that is a reference to content, or an encoding of it, because the
// backend would store that text as the file.
func (s fileSource) checkLiteralContent(text []byte) error {
	const literalHint = `to upload this text itself, write "data:,TEXT"`
	switch {
	case s.expectsBase64:
		return nil
	case isBareBase64(text):
		return errors.New(`looks like base64, which would be uploaded undecoded; write "data:TYPE;base64,CONTENT", or, ` + literalHint)
	case len(text) > maxPathLength || !getPathPattern().Match(text):
		return nil
	case s.FS == nil:
		return errors.New(`looks like a path, not file content; send the content as text or "data:TYPE;base64,CONTENT" ` +
			`("file:PATH" requires --files-dir), or, ` + literalHint)
	}
	return fmt.Errorf("looks like a path, not file content; write %q, or, %s", "file:"+string(text), literalHint)
}

// isBareBase64 reports whether text is valid base64 and unlikely to be a word or number: it has padding, decodes to a known file
// signature or to printable text, or is a long run of mixed-case letters and digits.
func isBareBase64(text []byte) bool {
	const minLength, minUnmarkedLength, sampleLength = 8, 64, 1024
	text = bytes.TrimSpace(text)
	// Encoders wrap lines at 64 or 76 characters, so a shorter first line belongs to a list of words.
	if lineEnd := bytes.IndexByte(text, '\n'); len(text) < minLength || lineEnd >= 0 && lineEnd < 60 {
		return false
	}
	digits := bytes.TrimRight(text, "=")
	if bytes.ContainsFunc(digits, func(r rune) bool {
		return r >= 0x80 || !ascii.IsAlphanumeric(byte(r)) && !strings.ContainsRune("+/\r\n", r)
	}) {
		return false
	}
	if len(digits) < len(text) {
		return len(text)%4 == 0 || len(text) >= minUnmarkedLength
	}
	sample := digits[:min(len(digits), sampleLength)]
	decoded, _ := base64.RawStdEncoding.AppendDecode(nil, sample) // a sample may end inside a group
	if !bytes.ContainsFunc(decoded, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\r' && r != '\t' }) {
		return len(digits) >= 12 && len(digits)%4 == 0
	}
	mediaType := http.DetectContentType(decoded)
	hasSignature := mediaType != mediatype.OctetStream && !strings.HasPrefix(mediaType, "text/")
	isMixed := bytes.ContainsAny(sample, "0123456789") && !bytes.Equal(sample, bytes.ToLower(sample)) && !bytes.Equal(sample, bytes.ToUpper(sample))
	return hasSignature || isMixed && len(digits) >= minUnmarkedLength
}
