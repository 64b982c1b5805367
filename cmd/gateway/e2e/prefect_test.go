//go:build e2e && unix

package e2e

import (
	"fmt"
	"slices"
	"testing"
)

func TestPrefect(t *testing.T) {
	server := startPrefect(t)
	runIDs := server.createFlowRuns(t, "etl", "first", "second", "third")
	session := server.connectGateway(t) // in search mode, because of the operation count

	t.Run("POST filters are reads and their quoted arguments are repaired", func(t *testing.T) {
		quotedFilter := fmt.Sprintf(`"flow_runs":%q`, `{"name":{"any_":["first","third"]}}`)
		runs := requireToolSuccess(t, session, "call_read_operation",
			formatDispatchArguments("read_flow_runs", `{`+quotedFilter+`,"limit":"1","sort":"NAME_DESC"}`))
		assertEqual(t, "flow runs", []string{"third"}, decodeSortedNames(t, []byte(runs)))
		count := requireToolSuccess(t, session, "call_read_operation", formatDispatchArguments("count_flow_runs", `{`+quotedFilter+`}`))
		assertEqual(t, "flow run count", 2, decodeJSON[int](t, []byte(count)))
	})

	t.Run("read-only allows inferred reads only on request", func(t *testing.T) {
		strictSession := server.connectGateway(t, "--read-only", "--tools", "all")
		assertEqual(t, "count_flow_runs is listed", false, slices.Contains(listToolNames(t, strictSession), "count_flow_runs"))
		inferredSession := server.connectGateway(t, "--read-only", "--tools", "all", "--treat-as-read", "inferred")
		assertEqual(t, "flow run count", 3, decodeJSON[int](t, []byte(requireToolSuccess(t, inferredSession, "count_flow_runs", `{}`))))
		assertEqual(t, "bulk_delete_flow_runs is listed", false, slices.Contains(listToolNames(t, inferredSession), "bulk_delete_flow_runs"))
	})

	t.Run("an empty filter deletes no flow runs", func(t *testing.T) {
		address := allocateAddress(t)
		startServer(t, newGatewayCommand(t, append(server.buildGatewayFlags(), "--listen", address, "--lenient")...), address)
		lenientSession := connectHTTP(t, "http://"+address+"/mcp", discoverProtocolVersion, nil)
		for _, filter := range []string{`{"id":{"any_":""}}`, `{"id":{"any_":"None"}}`, `{"id":""}`, `"None"`, `""`} {
			arguments := formatDispatchArguments("bulk_delete_flow_runs", `{"flow_runs":`+filter+`}`)
			assertToolError(t, session, "call_write_operation", arguments, "flow_runs")
			assertToolError(t, lenientSession, "call_write_operation", arguments, "flow_runs")
		}
		assertCommandFails(t, newGatewayCommand(t, append([]string{"call", "bulk_delete_flow_runs", `{"flow_runs":{"id":{"any_":""}}}`},
			server.buildGatewayFlags()...)...), "flow_runs")
		assertEqual(t, "flow runs", []string{"first", "second", "third"}, server.listFlowRunNames(t))
	})

	t.Run("a quoted filter deletes only its match", func(t *testing.T) {
		arguments := fmt.Sprintf(`{"flow_runs":{"id":{"any_":%q}}}`, `["`+runIDs[1]+`"]`)
		requireToolSuccess(t, session, "call_write_operation", formatDispatchArguments("bulk_delete_flow_runs", arguments))
		assertEqual(t, "flow runs", []string{"first", "third"}, server.listFlowRunNames(t))
	})
}
