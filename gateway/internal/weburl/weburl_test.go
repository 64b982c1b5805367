package weburl

import "testing"

func TestOriginAndLoopback(t *testing.T) {
	for _, tc := range []struct {
		address, origin string
		loopback        bool
	}{
		{"HTTPS://API.example.com:443/a", "https://api.example.com", false},
		{"http://u:p@example.com:80", "http://example.com", false},
		{"http://example.com:443", "http://example.com:443", false},
		{"http://example.com:/", "http://example.com", false},
		{"http://localhost.example.com:8080", "http://localhost.example.com:8080", false},
		{"http://LOCALHOST:8080", "http://localhost:8080", true},
		{"http://127.0.0.2", "http://127.0.0.2", true},
		{"http://[::1]:8000?q", "http://[::1]:8000", true},
	} {
		if u := ParseHTTP(tc.address); FormatOrigin(u) != tc.origin || IsLoopback(u) != tc.loopback {
			t.Errorf("%s: origin %s, loopback %t", tc.address, FormatOrigin(u), IsLoopback(u))
		}
	}
}

func TestParseHTTPRejectsNonHTTPURLs(t *testing.T) {
	for _, text := range []string{"", "api.yaml", "localhost:8000", "//example.com", "http://", "http://:80", "http://[", "ftp://example.com"} {
		if u := ParseHTTP(text); u != nil {
			t.Errorf("ParseHTTP(%q) = %s, expected nil", text, u)
		}
	}
}
