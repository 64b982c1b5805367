//go:build e2e && peers && linux

package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
)

var phaseDuration = flag.Duration("phase-duration", 2*time.Second, "duration of each warm-up, latency and CPU measurement")

const (
	concurrentCallers = 32
	// responseMarker ends each successful response of the backend, so a result that has it is complete.
	responseMarker = "END_OF_RESPONSE"
)

// callCase is one tool call. The peers do not repair arguments, so quotedArguments, if set, goes only to the gateway.
type callCase struct{ name, tool, arguments, quotedArguments string }

// The item formats of [formatArray].
const (
	typedEntry    = `{"code":"P-%05d","units":3,"cost":7.25,"due":"2030-06-15"}`
	quotedEntry   = `{"code":"P-%05d","units":"3","cost":"7.25","due":"2030-06-15"}`
	productFormat = `{"code":"P-%05d","name":"hex bolt","units":250,"cost":7.25}`
)

func formatPurchase(urgent, entries string) string {
	return `{"supplier":"north","urgent":` + urgent + `,"entries":` + entries + `}`
}

func listCallCases() []callCase {
	smallPurchase := formatPurchase("true", formatArray(typedEntry, 20))
	return []callCase{
		{"A small read", "lookup", `{"product":"bolt","count":3}`, ""},
		{"A write of 20 items", "purchase", smallPurchase, ""},
		{"The same, quoted", "purchase", smallPurchase, formatPurchase(`"true"`, strconv.Quote(formatArray(quotedEntry, 20)))},
		{"A write of 120 KB", "purchase", formatPurchase("true", formatArray(typedEntry, 2000)), ""},
		{"A 32 KB result", "export", `{}`, ""},
	}
}

// formatArray returns a JSON array whose items are itemFormat with their index.
func formatArray(itemFormat string, itemCount int) string {
	var items []string
	for index := range itemCount {
		items = append(items, fmt.Sprintf(itemFormat, index))
	}
	return "[" + strings.Join(items, ",") + "]"
}

// warehouseAPI implements testdata/peers/openapi.json. It rejects a request whose values do not have the declared types.
type warehouseAPI struct {
	*httptest.Server
	requestCount atomic.Int64
	extraRoutes  http.ServeMux // serves every other request
}

func startWarehouseAPI(t *testing.T) *warehouseAPI {
	api := &warehouseAPI{}
	inventory := formatArray(productFormat, 525)
	api.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		api.requestCount.Add(1)
		body, _ := io.ReadAll(r.Body)
		products := `[{"code":"P-00001"}]`
		switch {
		case r.URL.Path == "/inventory":
			products = inventory
		case r.URL.Path == "/stock" && r.URL.Query().Get("count") == "3":
		case r.URL.Path == "/purchases" && gjson.GetBytes(body, "entries.0.units").Raw == "3":
		default:
			api.extraRoutes.ServeHTTP(w, r)
			return
		}
		writeProducts(w, products)
	}))
	t.Cleanup(api.Close)
	return api
}

func writeProducts(w http.ResponseWriter, products string) {
	writeBody(w, "application/json", `{"products":`+products+`,"status":"`+responseMarker+`"}`)
}

func writeBody(w http.ResponseWriter, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = io.WriteString(w, body)
}

// measureCalls records the latency and the CPU time of each case, and the peak memory after all of them.
func measureCalls(t *testing.T, server serverCommand, table *comparisonTable) {
	api := startWarehouseAPI(t)
	client := startBenchmarkClient(t, server, resolveRepositoryPath(t, "cmd/gateway/e2e/testdata/peers/openapi.json"), api.URL)
	toolList, err := client.sendRequest("tools/list", "{}")
	server.requireSuccess(t, err)
	for _, call := range listCallCases() {
		if server.name == gatewayName && call.quotedArguments != "" {
			call.arguments = call.quotedArguments
		}
		// Some peers take the body as one argument.
		if gjson.GetBytes(toolList, `result.tools.#(name=="`+call.tool+`").inputSchema.properties.requestBody`).Exists() {
			call.arguments = `{"requestBody":` + call.arguments + `}`
		}
		runPhase := func(callerCount int) []float64 {
			latencies, err := repeatCall(client, api, call, callerCount)
			server.requireSuccess(t, err)
			return latencies
		}
		runPhase(concurrentCallers) // warms up connection pools and JIT compilers
		latency := computeMedian(runPhase(1))
		cpuBefore := readProcessCPU(t, client.pid)
		callCount := len(runPhase(concurrentCallers))
		cpuAfter := readProcessCPU(t, client.pid)
		label := server.getTransport() + " | " + call.name
		table.addValue(label+" | CPU, µs", server.name, (cpuAfter-cpuBefore)*1e6/float64(callCount))
		table.addValue(label+" | Latency, µs", server.name, latency)
	}
	table.addValue(server.getTransport()+" | All calls | Peak memory, MB", server.name, readPeakMegabytes(t, client.pid))
}

// repeatCall makes the call from callerCount goroutines for -phase-duration, and returns each latency in microseconds.
// Every call must cause one backend request and return the backend's response.
func repeatCall(client *benchmarkClient, api *warehouseAPI, call callCase, callerCount int) ([]float64, error) {
	params := `{"name":"` + call.tool + `","arguments":` + call.arguments + `}`
	api.requestCount.Store(0)
	deadline := time.Now().Add(*phaseDuration)
	latenciesByCaller := make([][]float64, callerCount)
	var callers errgroup.Group
	for index := range callerCount {
		callers.Go(func() error {
			for len(latenciesByCaller[index]) == 0 || time.Now().Before(deadline) {
				startTime := time.Now()
				response, err := client.sendRequest("tools/call", params)
				latenciesByCaller[index] = append(latenciesByCaller[index], time.Since(startTime).Seconds()*1e6)
				if err != nil {
					return err
				}
				if !bytes.Contains(response, []byte(responseMarker)) {
					return fmt.Errorf("%s returned %.300s, expected the backend's response", call.tool, response)
				}
			}
			return nil
		})
	}
	if err := callers.Wait(); err != nil {
		return nil, err
	}
	latencies := slices.Concat(latenciesByCaller...)
	if requestCount := int(api.requestCount.Load()); requestCount != len(latencies) {
		return nil, fmt.Errorf("%d calls of %s caused %d backend requests", len(latencies), call.tool, requestCount)
	}
	return latencies, nil
}
