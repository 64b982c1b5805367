//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

// startChromium returns the context of a tab in a new headless browser with an empty profile. The browser can reach
// only 127.0.0.1, and accepts the self-signed certificates of the test servers there.
func startChromium(t *testing.T) context.Context {
	t.Helper()
	home := t.TempDir()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findExecutable(t, "chromium")), chromedp.WSURLReadTimeout(testTimeout), chromedp.WindowSize(900, 800),
		chromedp.Env("HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home), chromedp.DisableGPU, chromedp.IgnoreCertErrors,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	allocator, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	tab, _ := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		_ = chromedp.Cancel(tab) // a graceful exit, so that no process still writes to home
		stopBrowser()
	})
	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return tab
}

// saveScreenshot writes the page to the test's artifact directory, which the flag -artifacts preserves.
func saveScreenshot(tab context.Context, t *testing.T, name string) error {
	t.Helper()
	image, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), image, 0o600)
}
