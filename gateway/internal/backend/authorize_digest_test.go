package backend

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"testing"
)

// requireDigestAuth verifies an RFC 7616 SHA-256 response for the user ann with the password hunter2.
func requireDigestAuth(next http.HandlerFunc) http.HandlerFunc {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	return func(w http.ResponseWriter, r *http.Request) {
		fields := map[string]string{}
		for _, match := range regexp.MustCompile(`(\w+)="?([^",]*)`).FindAllStringSubmatch(r.Header.Get("Authorization"), -1) {
			fields[match[1]] = match[2]
		}
		expected := hash(hash("ann:shop:hunter2") + ":n1:" + fields["nc"] + ":" + fields["cnonce"] + ":auth:" + hash(r.Method+":"+r.RequestURI))
		if fields["response"] != expected {
			respondWith(401, "", "WWW-Authenticate", `Digest realm="shop", nonce="n1", qop="auth", algorithm=SHA-256`)(w, r)
			return
		}
		next(w, r)
	}
}

func TestDigest(t *testing.T) {
	moved := requireDigestAuth(respondWith(307, "", "Location", "/t/?a=1"))
	s := testSetup{schemes: `main: {type: http, scheme: Digest}`, security: mainRequirement, env: envMap{"GATEWAY_AUTH_MAIN": "ann:hunter2"}}
	api := newServer(t, moved, moved, requireDigestAuth(respondOK()))
	assertEqual(t, "status", mustCallOperation(t, s.newBinding(t, api.URL), "POST").Status, 200)
	assertEqual(t, "body", api.assertCountAndGetLastRequest(t, 4).body, `{"a":1}`)
	assertNotContains(t, api.listRequests(), "hunter2", "Basic")

	s.env["GATEWAY_AUTH_MAIN"] = "ann:wrong"
	assertContains(t, mustCallOperation(t, s.newBinding(t, api.URL), "GET").Notes, "did not accept")
	api.assertCountAndGetLastRequest(t, 6)
}
