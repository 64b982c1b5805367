package credential

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMaskText(t *testing.T) {
	for _, tc := range []struct{ secret, text, expected string }{
		{"ab/cd+ef=", "x ab/cd+ef= y", "x REDACTED y"},
		{"ab/cd+ef=", "?k=ab/cd%2bef%3D&n=1", "?k=REDACTED&n=1"},
		{"ab/cd+ef=", "next=%3Fk%3Dab%252Fcd%252Bef%253D", "next=%3Fk%3DREDACTED"},
		{"ab/cd+ef=", `"ab\/cd\u002Bef\u003d"`, `"REDACTED"`},
		{"ab/cd+ef=", "ab&#x2F;cd&#43;ef=", "REDACTED"},
		{"ab/cd+ef=", "YWIvY2QrZWY9", "REDACTED"},
		{"ab/cd+ef=", "AB/CD+EF=", "AB/CD+EF="},
		{"pass wörd😀", `pass+w\u00f6rd\ud83d\ude00`, "REDACTED"},
		{"test", "the latest test", "the latest REDACTED"},
		{"a", "a call", "a call"},
		{"....", "a....b", "aREDACTEDb"},
	} {
		if actual := newSecrets(tc.secret).MaskText(tc.text); actual != tc.expected {
			t.Errorf("masking %q in %q gives %q, expected %q", tc.secret, tc.text, actual, tc.expected)
		}
	}
}

func TestLongestSecretIsMaskedFirst(t *testing.T) {
	secrets := newSecrets("abcdefgh").MergeWith(newSecrets("abcdefgh-and-more"))
	if actual := secrets.MaskText("abcdefgh-and-more"); actual != Mask {
		t.Errorf("actual result: %q", actual)
	}
}

func TestHeaderSecrets(t *testing.T) {
	const long = "0123456789abcdef"
	for _, tc := range []struct {
		name, value, probe string
		inText, inBody     bool
	}{
		{"X-Api-Key", long, long, true, true},
		{"Authorization", "Token " + long, long, true, true},
		{"Authorization", "Basic " + encodeBasicToken("ann", "hunter2"), "hunter2", true, false},
		{"Authorization", "Basic " + encodeBasicToken("ann@example.com.au", "hunter2"), "ann@example.com.au", false, false},
		{"Cookie", "a=1; sid=" + long, long, true, true},
		{"X-Extra", long, long, true, false},
		{"X-Author", long, long, true, false},
		{"X-Design", long, long, true, false},
		{"X-Sig-V2", long, long, true, true},
		{"code", long, long, true, true},
		{"X-Extra", "acme", "acme", false, false},
		{"X-GitHub-Api-Version", "2022-11-28", "2022-11-28", false, false},
	} {
		secrets := FindHeaderSecrets(tc.name, tc.value)
		_, inBody := secrets.MaskBody([]byte(tc.probe))
		if inText := secrets.MaskText(tc.probe) == Mask; inText != tc.inText || inBody != tc.inBody {
			t.Errorf("%s: %s: masked in text %v, in a body %v", tc.name, tc.value, inText, inBody)
		}
	}
}

func assertEncodingsMasked(t interface{ Errorf(string, ...any) }, secret string) {
	quoted, _ := json.Marshal(secret)
	secrets := newSecrets(secret)
	for _, encoded := range []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), url.QueryEscape(url.PathEscape(secret)),
		string(quoted[1 : len(quoted)-1]), html.EscapeString(secret), base64.RawStdEncoding.EncodeToString([]byte(secret)),
	} {
		if actual := secrets.MaskText(encoded); !strings.HasPrefix(actual, Mask) {
			t.Errorf("%q, encoded as %q, is masked as %q", secret, encoded, actual)
		}
	}
}

func setRapidSeed(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
}

func TestEveryEncodingIsMasked(t *testing.T) {
	setRapidSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		assertEncodingsMasked(t, rapid.StringMatching(`[ -~é€😀]{8,40}`).Draw(t, "secret"))
	})
}

func TestLongTokenIsMaskedInABody(t *testing.T) {
	token := strings.Repeat("eyJhbGciOiJSUzI1NiJ9", 400) + ".sig"
	if body, found := newSecrets(token).MaskBody([]byte(`["` + token + `"]`)); !found || string(body) != `["REDACTED"]` {
		t.Errorf("actual result: %.40s, %v", body, found)
	}
}

func TestMaskedJSONStaysValid(t *testing.T) {
	const digits = "1234567890123456"
	for _, tc := range []struct{ secret, body, expected string }{
		{digits, `{"k": 1234567890123456, "k": "id 1234567890123456"}`, `{"k": "REDACTED", "k": "id REDACTED"}`},
		{digits, "\uFEFF[1234567890123456.0]\n[1]\n", "\uFEFF[\"REDACTED\"]\n[1]\n"},
		{digits, `1234567890123456`, `"REDACTED"`},
		{digits, `[0.1234567890123456, 91234567890123456]`, `[0.1234567890123456, 91234567890123456]`},
		{digits, `{"cut":1234567890123456,"of`, `{"cut":REDACTED,"of`},
		{digits, `["\u001234567890123456"]`, `["\\u00REDACTED"]`},
		{"1234-5678-9012-3456", `1234-5678-9012-3456`, `REDACTED`},
		{"/abcdefghijklmnop", `["C:\\/abcdefghijklmnop\n", "\/abcdefghijklmnop"]`, `["C:\\REDACTED\n", "REDACTED"]`},
		{"nopqrstuvwxyzabc", `["\nopqrstuvwxyzabc", "\\nopqrstuvwxyzabc"]`, `["\\REDACTED", "\\REDACTED"]`},
		{"nopqrstuvwxyzabc", "{\"nopqrstuvwxyzabc\":\"\xe9 nopqrstuvwxyzabc\"}", "{\"REDACTED\":\"\xe9 REDACTED\"}"},
		{`{"id":"abcdefghij"}`, `[{"id":"abcdefghij"}]`, `[REDACTED]`},
	} {
		if actual, found := newSecrets(tc.secret).MaskBody([]byte(tc.body)); string(actual) != tc.expected || found != (tc.body != tc.expected) {
			t.Errorf("masking %q in %q gives %q, %v; expected %q", tc.secret, tc.body, actual, found, tc.expected)
		}
	}
}

func FuzzSecrets(f *testing.F) {
	f.Add("ab/cd+ef=")
	f.Add("\xff\x00(?i:[")
	f.Fuzz(func(t *testing.T, secret string) {
		FindHeaderSecrets("Authorization", secret).MaskText(secret)
		if utf8.ValidString(secret) && utf8.RuneCountInString(secret) >= minSubstringSecretLength && !strings.ContainsFunc(secret, unicode.IsControl) {
			assertEncodingsMasked(t, secret)
		}
	})
}

func BenchmarkMaskBody(b *testing.B) {
	secrets := newSecrets("sk_live_4f9a1c77d2e04b6aa3c15e08")
	for name, rows := range map[string]int{"32KB": 1 << 10, "320KB": 10 << 10} {
		body := []byte(strings.Repeat(`{"id":4711,"name":"crate 4f1b"},`, rows))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				secrets.MaskBody(body)
			}
		})
	}
}
