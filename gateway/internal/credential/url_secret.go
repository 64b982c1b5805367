package credential

import (
	"net/url"
	"strings"
	"unicode"
)

// IsTokenLike reports whether text resembles a key, hash or UUID rather than a name, version or date.
func IsTokenLike(text string) bool {
	const minLength = 12
	if len(text) < minLength {
		return false
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isAlphanumeric(r) }) {
		digitCount, upperCount := countRunes(run, unicode.IsDigit), countRunes(run, unicode.IsUpper)
		if len(run) >= 32 || len(run) >= 16 && (digitCount >= 2 || 3*upperCount >= len(run)) || len(run) >= 10 && digitCount >= 3 {
			return true
		}
	}
	return countRunes(text, unicode.IsDigit) >= 10
}

func countRunes(text string, matches func(rune) bool) (count int) {
	for _, r := range text {
		if matches(r) {
			count++
		}
	}
	return count
}

// findURLSecrets returns the password, every query value and the token-like path segments of u.
func findURLSecrets(u *url.URL) Secrets {
	var secrets Secrets
	if u.User != nil {
		password, _ := u.User.Password()
		secrets = newBasicAuthSecrets(u.User.Username(), password)
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		secrets = secrets.MergeWith(findQuerySecrets(pair))
	}
	prefix := ""
	for segment := range strings.SplitSeq(u.EscapedPath(), "/") {
		if decoded, _ := url.PathUnescape(segment); IsTokenLike(decoded) {
			// The segment may be an account ID, which is data in a successful response except inside this URL.
			secrets = secrets.MergeWith(newScopedSecrets(scopeErrorBodies, decoded)).MergeWith(Secrets{newPrefixedSecret(prefix, decoded, scopeAllBodies)})
		}
		prefix = segment + "/"
	}
	return secrets
}

// findQuerySecrets returns the secrets in one name=value pair. A short value such as "json" is masked only after its name.
func findQuerySecrets(pair string) Secrets {
	name, value, hasName := strings.Cut(pair, "=")
	if !hasName || strings.Trim(value, "=") == "" && IsTokenLike(name) {
		return newSecrets(unescapeQuery(pair))
	}
	name, value = unescapeQuery(name), unescapeQuery(value)
	isContext := contextNamePattern().MatchString(name) && !IsSensitiveName(name)
	var secrets Secrets
	switch {
	case value == "":
		return nil
	case IsSensitiveName(name) || IsTokenLike(value) && !isContext:
		secrets = newSecrets(value)
	case len(value) >= minSubstringSecretLength:
		secrets = newScopedSecrets(scopeErrorBodies, value)
	}
	scope := scopeErrorBodies
	if len(value) >= minSubstringSecretLength && !isContext {
		scope = scopeAllBodies
	}
	return append(secrets, newPrefixedSecret(name+"=", value, scope))
}

func unescapeQuery(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}

// FindLocationSecrets returns the secrets in each non-nil location, and variableValues, the environment values that
// were expanded into them. Those may be host or tenant names, so they are not masked in successful responses.
func FindLocationSecrets(variableValues []string, locations ...*url.URL) Secrets {
	var secrets Secrets
	for _, value := range variableValues {
		secrets = secrets.MergeWith(newScopedSecrets(scopeErrorBodies, strings.TrimRight(value, "/")))
	}
	for _, location := range locations {
		if location != nil {
			secrets = secrets.MergeWith(findURLSecrets(location))
		}
	}
	return secrets
}
