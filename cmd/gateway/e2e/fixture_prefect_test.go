//go:build e2e && unix

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// prefectServer is a Prefect API server on SQLite. Its restClient is relative to /api.
type prefectServer struct{ restClient }

func startPrefect(t *testing.T) prefectServer {
	t.Helper()
	address := allocateAddress(t)
	host, port, _ := strings.Cut(address, ":")
	cmd := newCommand(t, "prefect", "server", "start", "--host", host, "--port", port, "--no-ui", "--no-services", "--analytics-off")
	// An inherited PREFECT_ variable could select the developer's own database.
	cmd.Env = append(removeVariables(cmd.Env, "PREFECT_"), "DO_NOT_TRACK=1", "PREFECT_SERVER_ANALYTICS_ENABLED=false",
		"PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY=false", "PREFECT_API_URL=http://"+address+"/api")
	startServer(t, cmd, address)
	server := prefectServer{restClient{baseURL: "http://" + address + "/api"}}
	server.waitUntilReady(t, "/ready")
	return server
}

// createFlowRuns creates one flow run for each name, and returns their IDs in the same order.
func (s prefectServer) createFlowRuns(t *testing.T, flowName string, runNames ...string) []string {
	t.Helper()
	type resource struct{ ID string }
	flow := requestJSON[resource](t, s.restClient, http.MethodPost, "/flows/", fmt.Sprintf(`{"name":%q}`, flowName))
	var runIDs []string
	for _, name := range runNames {
		body := fmt.Sprintf(`{"flow_id":%q,"name":%q}`, flow.ID, name)
		runIDs = append(runIDs, requestJSON[resource](t, s.restClient, http.MethodPost, "/flow_runs/", body).ID)
	}
	return runIDs
}

// listFlowRunNames returns the sorted names of up to 200 flow runs.
func (s prefectServer) listFlowRunNames(t *testing.T) []string {
	t.Helper()
	return decodeSortedNames(t, s.requireSuccess(t, http.MethodPost, "/flow_runs/filter", "{}"))
}

// decodeSortedNames returns the name property of each object in a JSON array.
func decodeSortedNames(t *testing.T, array []byte) []string {
	t.Helper()
	var names []string
	for _, item := range decodeJSON[[]struct{ Name string }](t, array) {
		names = append(names, item.Name)
	}
	slices.Sort(names)
	return names
}

func (s prefectServer) buildGatewayFlags() []string {
	return []string{"--spec", s.baseURL + "/openapi.json", "--base-url", s.baseURL}
}

func (s prefectServer) connectGateway(t *testing.T, flags ...string) *mcp.ClientSession {
	t.Helper()
	return connectGateway(t, append(flags, s.buildGatewayFlags()...)...)
}
