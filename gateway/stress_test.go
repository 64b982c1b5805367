package gateway_test

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

const (
	shortStressCallCount = 2000
	stressCallerCount    = 256
	stalledClientCount   = 8
	// stressTimeout includes the wait for a sandbox child on a loaded machine.
	stressTimeout = 4 * time.Minute
	// maxStressBytes applies to the long form only, since the race detector and earlier tests add to resident memory.
	maxStressBytes = 1_500_000_000
)

var stressCallCount = flag.Int("stress-calls", shortStressCallCount, "calls that TestStress makes on each transport")

func TestStress(t *testing.T) {
	t.Run("stdio", func(t *testing.T) { runStressTest(t, connectStressStdio) })
	t.Run("http", func(t *testing.T) { runStressTest(t, connectStressHTTP) })
}

func runStressTest(t *testing.T, connect func(*testing.T, *gateway.Gateway) stressClient) {
	backend, downloadDirectory := newFaultInjectingBackend(*stressCallCount+stalledClientCount), t.TempDir()
	server := httptest.NewServer(backend)
	defer server.Close()
	g := openStressGateway(t, server.URL, downloadDirectory)
	baseline := measureResourceUse()
	samplingCtx, stopSampling := context.WithCancel(t.Context())
	peakMemory := make(chan int, 1)
	go func() { peakMemory <- measurePeakMemory(samplingCtx) }()

	client := connect(t, g)
	stallClients(client)
	killedCallCount := runStressCalls(t, client, backend)
	client.disconnect()
	stopSampling()

	peakBytes := <-peakMemory
	if *stressCallCount > shortStressCallCount && peakBytes > maxStressBytes {
		t.Errorf("peak memory = %d bytes; the limit is %d", peakBytes, maxStressBytes)
	}
	assertBackendState(t, backend)
	waitUntil(t, "goroutines and the heap return to their baseline", func() bool {
		const reloadGoroutineCount, heapSlackKB = 8, 8 << 10
		server.CloseClientConnections()
		current := measureResourceUse()
		return current.goroutineCount <= baseline.goroutineCount+reloadGoroutineCount && current.heapKB <= baseline.heapKB+heapSlackKB
	})
	g.Close() // idle children have open pipes
	waitUntil(t, "open files return to their baseline", func() bool { return measureResourceUse().openFileCount <= baseline.openFileCount })
	t.Logf("%d calls, %d reloads, %d tokens, %d children killed under %d calls; peak %d MB; %+v to %+v", *stressCallCount,
		backend.specCount.Load()-1, backend.tokenCount.Load(), backend.killCount.Load(), killedCallCount, peakBytes>>20, baseline, measureResourceUse())
	if files, err := os.ReadDir(downloadDirectory); err != nil || len(files) > 0 || len(listChildProcesses()) > 0 {
		t.Errorf("downloads %v (error %v) and child processes %v remain", files, err, listChildProcesses())
	}
}

func openStressGateway(t *testing.T, baseURL, downloadDirectory string) *gateway.Gateway {
	g := openGateway(t, &gateway.Options{
		Watch: true, PollInterval: 20 * time.Millisecond, Timeout: stressTimeout,
		JQ: gateway.ChildJQ(), Scripts: gateway.ScriptsOn, DownloadDir: downloadDirectory,
		Getenv: func(name string) string { return map[string]string{"GATEWAY_AUTH_OAUTH": "stress:client-secret"}[name] },
	}, gateway.API{Spec: baseURL + "/spec", BaseURL: baseURL})
	if err := g.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return g
}

// stallClients leaves responses unread. Over HTTP they must exceed the socket buffers, and on stdio they must save no file.
func stallClients(client stressClient) {
	for index := range stalledClientCount {
		call := stressCall{*stressCallCount + index, kindDownload, faultNone, 1_000_000}
		if client.hasDownloads {
			call.kind = kindRead
		}
		client.stallRequest(call.formatRequest())
	}
}

// runStressCalls also checks that each write has arrived if its result implies that.
func runStressCalls(t *testing.T, client stressClient, backend *faultInjectingBackend) int64 {
	var startedCount, killedCount atomic.Int64
	var callers sync.WaitGroup
	for range stressCallerCount {
		callers.Go(func() {
			for id := int(startedCount.Add(1)) - 1; id < *stressCallCount && !t.Failed(); id = int(startedCount.Add(1)) - 1 {
				call := planStressCall(id)
				outcome, response := runStressCall(t, client, call)
				isReported := call.isWrite()
				if outcome == outcomeKilled {
					killedCount.Add(1)
					isReported = strings.Contains(response, fmt.Sprintf(`write(id=\"%d\"`, id))
				}
				if hasArrived := backend.writeCounts[id].Load() > 0; outcome != outcomeCancelled && hasArrived != isReported {
					t.Errorf("%+v: hasArrived = %v, but the response is %s", call, hasArrived, response)
				}
			}
		})
	}
	callers.Wait()
	return killedCount.Load()
}

func assertBackendState(t *testing.T, backend *faultInjectingBackend) {
	for id := range backend.writeCounts {
		if count := backend.writeCounts[id].Load(); count > 1 {
			t.Errorf("%+v: the write arrived %d times", planStressCall(id), count)
		}
	}
	specCount, tokenCount, killCount := backend.specCount.Load(), backend.tokenCount.Load(), backend.killCount.Load()
	if specCount < 2 || tokenCount < 2 || hasProcessTable && killCount == 0 {
		t.Errorf("got %d specs, %d tokens and %d kills; expected a reload, a token refresh and a kill", specCount, tokenCount, killCount)
	}
}
