package plaintext

import (
	"strings"
	"unicode/utf8"

	"github.com/openapi-mcp/mcp-gateway/openapi/internal/ascii"
)

const (
	// MaxDescriptionBytes keeps a description under 2,000 characters.
	MaxDescriptionBytes = 1999
	// MaxSummaryBytes limits the first sentence, which replaces a description that exceeds a schema's budget.
	MaxSummaryBytes = 140
	ellipsis        = "…"
)

// JoinParagraphs joins parts as plain text of at most limit bytes. It omits a part that is a prefix of the next, because
// descriptions often repeat the summary.
func JoinParagraphs(limit int, parts ...string) string {
	var kept []string
	for _, part := range parts {
		text := StripMarkup(part, limit)
		if text == "" {
			continue
		}
		if last := len(kept) - 1; last >= 0 && hasWordPrefix(text, kept[last]) {
			kept = kept[:last]
		}
		kept = append(kept, text)
	}
	return TruncateText(strings.Join(kept, "\n\n"), limit)
}

func hasWordPrefix(text, opening string) bool {
	rest, ok := strings.CutPrefix(text, opening)
	return ok && (rest == "" || !ascii.IsAlphanumeric(rest[0]))
}

// TruncateText truncates text to limit bytes, ellipsis included, at a word boundary if possible.
func TruncateText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	if space := strings.LastIndexAny(text[:end], " \n"); space > end*3/4 {
		end = space
	}
	return strings.TrimRight(text[:end], " \n,;:") + ellipsis
}

// ExtractFirstSentence returns the first sentence of plain text, in at most MaxSummaryBytes.
func ExtractFirstSentence(text string) string {
	// A shorter sentence is usually a label such as "Optional.".
	const shortest = 20
	for i := shortest; i < min(len(text)-1, MaxSummaryBytes); i++ {
		if text[i] == '\n' && text[i+1] == '\n' {
			return text[:i]
		}
		// The second dot of "e.g." does not end a sentence.
		if text[i] == '.' && (text[i+1] == ' ' || text[i+1] == '\n') && text[i-2] != '.' {
			return text[:i+1]
		}
	}
	return TruncateText(text, MaxSummaryBytes)
}
