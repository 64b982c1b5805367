package plaintext

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var markupCases = map[string]string{
	"<p>One <b>two</b></p><p>Three<br/>four</p>":                     "One two\nThree\nfour",
	"<ul><li><p>a</p></li> <li>b</li></ul>":                          "- a\n- b",
	"a<!-- hidden --><script>alert(1)</script>b":                     "ab",
	"&lt;id&gt; &amp; &#233;&nbsp;x ?a=1&copy=2;":                    "<id> & é x ?a=1&copy=2;",
	"See [the **docs**](https://x.example/a_(b)) ![logo](l.png)":     "See the docs logo",
	"<https://x.example/a_b>":                                        "https://x.example/a_b",
	"## Notes\r\n\r\n\r\n\r\n**Bold**, *one* and _two words_.   End": "Notes\n\nBold, one and two words. End",
	"Use `<b>` or `a_*_b*`\n```json\n{\"a\": 1}\n```":                "Use <b> or a_*_b*\n{\"a\": 1}",
	`snake\_case`:                "snake_case",
	"a\u200b\U000E0041\x1bb\tc":  "ab c",
	"> [!NOTE]\n> Slow.\n\n>= 1": "NOTE:\nSlow.\n\n>= 1",
	// Punctuation that is data stays.
	"Bearer <token>, List<Pet>, a < b > c":  "Bearer <token>, List<Pet>, a < b > c",
	"_id_ __proto__ a_b_c 2 * 3 * 4 */* #1": "_id_ __proto__ a_b_c 2 * 3 * 4 */* #1",
	"[a-z]([-a-z]*) ids[0] *.txt, *.md":     "[a-z]([-a-z]*) ids[0] *.txt, *.md",
}

func TestPlainText(t *testing.T) {
	for source, expected := range markupCases {
		if actual := StripMarkup(source, 100); actual != expected {
			t.Errorf("%q: actual %q, expected %q", source, actual, expected)
		}
	}
}

func TestFirstSentence(t *testing.T) {
	for text, expected := range map[string]string{
		"Optional. The size of a page, e.g. 20. More.": "Optional. The size of a page, e.g. 20.",
		"A heading without a full stop\n\nMore":        "A heading without a full stop",
		strings.Repeat("word ", 40):                    strings.Repeat("word ", 26) + "word…",
	} {
		if actual := ExtractFirstSentence(text); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}

func FuzzPlainText(f *testing.F) {
	for source := range markupCases {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if actual := StripMarkup(source, 50); len(actual) > 50 || !utf8.ValidString(actual) {
			t.Errorf("actual %q", actual)
		}
	})
}
