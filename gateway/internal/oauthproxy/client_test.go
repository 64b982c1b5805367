package oauthproxy

import "testing"

func TestIsValidRedirectURI(t *testing.T) {
	for expected, uris := range map[bool][]string{
		true: {"https://app.example/callback?a=1", "http://127.0.0.1:8000/", "http://[::1]/", "editor://extension/callback", "com.example.app:/done"},
		false: {
			"", "/callback", "//app.example", "http://app.example/", "https:app.example", "https://app.example/#a", "https://app.example@other.example/",
			`https://app.example\.other.example/`, "https://äpp.example/", "JavaScript:void(0)", "data:text/plain,a", "https://app.example/a b",
		},
	} {
		for _, uri := range uris {
			if actual := isValidRedirectURI(uri); actual != expected {
				t.Errorf("isValidRedirectURI(%q) = %t", uri, actual)
			}
		}
	}
}

func TestAllowsRedirectURI(t *testing.T) {
	client := clientMetadata{RedirectURIs: []string{"https://app.example/a", "http://localhost/b", "http://127.0.0.1:8000/c"}}
	for expected, uris := range map[bool][]string{
		true: append([]string{"http://localhost:4711/b"}, client.RedirectURIs...),
		false: {
			"", "https://app.example/a/", "https://app.example/a?b", "https://APP.example/a", "https://app.example:8443/a",
			"http://localhost:4711/a", "http://127.0.0.1:4711/b", "http://127.0.0.1:8001/c", "http://localhost:1@app.example/b",
		},
	} {
		for _, uri := range uris {
			if actual := client.allowsRedirectURI(uri); actual != expected {
				t.Errorf("allowsRedirectURI(%q) = %t", uri, actual)
			}
		}
	}
}
