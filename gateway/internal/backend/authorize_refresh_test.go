package backend

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/zalando/go-keyring"
)

func TestConcurrentGatewaysRefreshOnce(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring"))
	issuer, api := newServer(t, issueTokenPair(1, -1), issueTokenPair(2, 3600)), newServer(t, requireBearerToken("access-2"))
	s := newLoginSetup(t, issuer)
	var bindings []*Binding
	for range 8 {
		bindings = append(bindings, s.newBinding(t, api.URL))
	}
	logIn(t, bindings[0])
	runConcurrently(t, len(bindings), func(index int) error {
		_, err := callOperation(t.Context(), bindings[index], "GET")
		return err
	})
	issuer.assertCountAndGetLastRequest(t, 2)
}

func TestCloseWaitsForARefresh(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring"))
	ctx, cancel := context.WithCancel(t.Context())
	closing := make(chan struct{})
	issuer := newServer(t, issueTokenPair(1, -1), func(w http.ResponseWriter, r *http.Request) {
		cancel()
		<-closing
		issueTokenPair(2, 3600)(w, r)
	})
	s := newLoginSetup(t, issuer)
	b := s.newBinding(t, newServer(t).URL)
	logIn(t, b)
	_, err := callOperation(ctx, b, "GET")
	assertEqual(t, "call is cancelled", errors.Is(err, context.Canceled), true)
	close(closing)
	b.client.Close()
	_, saved := readLoginFile(t, s)
	assertContains(t, saved, "refresh-2")
}

func TestRotatedTokenSurvivesAFailedSave(t *testing.T) {
	keyring.MockInitWithError(errors.New("no keyring"))
	issuer := newServer(t, issueTokenPair(1, -1), issueTokenPair(2, 3600), issueTokenPair(3, 3600))
	api := newServer(t, requireBearerToken("access-2"), requireBearerToken("access-3"))
	s := newLoginSetup(t, issuer)
	first, second := s.newBinding(t, api.URL), s.newBinding(t, api.URL)
	logIn(t, first)
	path, _ := readLoginFile(t, s)
	// The store follows a symbolic link on read and fails to replace one, even as root.
	target := filepath.Join(t.TempDir(), "login.json")
	if err := errors.Join(os.Rename(path, target), os.Symlink(target, path)); err != nil {
		t.Skip("cannot create a symbolic link:", err)
	}
	assertEqual(t, "status after one refresh", mustCallOperation(t, first, "GET").Status, 200)
	assertEqual(t, "status after two refreshes", mustCallOperation(t, first, "GET").Status, 200)
	assertEqual(t, "second refresh token", issuer.assertCountAndGetLastRequest(t, 3).parseForm().Get("refresh_token"), "refresh-2")

	_, saved := readLoginFile(t, s)
	assertContains(t, saved, "refresh-1")
	assertEqual(t, "rename error", os.Rename(target, path), nil)
	assertEqual(t, "status in a gateway that waited for the save", mustCallOperation(t, second, "GET").Status, 200)
	issuer.assertCountAndGetLastRequest(t, 3)
}
