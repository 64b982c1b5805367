package install

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxNameLength keeps every tool name within each client's length limit after the client prefixes the server name.
const maxNameLength = 11

// DeriveServerName converts an API's title to a server name that every client accepts.
func DeriveServerName(title string) string {
	// Decomposing turns é into e and an accent, which is then dropped.
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(title))
	stopWords := regexp.MustCompile(`^(a|an|the|api|apis|rest|restful|http|web|openapi|swagger|spec|specification|v?\d+)$`)
	words := slices.DeleteFunc(strings.Fields(plain), stopWords.MatchString)
	if len(words) == 0 {
		return "api"
	}
	name := words[0]
	for _, word := range words[1:] {
		if len(name)+1+len(word) > maxNameLength {
			break
		}
		name += "-" + word
	}
	return name[:min(len(name), maxNameLength)]
}

// addNumberSuffix appends "-n" for n above 1, and truncates name so that the result fits maxNameLength.
func addNumberSuffix(name string, n int) string {
	if n == 1 {
		return name
	}
	suffix := "-" + strconv.Itoa(n)
	return strings.TrimRight(name[:min(len(name), maxNameLength-len(suffix))], "-") + suffix
}

// ValidateServerName rejects a name that clients cannot use as a prefix of tool names.
func ValidateServerName(name string) error {
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`).MatchString(name) {
		return fmt.Errorf("--name %q is not a valid server name: use letters, digits and hyphens", name)
	}
	return nil
}
