//go:build e2e && peers && linux

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/openapi-mcp/mcp-gateway/gateway"
)

// featureRow is one row of the table of [TestFeatures].
type featureRow struct {
	name, input string
	interfaces  []string
	// newWorkload multiplies the first number in input by scale.
	newWorkload func(scale int) featureWorkload
}

// featureWorkload is a call, the settings of the gateway that receives it, and its expected effects.
type featureWorkload struct {
	// tool is "" for tools/list. script is the code in the arguments of a script tool.
	tool, arguments, script string
	// isStartup measures from the start of the process to the first result.
	isStartup bool

	config                        map[string]any
	operationCount, propertyCount int    // of the spec's generated operations
	role                          string // for an interface other than HTTP
	addAuthentication             func(t *testing.T, server *serverCommand)

	expected     []string // substrings of the output
	requestCount int      // backend requests of one call
	verifyFiles  func(t *testing.T, directory string, callCount int)
}

func listFeatureRows() []featureRow {
	withoutWrap := []string{stdioInterface, httpInterface, commandLineInterface, libraryInterface}
	withoutHTTP := []string{stdioInterface, commandLineInterface, libraryInterface}
	return []featureRow{
		{"Plain read", "2 KB result", interfaceNames, newReadWorkload},
		{"Plain write", "20 quoted items", interfaceNames, newWriteWorkload},
		{"Signature", "20 nested arguments", withoutWrap, newSignatureWorkload},
		{"`_pages`", "10 pages", withoutWrap, newPagesWorkload},
		{"Download", "1 MB", withoutHTTP, newDownloadWorkload},
		{"`_jq`", "2 KB result", withoutWrap, newJQWorkload},
		{"Script, one call", "2 KB result", withoutWrap, newSingleCallScript},
		{"Script, in series", "100 calls", withoutWrap, newSeriesScript},
		{"Script, in parallel", "100 calls", withoutWrap, newParallelScript},
		{"Script, aggregate", "1 result of 5 MB", withoutWrap, newAggregateScript},
		{"Tool list", "50 tools", interfaceNames, newListWorkload("default", "The number of units.")},
		{"Tool list, relaxed", "50 tools", interfaceNames, newListWorkload("gemini-cli", "(type: integer; minimum: 1)")},
		{"Tool list, described", "50 tools", withoutWrap, newListWorkload("codex", "(minimum: 1)")},
		// A call under any other profile does the same work as a plain read.
		{"Read, `gemini-cli`", "2 KB result", interfaceNames, withSetting(newReadWorkload, "client", "gemini-cli")},
		{"Read, `opencode`", "2 KB result", withoutWrap, withSetting(newReadWorkload, "client", "opencode")},
		{"`--structured`", "2 KB result", withoutWrap, withSetting(newReadWorkload, "structured", true, `"structuredContent"`)},
		{"Roles, startup", "3 roles, 1,000 operations", withoutWrap, newRoleStartupWorkload},
		{"Roles, read", "3 roles", withoutWrap, newRoleWorkload},
		{"OAuth proxy, read", "10 groups in the token", []string{httpInterface}, newOAuthWorkload},
		{"Audit log, read", "2 KB result", interfaceNames, withAuditLog(newReadWorkload, 1)},
		{"Audit log, write", "20 quoted items", interfaceNames, withAuditLog(newWriteWorkload, 2)},
	}
}

// usualProductCount gives a response of 2 KB.
const usualProductCount = 32

func newReadWorkload(scale int) featureWorkload {
	size := usualProductCount * scale
	return featureWorkload{
		tool: "get_products", arguments: fmt.Sprintf(`{"size":%d}`, size), config: map[string]any{},
		expected: []string{fmt.Sprintf("P-%05d", size-1), responseMarker}, requestCount: 1,
	}
}

func newWriteWorkload(scale int) featureWorkload {
	return featureWorkload{
		tool: "purchase", arguments: formatPurchase(`"true"`, formatArray(quotedEntry, 20*scale)), config: map[string]any{},
		expected: []string{responseMarker}, requestCount: 1,
	}
}

func newSignatureWorkload(scale int) featureWorkload {
	return featureWorkload{
		tool: "describe_operation", arguments: `{"name":"update_0"}`, operationCount: 1, propertyCount: 20 * scale,
		expected: []string{"update_0(args: {", "limit_19?: {"},
	}
}

func newPagesWorkload(scale int) featureWorkload {
	pageCount := 10 * scale
	return featureWorkload{
		tool: "get_shelves", arguments: fmt.Sprintf(`{"size":%d,"page":1,"_pages":%[1]d}`, pageCount),
		expected: []string{"S-1-0", fmt.Sprintf("S-%d-19", pageCount)}, requestCount: pageCount,
	}
}

func newDownloadWorkload(scale int) featureWorkload {
	size := 1_000_000 * scale
	verifyFiles := func(t *testing.T, directory string, _ int) {
		paths, _ := filepath.Glob(filepath.Join(directory, "*", "*"))
		isIncomplete := func(path string) bool {
			info, err := os.Stat(path)
			return err != nil || info.Size() != int64(size)
		}
		if len(paths) == 0 || slices.ContainsFunc(paths, isIncomplete) {
			t.Errorf("expected downloads of %d bytes, found %.5q", size, paths)
		}
	}
	return featureWorkload{
		tool: "get_manual", arguments: fmt.Sprintf(`{"size":%d}`, size), config: map[string]any{"download-dir": "{directory}"},
		expected: []string{"file://", fmt.Sprintf(":%d}", size)}, requestCount: 1, verifyFiles: verifyFiles,
	}
}

func newJQWorkload(scale int) featureWorkload {
	size := usualProductCount * scale
	return featureWorkload{
		tool: "get_products", arguments: fmt.Sprintf(`{"size":%d,"_jq":%q}`, size, `"total \(.products | map(.units) | add)."`),
		expected: []string{fmt.Sprintf("total %d.", 250*size)}, requestCount: 1,
	}
}

// newScriptWorkload runs code, which must leave expectedTotal in the variable total.
func newScriptWorkload(code string, expectedTotal, requestCount int) featureWorkload {
	script := "let total = 0; " + code + "; return `total ${total}.`"
	return featureWorkload{
		tool: gateway.ReadScriptTool, arguments: `{"code":` + strconv.Quote(script) + `}`, script: script, config: map[string]any{"tools": "search"},
		expected: []string{fmt.Sprintf("total %d.", expectedTotal)}, requestCount: requestCount,
	}
}

func newSingleCallScript(scale int) featureWorkload {
	size := usualProductCount * scale
	return newScriptWorkload(fmt.Sprintf(`total = (await api.get_products({size: %d})).products.length`, size), size, 1)
}

func newSeriesScript(scale int) featureWorkload {
	const code = `for (let i = 0; i < %d; i++) total += (await api.get_products({size: 1})).products[0].units`
	return newScriptWorkload(fmt.Sprintf(code, 100*scale), 250*100*scale, 100*scale)
}

func newParallelScript(scale int) featureWorkload {
	const code = `const calls = Array.from({length: %d}, () => api.get_products({size: 1}));
		for (const body of await Promise.all(calls)) total += body.products[0].units`
	return newScriptWorkload(fmt.Sprintf(code, 100*scale), 250*100*scale, 100*scale)
}

// newAggregateScript scales the number of results, because one of 50 MB would exceed a script's memory limit.
func newAggregateScript(scale int) featureWorkload {
	const code = `for (let i = 0; i < %d; i++) for (const order of (await api.get_orders({size: 10000})).products)
		if (order.customer.region === "north") total += order.entries.reduce((sum, entry) => sum + entry.units, 0)`
	return newScriptWorkload(fmt.Sprintf(code, scale), 9*10_000*scale, scale)
}

func newListWorkload(client, expectedDescription string) func(scale int) featureWorkload {
	return func(scale int) featureWorkload {
		return featureWorkload{
			config: map[string]any{"client": client}, operationCount: 50 * scale, propertyCount: 4,
			expected: []string{fmt.Sprintf(`"update_%d"`, 50*scale-1), expectedDescription},
		}
	}
}

// newRoleWorkload is a read under the last role, which is the only one that includes the operation.
func newRoleWorkload(scale int) featureWorkload {
	workload, roleCount := newReadWorkload(1), 3*scale
	var roles []map[string]any
	for index := range roleCount {
		workload.role = fmt.Sprint("team", index)
		roles = append(roles, map[string]any{"name": workload.role, "token": "token-of-" + workload.role, "exclude": []string{workload.tool}})
	}
	roles[roleCount-1]["exclude"] = []string{"purchase"}
	workload.config["roles"] = roles
	workload.addAuthentication = func(_ *testing.T, server *serverCommand) {
		server.getToken = func(*testing.T, string) string { return "token-of-" + workload.role }
	}
	return workload
}

func newRoleStartupWorkload(scale int) featureWorkload {
	workload := newRoleWorkload(scale)
	workload.isStartup, workload.operationCount, workload.propertyCount = true, 1000, 4
	return workload
}

func newOAuthWorkload(scale int) featureWorkload {
	workload := newReadWorkload(1)
	workload.addAuthentication = func(t *testing.T, server *serverCommand) { addOAuthProxy(t, server, 10*scale) }
	return workload
}

// withSetting adds a config key to a workload, and substrings to its expected output.
func withSetting(newWorkload func(int) featureWorkload, key string, value any, expected ...string) func(int) featureWorkload {
	return func(scale int) featureWorkload {
		workload := newWorkload(scale)
		workload.config[key], workload.expected = value, append(workload.expected, expected...)
		return workload
	}
}

func withAuditLog(newWorkload func(int) featureWorkload, linesPerCall int) func(int) featureWorkload {
	return func(scale int) featureWorkload {
		workload := withSetting(newWorkload, "audit-log", "{directory}/audit.jsonl")(scale)
		workload.verifyFiles = func(t *testing.T, directory string, callCount int) {
			content, _ := os.ReadFile(filepath.Join(directory, "audit.jsonl")) // a missing file has no lines
			assertEqual(t, "lines in the audit log", linesPerCall*callCount, bytes.Count(content, []byte("\n")))
		}
		return workload
	}
}
