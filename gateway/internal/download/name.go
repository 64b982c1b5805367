package download

import (
	"cmp"
	"mime"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const (
	maxStemBytes      = 64
	maxExtensionBytes = 10
)

// SelectFileName returns a safe file name from a Content-Disposition header, or else from the request's path. It has only
// letters, digits and "._-", and starts with a letter or digit. mediaType supplies a missing extension.
func SelectFileName(disposition, urlPath, mediaType string) string {
	_, parameters, _ := mime.ParseMediaType(disposition)
	name := path.Base(strings.ReplaceAll(cmp.Or(parameters["filename"], urlPath), `\`, "/"))
	name = strings.Trim(strings.Map(replaceUnsafeRune, name), "._-")
	extension := path.Ext(name)
	if len(extension) > maxExtensionBytes {
		extension = ""
	}
	stem := truncate.LimitBytes(strings.TrimSuffix(name, extension), maxStemBytes)
	if stem == "" || !filepath.IsLocal(stem) { // Windows reserves names such as NUL
		stem = "file"
	}
	return strings.TrimRight(stem, ".") + cmp.Or(extension, findExtension(mediaType))
}

func replaceUnsafeRune(c rune) rune {
	if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '.' || c == '-' {
		return c
	}
	return '_'
}

// findExtension prefers the extension that equals the subtype, and returns "" for an unknown type.
func findExtension(mediaType string) (extension string) {
	extensions, _ := mime.ExtensionsByType(mediaType)
	for _, candidate := range extensions {
		if strings.HasSuffix(mediaType, "/"+candidate[1:]) {
			return candidate
		}
	}
	if len(extensions) == 0 || mediaType == "application/octet-stream" {
		return ""
	}
	return extensions[0]
}
