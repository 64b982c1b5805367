package gateway_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// openWatchingGateway serves api with reloads, and counts those that fail.
func openWatchingGateway(t *testing.T, api gateway.API) (*gateway.Gateway, *logCounter) {
	t.Helper()
	failures := &logCounter{substring: "not reloaded"}
	api.BaseURL = "http://127.0.0.1:1"
	opts := &gateway.Options{Watch: true, PollInterval: 20 * time.Millisecond, Logger: slog.New(slog.NewTextHandler(failures, nil))}
	return openGateway(t, opts, api), failures
}

func waitForTools(t *testing.T, g *gateway.Gateway, names string) {
	t.Helper()
	waitUntil(t, "the tools are "+names, func() bool { return listToolNames(t.Context(), g) == names })
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestReloadFollowsTheRedirectAgain(t *testing.T) {
	t.Parallel()
	var latest atomic.Int64
	latest.Store(1)
	mux := http.NewServeMux()
	mux.HandleFunc("/latest", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, fmt.Sprint("/v", latest.Load()), http.StatusFound)
	})
	mux.HandleFunc("/v1", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(buildSpecOfSize(1)) })
	mux.HandleFunc("/v2", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(buildSpecOfSize(2)) })
	service := httptest.NewServer(mux)
	t.Cleanup(service.Close)
	g, _ := openWatchingGateway(t, gateway.API{Spec: service.URL + "/latest"})
	waitForTools(t, g, "get_0")
	latest.Store(2)
	waitForTools(t, g, "get_0 get_1")
}

func TestReloadDoesNotSubstituteADiscoveredSpec(t *testing.T) {
	t.Parallel()
	var operations atomic.Int64
	operations.Store(1)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch size := int(operations.Load()); {
		case r.URL.Path == "/openapi.json":
			_, _ = w.Write(buildSpecOfSize(3))
		case r.URL.Path == "/shop/api.json" && size > 0:
			_, _ = w.Write(buildSpecOfSize(size))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(service.Close)
	g, failures := openWatchingGateway(t, gateway.API{Spec: service.URL + "/shop/api.json"})
	waitForTools(t, g, "get_0")
	operations.Store(0)
	waitUntil(t, "the error is logged", func() bool { return failures.count.Load() > 0 })
	waitForTools(t, g, "get_0")
	operations.Store(2)
	waitForTools(t, g, "get_0 get_1")
}

func TestABrokenReferencedFileLeavesTheOldSpecServing(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	spec, part := filepath.Join(directory, "api.yaml"), filepath.Join(directory, "part.yaml")
	writeFile(t, part, "get: {operationId: first}")
	writeFile(t, spec, "openapi: 3.1.0\npaths: {/a: {$ref: part.yaml}, /b: {get: {operationId: other}}}")
	g, failures := openWatchingGateway(t, gateway.API{Spec: spec})
	writeFile(t, part, "get: {")
	waitUntil(t, "the error is logged", func() bool { return failures.count.Load() > 0 })
	waitForTools(t, g, "first other")
	writeFile(t, part, "get: {operationId: second}")
	waitForTools(t, g, "second other")
	writeFile(t, spec, "openapi: 3.1.0\npaths: {/b: {get: {operationId: other}}}")
	waitForTools(t, g, "other")
}

func TestAReferencedFileThatAppearsLaterIsServed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		directory := t.TempDir()
		spec := filepath.Join(directory, "api.yaml")
		writeFile(t, spec, "openapi: 3.1.0\npaths: {/a: {$ref: a.yaml}, /b: {get: {operationId: other}}}")
		g, failures := openWatchingGateway(t, gateway.API{Spec: spec})
		time.Sleep(time.Second) // a spec that was saved just before the start is read once more
		writeFile(t, filepath.Join(directory, "a.yaml"), "get: {operationId: first}")
		waitForTools(t, g, "first other")

		writeFile(t, spec, "openapi: 3.1.0\npaths: {/a: {$ref: renamed.yaml}, /b: {get: {operationId: other}}}")
		waitUntil(t, "the error is logged", func() bool { return failures.count.Load() > 0 })
		writeFile(t, filepath.Join(directory, "renamed.yaml"), "get: {operationId: second}")
		waitForTools(t, g, "second other")
	})
}

func TestSpecURLQueryIsRedacted(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(service.Close)
	g, _ := openWatchingGateway(t, gateway.API{Spec: strings.Replace(service.URL, "//", "//u:p@", 1) + "/api.json?t=planted"})
	if actual, expected := g.Ready().Error(), "the spec at "+service.URL+"/api.json is still loading"; actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestAnAPIThatHangsDoesNotSlowCallsToAnother(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(service.Close)
	g := openGateway(t, &gateway.Options{Tools: gateway.ToolsSearch},
		gateway.API{Name: "slow", Spec: service.URL}, gateway.API{Name: "quick", SpecData: buildSpecOfSize(1), BaseURL: newRecordingBackend(t).URL})
	startTime := time.Now()
	if result := mustCall(t.Context(), t, g, "call_read_operation", `{"name":"quick_get_0"}`); result.IsError || time.Since(startTime) > 4*time.Second {
		t.Errorf("after %s: %s", time.Since(startTime), result.Text())
	}
}
