package credential

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"
)

var (
	sensitiveNamePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)auth($|[^o]|ori)|key|token|secret|pass|pwd|cookie|session|sig($|[^a-z]|nature)|credential|jwt|^code$`)
	})
	// credentialNamePattern matches the sensitive names that never denote data, unlike project_key or session_name.
	credentialNamePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(password|passwd|passphrase|pwd|secret|token|(api|access|secret|private)[-_]?key)$`)
	})
	// contextNamePattern matches the names of request context values, which a response often repeats.
	contextNamePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)accept|content-|user-agent|host|origin|referer|prefer|cache-|version|tenant|org|account|project|workspace|region`)
	})
)

// IsSensitiveName reports whether the name of a header or parameter marks it as a credential.
func IsSensitiveName(name string) bool { return sensitiveNamePattern().MatchString(name) }

// FindHeaderSecrets returns the secrets in a fixed or forwarded header. Only the name identifies a credential, so a
// value of unknown purpose is masked in errors and notes but not in a successful response, where it may be data.
func FindHeaderSecrets(name, value string) Secrets {
	switch {
	case strings.EqualFold(name, "Cookie"):
		var secrets Secrets
		for pair := range strings.SplitSeq(value, ";") {
			_, content, _ := strings.Cut(pair, "=")
			secrets = secrets.MergeWith(newSecrets(content))
		}
		return secrets
	case IsSensitiveName(name):
		return findKeySecrets(value)
	case len(value) < minSubstringSecretLength || contextNamePattern().MatchString(name):
		return nil
	}
	return Secrets{newPrefixedSecret("", value, scopeErrorBodies)}
}

// FindArgumentSecrets returns the secrets in a --set value. A name such as project_key denotes data as often as a
// credential, so the value is masked in a successful response only if it is also token-like.
func FindArgumentSecrets(name, value string) Secrets {
	switch {
	case !IsSensitiveName(name):
		return nil
	case IsTokenLike(value):
		return newSecrets(value)
	case credentialNamePattern().MatchString(name):
		return newScopedSecrets(scopeErrorBodies, value)
	}
	return newScopedSecrets(scopeText, value)
}

// findKeySecrets returns the secrets in a key that may start with an authentication scheme, as in "Token 9f2c".
func findKeySecrets(value string) Secrets {
	authScheme, rest, ok := strings.Cut(value, " ")
	if !ok || len(rest) < minSecretLength {
		return newSecrets(value)
	}
	if pair, err := base64.StdEncoding.DecodeString(rest); err == nil && strings.EqualFold(authScheme, "basic") {
		user, password, _ := strings.Cut(string(pair), ":")
		return newBasicAuthSecrets(user, password).MergeWith(newSecrets(rest))
	}
	return newSecrets(value, rest)
}
