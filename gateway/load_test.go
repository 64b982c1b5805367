package gateway_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

func TestWriteWithUnresolvedParameterIsNotServed(t *testing.T) {
	const spec = `{openapi: 3.1.0, paths: {/items: {parameters: [{$ref: 'common.yaml#/OwnerId'}],
		get: {operationId: list}, delete: {operationId: purge}}}}`
	warnings := &logCounter{substring: "common.yaml#/OwnerId"}
	g := openGateway(t, &gateway.Options{Logger: slog.New(slog.NewTextHandler(warnings, nil))},
		gateway.API{SpecData: []byte(spec), BaseURL: "http://127.0.0.1:9"})
	if names := listToolNames(t.Context(), g); names != "list" || warnings.count.Load() != 2 {
		t.Errorf("got tools %q and %d warnings, expected list and one warning for each operation", names, warnings.count.Load())
	}
	diagnostics := g.Loaded()[0].Operations.Diagnostics()
	if len(diagnostics) != 1 {
		t.Fatalf("got diagnostics %v, expected one", diagnostics)
	}
	assertContains(t, diagnostics[0].String(), "omitted: DELETE /items", "not served")
}

func TestReloadWithoutOperationsKeepsTools(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "api.json")
	if err := os.WriteFile(path, buildSpecOfSize(1), 0o600); err != nil {
		t.Fatal(err)
	}
	warnings := &logCounter{substring: "no operation to serve"}
	g := openGateway(t, &gateway.Options{Watch: true, Logger: slog.New(slog.NewTextHandler(warnings, nil))},
		gateway.API{Spec: path, BaseURL: "http://127.0.0.1:9"})
	if err := os.WriteFile(path, []byte("openapi: 3.1.0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	waitUntil(t, "the cause is logged", func() bool { return warnings.count.Load() > 0 })
	if names := listToolNames(t.Context(), g); names != "get_0" {
		t.Errorf("got tools %q, expected get_0", names)
	}
}

func TestUnmatchedOverlayOfRemoteSpecIsAMismatch(t *testing.T) {
	overlay := filepath.Join(t.TempDir(), "overlay.yaml")
	if err := os.WriteFile(overlay, []byte("{overlay: 1.0.0, actions: [{target: $.paths.typo, remove: true}]}"), 0o600); err != nil {
		t.Fatal(err)
	}
	address := startServer(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(buildSpecOfSize(1)) })
	mismatches := make(chan error, 1)
	g, err := gateway.New(t.Context(), []gateway.API{{Spec: address, Overlays: []string{overlay}}},
		&gateway.Options{OnMismatch: func(err error) { mismatches <- err }})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	if err := g.Wait(t.Context()); err == nil || len(mismatches) != 1 {
		t.Fatalf("got error %v and %d mismatches, expected one", err, len(mismatches))
	}
	assertContains(t, (<-mismatches).Error(), "$.paths.typo", "matches nothing")
}

func TestCallWhileSpecIsLoading(t *testing.T) {
	release := make(chan struct{})
	address := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			_, _ = w.Write(buildSpecOfSize(1))
		case <-r.Context().Done():
		}
	})
	g := openGateway(t, nil, gateway.API{Spec: address + "/api.json"})
	for _, name := range []string{"call_read_operation", "get_0"} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		result := mustCall(ctx, t, g, name, `{}`)
		cancel()
		if assertContains(t, result.Text(), "not available yet", "is still loading"); !result.Refused {
			t.Errorf("%s: got %+v, expected a rejection", name, result)
		}
	}
	close(release)
	if result := mustCall(t.Context(), t, g, "get_0", `{}`); result.IsError {
		t.Errorf("got %s, expected the call to wait for the spec", result.Text())
	}
}

func TestBuiltinToolWaitsOnlyForTheAPIThatItNeeds(t *testing.T) {
	for name, template := range map[string]string{
		"call_read_operation":  `{"name":"%s"}`,
		"call_write_operation": `{"name":"%s"}`,
		"describe_operation":   `{"name":"%s"}`,
		"run_read_script":      `{"code":"return api.%s({})"}`,
	} {
		t.Run(name, func(t *testing.T) {
			specRequested, release := make(chan struct{}), make(chan struct{})
			address := startServer(t, func(w http.ResponseWriter, r *http.Request) {
				close(specRequested)
				select {
				case <-release:
					_, _ = w.Write(buildSpecOfSize(1))
				case <-r.Context().Done():
				}
			})
			baseURL := newRecordingBackend(t).URL
			g := openGateway(t, &gateway.Options{Tools: gateway.ToolsSearch, Scripts: gateway.ScriptsAuto, Timeout: time.Hour},
				gateway.API{Name: "slow", Spec: address + "/api.json", BaseURL: baseURL},
				gateway.API{Name: "quick", SpecData: buildSpecOfSize(1), BaseURL: baseURL})
			<-specRequested
			if result := mustCall(t.Context(), t, g, name, fmt.Sprintf(template, "quick_get_0")); result.IsError {
				t.Errorf("the loaded API: %s", result.Text())
			}
			assertContains(t, mustCall(t.Context(), t, g, "search_operations", `{"query":"get"}`).Text(), "quick_get_0", "API slow", "still loading")
			ctx := &waitObserver{Context: t.Context(), onWait: sync.OnceFunc(func() { close(release) })}
			if result := mustCall(ctx, t, g, name, fmt.Sprintf(template, "slow_get_0")); result.IsError {
				t.Errorf("got %s, expected the call to wait for the spec", result.Text())
			}
		})
	}
}

// A waitObserver is a context that calls onWait when a function prepares to block on it.
type waitObserver struct {
	context.Context
	onWait func()
}

func (o *waitObserver) Done() <-chan struct{} {
	o.onWait()
	return o.Context.Done()
}
