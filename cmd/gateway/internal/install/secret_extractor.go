package install

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/config"
	"github.com/openapi-mcp/mcp-gateway/cmd/gateway/internal/terminal"
	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// SecretExtractor moves the secrets in flag values into environment variables.
type SecretExtractor struct {
	Secrets         []Secret
	HasMultipleAPIs bool
}

func (s *SecretExtractor) findIndex(name string) int {
	return slices.IndexFunc(s.Secrets, func(secret Secret) bool { return secret.Name == name })
}

// addSecret merges secrets with the same name, keeping the first purpose.
func (s *SecretExtractor) addSecret(secret Secret) {
	if i := s.findIndex(secret.Name); i >= 0 {
		s.Secrets[i].IsAddress = s.Secrets[i].IsAddress || secret.IsAddress
		s.Secrets[i].InSpecURL = s.Secrets[i].InSpecURL || secret.InSpecURL
		return
	}
	secret.Purpose = terminal.StripControlCharacters(secret.Purpose)
	s.Secrets = append(s.Secrets, secret)
}

// addReferences adds the variables that a flag's values reference.
func (s *SecretExtractor) addReferences(flag config.ExplicitFlag) {
	if flag.Syntax == config.SyntaxLiteral {
		return
	}
	isAddress := flag.Syntax == config.SyntaxLocation
	for _, match := range config.ReferencePattern().FindAllStringSubmatch(strings.Join(flag.Values, "\n"), -1) {
		s.addSecret(Secret{
			Name: match[1], Value: config.GetSecret(match[1]), IsAddress: isAddress, InSpecURL: flag.Name == "spec",
			Purpose: "used by --" + flag.Name,
		})
	}
}

// ExtractSecrets is like ReplaceSecrets where the gateway accepts references in the flag. Otherwise, if the flag
// contains a secret, its own environment variable becomes the secret and isWholeSecret is true.
func (s *SecretExtractor) ExtractSecrets(flag config.ExplicitFlag) (redacted config.ExplicitFlag, isWholeSecret bool) {
	name := flag.Name
	if flag.Syntax != config.SyntaxLiteral && (flag.Syntax != config.SyntaxHeader || !s.HasMultipleAPIs) {
		return s.ReplaceSecrets(flag), false
	}
	if isWholeSecret = !slices.Equal(new(SecretExtractor).ReplaceSecrets(flag).Values, flag.Values); isWholeSecret {
		s.addSecret(Secret{Name: config.FormatVariableName(name), Value: strings.Join(flag.Values, "\n"), Purpose: "the value of --" + name})
	}
	return flag, isWholeSecret
}

// ReplaceSecrets returns the flag with a ${NAME} reference in place of each secret.
func (s *SecretExtractor) ReplaceSecrets(flag config.ExplicitFlag) config.ExplicitFlag {
	redacted := flag.MapValues(func(value string) string {
		switch flag.Syntax {
		case config.SyntaxHeader:
			name, literal, _ := strings.Cut(value, ":")
			if name = strings.TrimSpace(name); !isNonSensitiveName(name) {
				return name + ": " + s.createReference(flag.Name+"-"+name, strings.TrimSpace(literal), "the value of the header "+name)
			}
		case config.SyntaxArgument:
			if name, literal, _ := strings.Cut(value, "="); gateway.NamesSecret(name) {
				return name + "=" + s.createReference(flag.Name+"-"+name, literal, "the value of the argument "+name)
			}
		default: // only a URL in the value can contain a secret
		}
		return s.replaceURLSecrets(flag.Flag, value)
	})
	s.addReferences(redacted)
	return redacted
}

// isNonSensitiveName reports whether a header or query parameter of this name is never a credential.
func isNonSensitiveName(name string) bool {
	return regexp.MustCompile(`(?i)^(accept.*|content-type|user-agent|.*version|v|format|group|lang|locale)$`).MatchString(name)
}

// replaceURLSecrets replaces the userinfo and query values of a URL in value. In the URL of a spec, overlay or backend
// it also replaces token-like path segments. A URL in a tool argument is data, so there it replaces only the query
// values with sensitive names.
func (s *SecretExtractor) replaceURLSecrets(definition *config.Flag, value string) string {
	flagName := definition.Name
	parts := regexp.MustCompile(`(?is)^(.*?https?://)(?:([^/?#]*)@)?([^?]*)(\?.*)?$`).FindStringSubmatch(value)
	if parts == nil {
		return value
	}
	scheme, userinfo, hostAndPath, query := parts[1], parts[2], parts[3], parts[4]
	if userinfo != "" {
		userinfo = s.createReference(flagName+"-userinfo", userinfo, "the user:password in the URL of --"+flagName) + "@"
	}
	isAPIURL := definition.Syntax == config.SyntaxLocation || flagName == "overlay"
	if isAPIURL {
		hostAndPath = s.replacePathTokens(flagName, hostAndPath)
	}
	return scheme + userinfo + hostAndPath + regexp.MustCompile(`[^?&#]+`).ReplaceAllStringFunc(query, func(pair string) string {
		name, literal, named := strings.Cut(pair, "=")
		switch {
		case isNonSensitiveName(name) && !isAPIURL || definition.Syntax == config.SyntaxArgument && !gateway.NamesSecret(name):
			return pair
		case !named:
			return s.createReference(flagName+"-query", pair, "the query in the URL of --"+flagName)
		}
		return name + "=" + s.createReference(flagName+"-"+name, literal, "the value of "+name+" in the URL of --"+flagName)
	})
}

// replacePathTokens replaces the token-like path segments in hostAndPath.
func (s *SecretExtractor) replacePathTokens(flagName, hostAndPath string) string {
	segments := strings.Split(hostAndPath, "/")
	for i, segment := range segments {
		literal := config.ReferencePattern().ReplaceAllString(segment, "")
		if decoded, _ := url.PathUnescape(literal); i > 0 && gateway.IsTokenLike(decoded) {
			segments[i] = s.createReference(flagName+"-path", segment, fmt.Sprintf("path segment %d in the URL of --%s", i, flagName))
		}
	}
	return strings.Join(segments, "/")
}

// IsSensitiveURL reports whether literal is a URL with userinfo or a query value that may be a secret.
func IsSensitiveURL(literal string) bool {
	return new(SecretExtractor).replaceURLSecrets(&config.Flag{}, literal) != literal
}

// createReference moves a secret into a new variable and returns ${NAME}.
func (s *SecretExtractor) createReference(label, literal, purpose string) string {
	if literal == "" || hasOnlyReferencedSecrets(literal) {
		return literal
	}
	variable := regexp.MustCompile(`\W`).ReplaceAllString(config.FormatVariableName(label), "_")
	name := variable
	for n := 2; s.findIndex(name) >= 0; n++ {
		name = fmt.Sprint(variable, "_", n)
	}
	value, _ := config.ExpandVariables(literal) // the spec has loaded, so each variable is set
	s.addSecret(Secret{Name: name, Value: value, Purpose: purpose})
	return "${" + name + "}"
}

// hasOnlyReferencedSecrets reports whether each comma- or semicolon-separated part ends with a variable reference, as
// in "Bearer ${T}" and "me:${PW}", but not "${USER}:hunter2" or "id=9f2c; org=${ORG}".
func hasOnlyReferencedSecrets(literal string) bool {
	endsWithReference := regexp.MustCompile(config.ReferencePattern().String() + `\W*$`)
	parts := strings.FieldsFunc(literal, func(r rune) bool { return r == ';' || r == ',' })
	return !slices.ContainsFunc(parts, func(part string) bool { return !endsWithReference.MatchString(part) })
}
