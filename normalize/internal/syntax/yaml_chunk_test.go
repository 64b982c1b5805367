package syntax

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// assertChunkedParseMatches requires that chunked and unchunked parsing produce the same tape.
func assertChunkedParseMatches(t interface{ Fatalf(string, ...any) }, text string) {
	chunks, err := readYAML([]byte(text), 4)
	whole, wholeErr := readYAML([]byte(text), len(text))
	if (err == nil) != (wholeErr == nil) {
		t.Fatalf("%q:\nchunked %v\nunchunked %v", text, err, wholeErr)
	} else if err != nil {
		return
	}
	render := func(b *yamlTape) string {
		return string(AppendJSON(nil, (&Source{Data: string(b.data), tape: b.tape}).GetValue("", 0)))
	}
	if render(chunks) != render(whole) || !slices.Equal(chunks.lines, whole.lines) || !slices.Equal(chunks.refs, whole.refs) {
		t.Fatalf("%q:\nchunked %s %v\nunchunked %s %v", text, render(chunks), chunks.lines, render(whole), whole.lines)
	}
}

func TestDocumentIsSplitIntoChunks(t *testing.T) {
	text := "# top\n---\npaths:\n  # first\n  /a:\n    get: &g\n      &k $ref: x\n  /b:\n    text: |+\n      a:\n\n    tags:\n    - [&a a, *a]\nlast: {*k : *g}\n"
	for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
		assertChunkedParseMatches(t, text)
		if b, _ := parseInChunks([]byte(text), 4); b == nil {
			t.Error("the document was parsed whole")
		}
	}
}

func TestChunkErrorsHaveDocumentLines(t *testing.T) {
	for text, line := range map[string]int{
		"a: 1\nb:\n  c: 1\n  d: x: y\n  e: 1\n": 4,
		"a: 1\nb:\n  c: 1\n  d: [x,\n":          5,
	} {
		if _, err := parseInChunks([]byte(text), 4); err == nil || err.Line != line {
			t.Errorf("%q: actual %v, expected line %d", text, err, line)
		}
	}
}

func TestChunkedParseMatchesUnchunked(t *testing.T) {
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(" ", rapid.IntRange(0, 2).Draw(t, "indent")) + rapid.SampledFrom([]string{
			"a:", "b:", "a:", "b:", "c: 1", "d: 1", "e: 1", "f: |", "g: 'open", "shut'", "- x", "- y:", "# diagnostic:", "h: | # diagnostic:", "", "i: [", "]",
			"j: &a", "k: *a", "*a : 1", "o: &a 1", "'p' q", "'r'", "s: [t] u", "v: !!str", "<<: *a", "---", "...", "? l", ": m", "text", "$ref: r", "\tn: 1",
		}).Draw(t, "line")
	})
	rapid.Check(t, func(t *rapid.T) {
		assertChunkedParseMatches(t, "root:\n"+strings.Join(rapid.SliceOfN(line, 1, 6).Draw(t, "lines"), "\n")+"\n")
	})
}
