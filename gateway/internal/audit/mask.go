package audit

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tidwall/gjson"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/credential"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/rawjson"
	"github.com/openapi-mcp/mcp-gateway/gateway/internal/truncate"
)

const (
	// maxStringBytes admits a whole script.
	maxStringBytes    = 64 << 10
	maxArgumentsBytes = 256 << 10
	// maxSecretBytes is the longest argument value that is also masked where it is repeated.
	maxSecretBytes  = 4 << 10
	maxLearnedCount = 32
	// maxDepth is below the nesting limit of the encoder of a record.
	maxDepth = 1000
	// maxDecodeCount bounds how often JSON inside a string is decoded.
	maxDecodeCount    = 4
	maxCachedPatterns = 64

	secretName = `(?i)(?:pass(?:word|wd|phrase)[\w-]*|pwd|secrets?|token|(?:api|access|secret|private)[-_]?key|authorization|cookie|credentials?)`
)

// secretPatterns recognizes secrets by their names.
type secretPatterns struct {
	name *regexp.Regexp
	// assignment matches a secret's name and its value, as group 1, in a query, a script or malformed JSON.
	assignment *regexp.Regexp
}

func compileSecretPatterns(namePattern string) *secretPatterns {
	return &secretPatterns{
		name:       regexp.MustCompile(namePattern + `$`),
		assignment: regexp.MustCompile(namePattern + `(?:\\*["']\s*:\s*|=|:\s*\B|\s+=\s*)("(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[^\s&,;}]+)`),
	}
}

// getSecretPatterns memoizes compileSecretPatterns. The cache is bounded, because a script can combine any operations.
func getSecretPatterns(namePattern string) *secretPatterns {
	patterns, isCached := getPatternCache().Get(namePattern)
	if !isCached {
		patterns = compileSecretPatterns(namePattern)
		getPatternCache().Add(namePattern, patterns)
	}
	return patterns
}

var (
	getPatternCache = sync.OnceValue(func() *lru.Cache[string, *secretPatterns] {
		cache, _ := lru.New[string, *secretPatterns](maxCachedPatterns) // it fails only for a size below 1
		return cache
	})
	getDefaultPatterns = sync.OnceValue(func() *secretPatterns { return compileSecretPatterns(secretName) })
	// secretNameFragments holds a part of each match of secretName. Searching for them is much faster than the patterns.
	secretNameFragments = []string{"pass", "pwd", "secret", "token", "key", "authorization", "cookie", "credential"}
)

func (m *masker) mayNameSecret(text string) bool {
	if m.patterns != getDefaultPatterns() {
		return true
	}
	if len(text) < len("key") {
		return false
	}
	lowercase := strings.ToLower(text)
	return slices.ContainsFunc(secretNameFragments, func(fragment string) bool { return strings.Contains(lowercase, fragment) })
}

// masker masks the text of one call: known secrets by value, and arguments by name. It learns the values of those arguments,
// because a request line or an error may repeat them.
type masker struct {
	secrets      credential.Secrets
	patterns     *secretPatterns
	learnedCount int
}

// newMasker adds the caller's bearer token to secrets. identity may be nil. passwordNames are masked in addition to secretName.
func newMasker(secrets credential.Secrets, identity *caller.Caller, passwordNames []string) *masker {
	if identity != nil {
		secrets = secrets.MergeWith(credential.FindHeaderSecrets("Authorization", identity.Header.Get("Authorization")))
	}
	m, alternatives := &masker{secrets: secrets, patterns: getDefaultPatterns()}, []string{secretName}
	for _, name := range passwordNames {
		if !m.patterns.name.MatchString(name) {
			alternatives = append(alternatives, formatNamePattern(name))
		}
	}
	if len(alternatives) > 1 {
		m.patterns = getSecretPatterns(`(?i:` + strings.Join(alternatives, "|") + `)`)
	}
	return m
}

func (m *masker) learnSecret(value string) {
	if m.learnedCount < maxLearnedCount && len(value) <= maxSecretBytes {
		m.learnedCount++
		m.secrets = m.secrets.MergeWith(credential.FindArgumentSecrets("password", strings.ToValidUTF8(value, "")))
	}
}

// maskText masks text, and then truncates it to maxBytes.
func (m *masker) maskText(text string, maxBytes int) string {
	isLong := len(text) > maxBytes
	text = m.secrets.MaskText(m.maskAssignments(truncate.LimitBytes(text, maxBytes+maxSecretBytes)))
	if isLong {
		return truncate.LimitBytes(text, maxBytes) + truncate.Ellipsis
	}
	return text
}

func (m *masker) maskAssignments(text string) string {
	if !m.mayNameSecret(text) {
		return text
	}
	var masked strings.Builder
	copied := 0
	for _, match := range m.patterns.assignment.FindAllStringSubmatchIndex(text, -1) {
		m.learnSecret(strings.Trim(text[match[2]:match[3]], `"'\`))
		masked.WriteString(text[copied:match[2]] + credential.Mask)
		copied = match[3]
	}
	return masked.String() + text[copied:]
}

// maskJSON returns the masked arguments as compact JSON, or as a string if they are malformed or too large.
func (m *masker) maskJSON(arguments []byte) jsontext.Value {
	if len(arguments) == 0 {
		return nil
	}
	masked, err := m.maskTokens(arguments, maxDecodeCount)
	switch {
	case errors.Is(err, errTooLarge):
		return rawjson.QuoteString(string(masked) + truncate.Ellipsis)
	case err != nil:
		return rawjson.QuoteString(m.maskText(string(truncate.LimitBytes(arguments, 2*maxStringBytes)), maxStringBytes))
	}
	return masked
}

var errTooLarge = errors.New("the value exceeds the size or depth limit")

// maskTokens returns the part that it has masked with errTooLarge.
func (m *masker) maskTokens(value []byte, decodeCount int) ([]byte, error) {
	if !jsontext.Value(value).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return nil, io.ErrUnexpectedEOF
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var masked []byte
	for isSecret := false; len(masked) <= maxArgumentsBytes && decoder.StackDepth() <= maxDepth; {
		parentKind, index := decoder.StackIndex(decoder.StackDepth())
		isName, kind := parentKind == '{' && index%2 == 0, decoder.PeekKind()
		masked = appendSeparator(masked, kind, parentKind, index)
		if isSecret && !strings.ContainsRune("tfn", rune(kind)) { // booleans and null hold no secret
			raw, _ := decoder.ReadValue() // the value is valid
			m.learnSecret(gjson.ParseBytes(raw).String())
			masked, isSecret = append(masked, `"`+credential.Mask+`"`...), false
			continue
		}
		token, err := decoder.ReadToken()
		if err != nil {
			return masked, nil //nolint:nilerr // the value is valid, so this is EOF
		}
		text := token.String()
		isSecret = isName && m.mayNameSecret(text) && m.patterns.name.MatchString(text)
		masked = m.appendToken(masked, kind, text, decodeCount)
	}
	return masked, errTooLarge
}

// appendSeparator appends what precedes a token of kind, which has index among the names and values of its parent.
func appendSeparator(dst []byte, kind, parentKind jsontext.Kind, index int64) []byte {
	switch {
	case index == 0 || parentKind == 0 || kind == '}' || kind == ']':
		return dst
	case parentKind == '{' && index%2 == 1:
		return append(dst, ':')
	}
	return append(dst, ',')
}

func (m *masker) appendToken(dst []byte, kind jsontext.Kind, text string, decodeCount int) []byte {
	if kind != '"' {
		if masked := m.maskText(text, maxStringBytes); masked != text {
			return append(dst, rawjson.QuoteString(masked)...)
		}
		return append(dst, text...)
	}
	if decodeCount > 0 && strings.IndexAny(strings.TrimSpace(text), `{["`) == 0 && m.mayNameSecret(text) {
		if masked, err := m.maskTokens([]byte(text), decodeCount-1); err == nil && len(masked) <= maxStringBytes {
			return append(dst, rawjson.QuoteString(masked)...)
		}
	}
	return append(dst, rawjson.QuoteString(m.maskText(text, maxStringBytes))...)
}
