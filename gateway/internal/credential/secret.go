package credential

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// Mask replaces a secret. It needs no escaping in a URL, a header or a JSON string.
const Mask = "REDACTED"

// maskTemplate replaces a match of a secret's pattern.
const maskTemplate = "${1}" + Mask

const (
	minSecretLength          = 4  // a shorter value is indistinguishable from other text
	minSubstringSecretLength = 8  // a shorter value is masked only as a whole word
	minBodySecretLength      = 16 // a shorter value may be data, and is not masked in a successful response
)

// maskScope specifies where a secret is masked. Each scope includes the preceding ones.
type maskScope uint8

const (
	scopeText maskScope = iota // errors, notes, headers and logs
	scopeErrorBodies
	scopeAllBodies
)

// Secrets is an immutable set of values to mask in output. The zero value masks nothing.
type Secrets []*secretMatcher

type secretMatcher struct {
	value string
	// prefix, if not empty, must precede the value, and is not masked. The pattern captures it as group 1.
	prefix string
	// anchor is the value's longest alphanumeric substring, which escaping does not change. Input without the anchor
	// contains no encoding of the value, so the pattern need not be compiled.
	anchor  string
	pattern func() *regexp.Regexp
	scope   maskScope
}

// newSecrets matches each value literally, with any mix of URL, JSON and HTML escapes, and in base64.
func newSecrets(values ...string) Secrets { return newScopedSecrets(scopeAllBodies, values...) }

// newScopedSecrets is newSecrets with an upper bound on the scope, which otherwise depends on each value's length.
func newScopedSecrets(maxScope maskScope, values ...string) Secrets {
	var secrets Secrets
	for _, value := range values {
		scope := maxScope
		switch length := utf8.RuneCountInString(value); {
		case length < minSecretLength:
			continue
		case length < minSubstringSecretLength:
			scope = scopeText
		case length < minBodySecretLength:
			scope = min(scope, scopeErrorBodies)
		}
		encoded := base64.RawStdEncoding.EncodeToString([]byte(value))
		secrets = append(secrets, newPrefixedSecret("", value, scope), newPrefixedSecret("", encoded, scope))
	}
	return secrets
}

// newBasicAuthSecrets returns matchers for Basic credentials and their encoded token.
func newBasicAuthSecrets(user, password string) Secrets {
	secrets := newSecrets(encodeBasicToken(user, password), password)
	if len(password) <= 1 { // APIs that take a key as the user name expect an empty password or "x"
		return secrets.MergeWith(newSecrets(user))
	}
	return secrets
}

func encodeBasicToken(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}

func newPrefixedSecret(prefix, value string, scope maskScope) *secretMatcher {
	s := &secretMatcher{value: value, prefix: prefix, scope: scope}
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlphanumeric(r) }) {
		if len(run) > len(s.anchor) {
			s.anchor = run
		}
	}
	s.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(buildPattern(prefix, value)) })
	return s
}

// buildPattern matches prefix, as group 1, and then value. With a short value it matches only whole words.
func buildPattern(prefix, value string) string {
	var start, end string
	if len(value) < minSubstringSecretLength && isAlphanumeric(rune((prefix + value)[0])) {
		start = `(?:\b|%[[:xdigit:]]{2}|\\u[[:xdigit:]]{4})` // an escaped separator ends in a word character
	}
	if len(value) < minSubstringSecretLength && isAlphanumeric(rune(value[len(value)-1])) {
		end = `\b`
	}
	return "(" + start + buildEncodingPattern(prefix) + ")" + buildEncodingPattern(value) + end
}

// buildEncodingPattern returns a pattern for value in which each character may be escaped independently, because
// encoders differ in which characters they escape.
func buildEncodingPattern(value string) string {
	var pattern strings.Builder
	for _, r := range value {
		if isAlphanumeric(r) {
			pattern.WriteRune(r)
		} else {
			pattern.WriteString("(?i:" + strings.Join(listEscapePatterns(r), "|") + ")")
		}
	}
	return pattern.String()
}

func listEscapePatterns(r rune) []string {
	var percent, unicode strings.Builder
	for _, b := range []byte(string(r)) {
		fmt.Fprintf(&percent, "%%(?:25)?%02x", b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		fmt.Fprintf(&unicode, `\\u%04x`, unit)
	}
	patterns := []string{
		percent.String(), unicode.String(), fmt.Sprintf("&#0*%d;|&#x0*%x;", r, r),
		regexp.QuoteMeta(html.EscapeString(string(r))), `\\?` + regexp.QuoteMeta(string(r)),
	}
	switch r {
	case ' ':
		return append(patterns, `\+`)
	case '"':
		return append(patterns, "&quot;")
	}
	return patterns
}

// MergeWith returns the union of s and additional, longest first, so that a secret that contains another is fully masked.
func (s Secrets) MergeWith(additional Secrets) Secrets {
	if len(additional) == 0 {
		return s
	}
	merged := slices.Concat(s, additional)
	slices.SortStableFunc(merged, func(a, b *secretMatcher) int {
		return cmp.Or(cmp.Compare(len(b.value), len(a.value)), cmp.Compare(a.value, b.value),
			cmp.Compare(a.prefix, b.prefix), cmp.Compare(a.scope, b.scope))
	})
	return slices.CompactFunc(merged, func(a, b *secretMatcher) bool {
		return a.value == b.value && a.prefix == b.prefix && a.scope == b.scope
	})
}

// MaskText masks every secret in an error, a note, a header or a log line.
func (s Secrets) MaskText(text string) string {
	for _, secret := range s {
		if len(text) >= len(secret.value) && strings.Contains(text, secret.anchor) {
			text = secret.pattern().ReplaceAllString(text, maskTemplate)
		}
	}
	return text
}

// MaskBody masks the secrets that cannot be ordinary data in a successful response, and reports whether it found one.
// JSON stays valid.
func (s Secrets) MaskBody(body []byte) (masked []byte, found bool) {
	return s.maskBodyInScope(body, scopeAllBodies)
}

// MaskErrorBody is [Secrets.MaskBody] for an error response or a dry run, where secrets of 8 characters or more are masked.
func (s Secrets) MaskErrorBody(body []byte) (masked []byte, found bool) {
	return s.maskBodyInScope(body, scopeErrorBodies)
}

func (s Secrets) maskBodyInScope(body []byte, scope maskScope) (masked []byte, found bool) {
	for _, secret := range s {
		if secret.scope < scope || !containsHorspool(body, secret.anchor) || !secret.pattern().Match(body) {
			continue
		}
		// Only a secret that is itself JSON can span several tokens.
		masked, ok := secret.maskJSON(body)
		if !ok || strings.Contains(secret.value, `"`) && secret.pattern().Match(masked) {
			masked = secret.pattern().ReplaceAll(body, []byte(maskTemplate))
		}
		body, found = masked, found || !bytes.Equal(masked, body)
	}
	return body, found
}
