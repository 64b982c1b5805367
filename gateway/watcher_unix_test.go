//go:build unix

package gateway_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestSymlinkSwapWithSameSizeAndTimeIsDetected(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "api.json")
	pointAt := func(name string) {
		writeFile(t, link+name, strings.Replace(string(buildSpecOfSize(1)), "get_0", name, 1))
		epoch := time.Unix(1, 0) // as in a reproducible build
		if err := errors.Join(os.Chtimes(link+name, epoch, epoch), os.Symlink(link+name, link+".new"), os.Rename(link+".new", link)); err != nil {
			t.Fatal(err)
		}
	}
	pointAt("one")
	g, _ := openWatchingGateway(t, gateway.API{Spec: link})
	pointAt("two")
	waitForTools(t, g, "two")
}

func TestAPipeIsReadOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		pipe, overlay := filepath.Join(t.TempDir(), "pipe"), filepath.Join(t.TempDir(), "overlay.yaml")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		const actions = "overlay: 1.0.0\nactions: [{target: $.info, update: {title: U}}]\n"
		writeFile(t, overlay, actions)
		go func() { _ = os.WriteFile(pipe, buildSpecOfSize(1), 0o600) }()
		openWatchingGateway(t, gateway.API{Spec: pipe, Overlays: []string{overlay}})
		writeFile(t, overlay, actions+"# edited")
		time.Sleep(time.Second)
		// This open succeeds only while a reader waits, which would keep Close from returning.
		if writer, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			writer.Close()
			t.Error("the pipe was opened again")
		}
	})
}
