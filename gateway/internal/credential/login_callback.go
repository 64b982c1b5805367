package credential

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway/internal/weburl"
)

// defaultRedirectURL uses an ephemeral port, which RFC 8252 requires servers to accept for loopback addresses.
const defaultRedirectURL = "http://127.0.0.1:0/callback"

// callbackServer is the loopback server that receives the authorization code from the browser.
type callbackServer struct {
	url       string
	path      string
	state     string
	responses chan url.Values
	server    *http.Server
}

func startCallbackServer(redirectURL, state string) (*callbackServer, error) {
	u := weburl.ParseHTTP(redirectURL)
	if u == nil || u.Scheme != "http" || !weburl.IsLoopback(u) {
		return nil, errors.New("the redirect URL must be an http:// loopback URL, such as http://127.0.0.1:8765/callback")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "0")))
	if err != nil {
		return nil, err
	}
	u.Host = net.JoinHostPort(u.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	c := &callbackServer{url: u.String(), path: cmp.Or(u.Path, "/"), state: state, responses: make(chan url.Values, 1)}
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: 10 * time.Second}
	go c.server.Serve(listener) //nolint:errcheck // shutDown stops it, and waitForCode has its own deadline
	return c, nil
}

// ServeHTTP rejects a request without this login's state parameter: any web page can send requests to the port.
func (c *callbackServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if r.URL.Path != c.path || subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(c.state)) != 1 {
		http.Error(w, "This is not the login that the gateway is waiting for.", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, "You can close this tab. The terminal shows the result of the login.")
	select {
	case c.responses <- query:
	default:
	}
}

func (c *callbackServer) waitForCode(ctx context.Context) (code string, err error) {
	select {
	case query := <-c.responses:
		if query.Has("error") || query.Get("code") == "" {
			return "", fmt.Errorf("the authorization server rejected the login: error %q, error_description %q", query.Get("error"), query.Get("error_description"))
		}
		return query.Get("code"), nil
	case <-ctx.Done():
		return "", fmt.Errorf("no authorization callback was received at %s: %w", c.url, ctx.Err())
	}
}

// shutDown gives the response up to a second to reach the browser, and then closes the remaining connections.
func (c *callbackServer) shutDown() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if c.server.Shutdown(ctx) != nil {
		c.server.Close()
	}
}
