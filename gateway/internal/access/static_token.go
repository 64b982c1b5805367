package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/role"
)

// accessTokenIDPrefix starts the ID of a caller with one of [Config.Tokens].
const accessTokenIDPrefix = "token:"

// tokenDigest is the SHA-256 hash of a token. Comparing digests takes constant time regardless of token length.
type tokenDigest [sha256.Size]byte

func hashToken(token string) tokenDigest {
	return sha256.Sum256([]byte(token))
}

type staticToken struct {
	digest   tokenDigest
	callerID string // derived from the index: a logged hash would allow offline guessing of a weak token
}

type staticTokens []staticToken

// newStaticTokens puts the tokens of roles last, so that they take precedence over an equal one in tokens.
func newStaticTokens(tokens []string, roles role.List) (staticTokens, error) {
	var s staticTokens
	for i, token := range tokens {
		if token == "" || strings.ContainsFunc(token, unicode.IsSpace) {
			return nil, fmt.Errorf("access token %d is empty or contains white space", i+1)
		}
		s = append(s, staticToken{digest: hashToken(token), callerID: accessTokenIDPrefix + strconv.Itoa(i+1)})
	}
	for _, r := range roles {
		if r.Token != "" {
			s = append(s, staticToken{digest: hashToken(r.Token), callerID: r.GetTokenCallerID()})
		}
	}
	return s, nil
}

// findCallerID compares digest with every token, in constant time.
func (s staticTokens) findCallerID(digest tokenDigest) (id string, ok bool) {
	matchIndex := -1
	for i := range s {
		matchIndex = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(s[i].digest[:], digest[:]), i, matchIndex)
	}
	if matchIndex < 0 {
		return "", false
	}
	return s[matchIndex].callerID, true
}
