package terminal

import (
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// IsTerminal reports whether stream is a file that is connected to a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// Colorizer adds ANSI styles to strings if it is true.
type Colorizer bool

// NewColorizer enables styles if w is a terminal, unless NO_COLOR is set or TERM is dumb.
func NewColorizer(w io.Writer) Colorizer {
	return Colorizer(IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// FormatBold returns text in bold.
func (c Colorizer) FormatBold(text string) string { return c.applyStyle("1", text) }

// FormatDim returns text with reduced intensity.
func (c Colorizer) FormatDim(text string) string { return c.applyStyle("2", text) }

// FormatRed returns text in red.
func (c Colorizer) FormatRed(text string) string { return c.applyStyle("31", text) }

func (c Colorizer) applyStyle(code, text string) string {
	if !c {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// StripControlCharacters replaces control characters with spaces, so that a string from a spec stays on one line and
// cannot contain escape sequences.
func StripControlCharacters(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
