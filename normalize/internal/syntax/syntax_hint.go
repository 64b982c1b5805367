package syntax

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// These errors identify common file problems that parser messages do not.
var (
	ErrWebPage       = errors.New("this is a web page, not an OpenAPI document")
	errGitLFSPointer = errors.New("this is a Git LFS pointer; run git lfs pull to get the file")
	errNotUTF8       = errors.New("a name or value has bytes that are not UTF-8; save the file as UTF-8")
)

// checkContentType rejects an HTML page or a Git LFS pointer.
func checkContentType(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("<")) && strings.HasPrefix(http.DetectContentType(data), "text/html"):
		return ErrWebPage
	case bytes.HasPrefix(data, []byte("version https://git-lfs.")):
		return errGitLFSPointer
	}
	return nil
}

func hasCommentPrefix(data []byte) bool {
	return bytes.HasPrefix(data, []byte("//")) || bytes.HasPrefix(data, []byte("/*"))
}

// describeJSONSyntaxError describes the syntax error at the start of rest, or returns "".
func describeJSONSyntaxError(rest []byte) string {
	after, isComma := bytes.CutPrefix(rest, []byte(","))
	switch after = bytes.TrimSpace(after); {
	case hasCommentPrefix(after):
		return "JSON does not allow comments"
	case isComma && len(after) > 0 && (after[0] == '}' || after[0] == ']'):
		return "JSON does not allow a trailing comma"
	}
	return ""
}

// DescribeYAMLSyntaxError describes the cause of a syntax error on line, or returns "".
func DescribeYAMLSyntaxError(line []byte) string {
	switch line = bytes.TrimLeft(line, " "); {
	case bytes.HasPrefix(line, []byte("\t")):
		return "the line is indented with a tab, and YAML allows only spaces"
	case bytes.HasPrefix(line, []byte("```")):
		return "the line is a Markdown code fence"
	}
	return ""
}

const (
	noBreakSpace     = "\u00A0"
	noBreakSpaceHint = "the line has a no-break space (U+00A0) where YAML requires a space"
)

// hasStructuralNoBreakSpace reports whether U+00A0 is the first or second character of line, or follows the colon of a
// one-word key.
func hasStructuralNoBreakSpace(line []byte) bool {
	key, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(" ")), []byte(":"))
	return bytes.HasPrefix(key, []byte(noBreakSpace)) ||
		bytes.HasPrefix(value, []byte(noBreakSpace)) && !bytes.ContainsAny(bytes.TrimLeft(key, " -"), " "+noBreakSpace)
}

const replacementCharacter = "\uFFFD"

// checkReplacementCharacters rejects U+FFFD, which replaced invalid UTF-8, outside a description, summary or title,
// because there it could be sent in a request.
func (s *Source) checkReplacementCharacters(data []byte) error {
	annotationKeys := []string{"description", "summary", "title"}
	for tokenIndex := uint32(1); int(tokenIndex) < len(s.tape); tokenIndex++ {
		if s.isStringToken(tokenIndex) && strings.Contains(s.getRawToken(tokenIndex), replacementCharacter) && (!s.isStringToken(tokenIndex-1) || !slices.Contains(annotationKeys, s.decodeToken(tokenIndex-1))) {
			return &Error{File: s.Name, Line: s.GetLineNumber(tokenIndex), Err: errNotUTF8}
		}
	}
	s.InvalidUTF8Line = findLineNumber(data, bytes.Index(data, []byte(replacementCharacter)))
	return nil
}
