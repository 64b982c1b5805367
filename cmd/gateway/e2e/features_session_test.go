//go:build e2e && peers && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	stdioInterface       = "stdio"
	httpInterface        = "HTTP"
	wrapInterface        = "wrap"
	commandLineInterface = "Command line"
	libraryInterface     = "Library"
)

var interfaceNames = []string{stdioInterface, httpInterface, wrapInterface, commandLineInterface, libraryInterface}

// featureSession runs one workload through one interface.
type featureSession struct {
	api            *warehouseAPI
	interfaceName  string
	workload       featureWorkload
	directory      string // replaces {directory} in the workload's config
	totalCallCount int
	// sendCalls makes between one and maxCount calls, and returns the output of the last.
	sendCalls func(maxCount int) (output string, completedCount int)
	// readCPU returns the session's CPU time so far, in seconds.
	readCPU func() float64
}

var buildLibraryDriver = sync.OnceValues(func() (string, error) {
	return buildProgram("librarydriver", "-tags", "e2e,peers", "./librarydriver")
})

func startFeatureSession(t *testing.T, api *warehouseAPI, interfaceName string, workload featureWorkload) *featureSession {
	s := &featureSession{api: api, interfaceName: interfaceName, workload: workload, directory: t.TempDir()}
	apiConfig := map[string]any{"spec": writeFeatureSpec(t, workload), "base-url": api.URL, "tools": "all"}
	config := maps.Clone(apiConfig)
	maps.Copy(config, workload.config)
	flags := s.writeConfig(t, config)
	if workload.role != "" && interfaceName != httpInterface {
		flags = append(flags, "--role", workload.role)
	}
	server := serverCommand{name: gatewayName, args: append([]string{getGatewayPath(t)}, flags...)}
	switch interfaceName {
	case commandLineInterface:
		s.useCommandLine(t, flags)
		return s
	case httpInterface:
		server.args = append(server.args, "--listen", "127.0.0.1:{port}", "--log-level", "warn")
		if workload.addAuthentication != nil {
			workload.addAuthentication(t, &server)
		}
	case wrapInterface: // the wrapped server is a gateway without the feature
		gateway := server.args[:1]
		server.args = slices.Concat(gateway, []string{"wrap"}, s.writeConfig(t, workload.config), []string{"--"}, gateway, s.writeConfig(t, apiConfig))
	case libraryInterface:
		var err error
		server.args[0], err = buildLibraryDriver()
		server.requireSuccess(t, err)
	}
	s.useServer(t, server)
	return s
}

// writeConfig writes a config file, and returns the flags that select it.
func (s *featureSession) writeConfig(t *testing.T, config map[string]any) []string {
	if len(config) == 0 {
		return nil
	}
	content := strings.ReplaceAll(encodeJSON(t, config), "{directory}", filepath.ToSlash(s.directory))
	return []string{"--config", writeTempFile(t, "gateway.json", content)}
}

func (s *featureSession) useServer(t *testing.T, server serverCommand) {
	client := startBenchmarkClient(t, server, "", "")
	s.readCPU = func() float64 {
		if s.interfaceName == wrapInterface {
			return readProcessCPU(t, client.pid) // its child is the wrapped server
		}
		return readProcessTreeCPU(t, client.pid)
	}
	method, members := "tools/list", []string(nil)
	if s.workload.tool != "" {
		method, members = "tools/call", []string{`"name":"` + s.workload.tool + `"`, `"arguments":` + s.workload.arguments}
	}
	s.sendCalls = func(maxCount int) (string, int) {
		members, count := slices.Clip(members), 1
		if s.interfaceName == libraryInterface {
			members, count = append(members, fmt.Sprintf(`"count":%d`, maxCount)), maxCount
		}
		response, err := client.sendRequest(method, "{"+strings.Join(members, ",")+"}")
		server.requireSuccess(t, err)
		return string(response), count
	}
}

// useCommandLine starts a process for each call.
func (s *featureSession) useCommandLine(t *testing.T, flags []string) {
	args, stdin := []string{"call", "--json", s.workload.tool, "-"}, s.workload.arguments
	switch {
	case s.workload.tool == "":
		args = []string{"tools", "--json"}
	case s.workload.script != "":
		args, stdin = []string{"run", "-"}, s.workload.script
	}
	var seconds float64
	s.readCPU = func() float64 { return seconds }
	s.sendCalls = func(int) (string, int) {
		cmd := newGatewayCommand(t, slices.Concat(args, flags)...)
		cmd.Stdin = strings.NewReader(stdin)
		output := runCommand(t, cmd)
		seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() // includes its children
		return output, 1
	}
}

func encodeJSON(t *testing.T, value any) string {
	t.Helper()
	content, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
