package repair

import (
	"regexp"
	"strings"
	"sync"

	"github.com/openapi-mcp/mcp-gateway/normalize/internal/diagnostic"
	"github.com/openapi-mcp/mcp-gateway/normalize/internal/syntax"
)

var (
	// regexpLiteral matches a JavaScript literal such as /^a$/i. Without the ^ it could be a pattern for a path.
	regexpLiteral = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^/(\^.*)/([gimsu]*)$`) })
	// doubledEscape matches \\d{4} and [\\w-], which are never intended as a literal backslash and a letter.
	doubledEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^\\])\\\\[dw][-+*{]`) })
	// dateLayout matches date format strings such as dd/MM/yyyy and yyyy-MM-dd'T'HH:mm:ssZ.
	dateLayout = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^[dm ./-]*yyyy[dmhstxz ./:'-]*$`) })
)

// repairPattern repairs a pattern that would reject the values it was intended to accept.
func (p Pass) repairPattern(keywords syntax.ValueList) syntax.ValueList {
	v := keywords.GetProperty("pattern")
	if format := detectDateFormat(v.Scalar); format != "" {
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "pattern %s is read as a format", v.FormatBrief())
		keywords.RemoveProperty("pattern")
		keywords.SetProperty(v.NewString("format", format))
		return keywords
	}
	text := v.Scalar
	if strings.HasPrefix(text, "/^") {
		if match := regexpLiteral().FindStringSubmatch(text); match != nil && strings.ContainsAny(match[2], "ims") {
			p.Diagnostics.AddEntry(diagnostic.Repaired, v, "pattern %s has flags, and is removed; the backend validates the value", v.FormatBrief())
			keywords.RemoveProperty("pattern")
			return keywords
		} else if match != nil {
			p.Diagnostics.AddEntry(diagnostic.Repaired, v, "pattern %s is read without its slashes", v.FormatBrief())
			text = match[1]
		}
	}
	if strings.Contains(text, `\\`) && !strings.Contains(text, `\\\`) && doubledEscape().MatchString(text) {
		p.Diagnostics.AddEntry(diagnostic.Repaired, v, "pattern %s is read with single backslashes", v.FormatBrief())
		text = strings.ReplaceAll(text, `\\`, `\`)
	}
	if text != v.Scalar {
		keywords.SetProperty(v.NewString("pattern", text))
	}
	return keywords
}

// detectDateFormat returns the format for a pattern that is a date format name or string, or "".
func detectDateFormat(pattern string) string {
	switch {
	case strings.EqualFold(pattern, "yyyy-mm-dd"):
		return "date"
	case pattern == "date", pattern == "date-time", strings.ContainsAny(pattern, "yY") && dateLayout().MatchString(pattern):
		return pattern
	}
	return ""
}
