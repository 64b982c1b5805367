package gateway_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// logCounter counts the log lines that contain a substring.
type logCounter struct {
	substring string
	count     atomic.Int64
}

func (l *logCounter) Write(line []byte) (int, error) {
	if strings.Contains(string(line), l.substring) {
		l.count.Add(1)
	}
	return len(line), nil
}

// connectSDK connects the official client on stdio, and counts its tool list change notifications.
func connectSDK(t *testing.T, g *gateway.Gateway) (*sdk.ClientSession, *atomic.Int64) {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() { serverOut.CloseWithError(g.ServeStdio(t.Context(), serverIn, serverOut)) }()
	var changes atomic.Int64
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changes.Add(1) },
	})
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session, &changes
}

func TestAChangedFileIsServedAndABrokenOneIsNot(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "api.json")
	save := func(spec []byte) { // as editors do
		if err := os.WriteFile(path+".new", spec, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(path+".new", path); err != nil {
			t.Fatal(err)
		}
	}
	save(buildSpecOfSize(2))
	arrived, release := make(chan struct{}), make(chan struct{})
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-release
		_, _ = io.WriteString(w, "done")
	}))
	defer backend.Close()
	complaints := &logCounter{substring: "api.json"}
	g := openGateway(t, &gateway.Options{Watch: true, Logger: slog.New(slog.NewTextHandler(complaints, nil))}, gateway.API{Spec: path, BaseURL: backend.URL})
	_, changes := connectSDK(t, g)

	running := make(chan gateway.Result)
	go func() { running <- mustCall(t.Context(), t, g, "get_1", `{}`) }()
	<-arrived
	save(buildSpecOfSize(1))
	waitUntil(t, "the client is notified", func() bool { return changes.Load() == 1 })
	close(release)
	if result := <-running; result.IsError || listToolNames(t.Context(), g) != "get_0" {
		t.Errorf("running call: %s; tools: %s", result.Text(), listToolNames(t.Context(), g))
	}

	save([]byte(`{"openapi":`))
	waitUntil(t, "the error is logged", func() bool { return complaints.count.Load() > 0 })
	if actual := listToolNames(t.Context(), g); actual != "get_0" || changes.Load() != 1 {
		t.Errorf("after a broken spec: %s, %d changes", actual, changes.Load())
	}
	save(buildSpecOfSize(3))
	waitUntil(t, "the mended spec is served", func() bool { return listToolNames(t.Context(), g) == "get_0 get_1 get_2" })
}

func TestLateServiceIsLoadedAndWatched(t *testing.T) {
	t.Parallel()
	var operations atomic.Int64
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case operations.Load() == 0:
			http.Error(w, "starting", http.StatusServiceUnavailable)
		case r.URL.Path == "/openapi.json":
			_, _ = w.Write(buildSpecOfSize(int(operations.Load())))
		case r.URL.Path != "/things0":
			http.NotFound(w, r)
		}
	}))
	defer service.Close()
	g := openGateway(t, &gateway.Options{Watch: true, PollInterval: 20 * time.Millisecond}, gateway.API{Spec: service.URL})
	_, changes := connectSDK(t, g)
	if tools := g.Tools(t.Context()); len(tools) != 1 || !strings.Contains(tools[0].Description, "503") || g.Ready() == nil || g.Wait(t.Context()) == nil {
		t.Fatalf("while the service is down: %+v", tools)
	}

	operations.Store(1)
	if result := mustCall(t.Context(), t, g, "gateway_status", `{}`); result.IsError {
		waitUntil(t, "the spec loads", func() bool { return g.Ready() == nil }) // an attempt was already in progress
	}
	if result := mustCall(t.Context(), t, g, "get_0", `{}`); result.IsError {
		t.Errorf("the base URL was not found: %s", result.Text())
	}
	waitUntil(t, "the first change is notified", func() bool { return changes.Load() >= 1 })
	operations.Store(2)
	waitUntil(t, "both changes are notified", func() bool { return changes.Load() >= 2 && listToolNames(t.Context(), g) == "get_0 get_1" })
}

func TestAServiceThatHangsDoesNotStallTheHandshake(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(service.Close)
	backend := newRecordingBackend(t)
	g := openGateway(t, nil, gateway.API{Name: "slow", Spec: service.URL}, gateway.API{Name: "quick", SpecData: buildSpecOfSize(1), BaseURL: backend.URL})
	session, _ := connectSDK(t, g)
	list, err := session.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) != 2 || list.Tools[0].Name != "quick_get_0" {
		t.Fatalf("%+v, %v", list, err)
	}
	assertContains(t, list.Tools[1].Description, "API slow", "still loading")
}
