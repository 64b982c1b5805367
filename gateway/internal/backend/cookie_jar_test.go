package backend

import (
	"net/http"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/caller"
)

func TestEachCallerHasItsOwnCookieJar(t *testing.T) {
	const session = "sid=3f9a1c77e0b24d58a6c1"
	other := newServer(t, respondOK())
	echoCookies := func(w http.ResponseWriter, r *http.Request) { respondWith(200, r.Header.Get("Cookie"))(w, r) }
	api := newServer(t, respondWith(200, "", "Set-Cookie", session+"; Path=/; HttpOnly"), echoCookies, echoCookies, echoCookies, echoCookies,
		respondWith(307, "", "Location", other.URL))
	b := testSetup{config: Config{CookieJar: true, ForwardHeaders: []string{"X-Api-Key"}, AllowRedirects: []string{other.URL}}}.newBinding(t, api.URL)
	callAs := func(id, key string) *Response {
		response, err := callOperation(caller.NewContext(t.Context(), &caller.Caller{ID: id, Header: http.Header{"X-Api-Key": {key}}}), b, "GET")
		if err != nil {
			t.Fatal(err)
		}
		return response
	}
	assertEqual(t, "Set-Cookie", callAs("first", "a").Header.Get("Set-Cookie"), "")
	assertEqual(t, "echoed cookie", string(callAs("first", "a").Body), "sid=REDACTED")
	assertEqual(t, "sent cookie", api.assertCountAndGetLastRequest(t, 2).header.Get("Cookie"), session)
	assertEqual(t, "cookie of another caller", string(callAs("second", "a").Body), "")
	assertEqual(t, "cookie with another forwarded key", string(callAs("first", "b").Body), "")
	assertEqual(t, "cookie without a caller", string(mustCallOperation(t, b, "GET").Body), "")
	callAs("first", "a")
	assertEqual(t, "cookie at another origin", other.assertCountAndGetLastRequest(t, 1).header.Get("Cookie"), "")
}

func TestCookiesAreDroppedWithoutAJar(t *testing.T) {
	api := newServer(t, respondWith(200, "", "Set-Cookie", "sid=1"))
	b := testSetup{}.newBinding(t, api.URL)
	mustCallOperation(t, b, "GET")
	mustCallOperation(t, b, "GET")
	assertEqual(t, "cookie", api.assertCountAndGetLastRequest(t, 2).header.Get("Cookie"), "")
}
