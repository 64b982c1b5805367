//go:build e2e && peers && linux

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// inputScales are the usual input size and the large one.
var inputScales = [2]int{1, 10}

// TestFeatures measures the CPU time of each feature through each interface that offers it, and prints the table.
func TestFeatures(t *testing.T) {
	api := startFeatureAPI(t)
	lines := []string{"| Feature | Usual input | " + strings.Join(interfaceNames, " | ") + " |", strings.Repeat("|---", len(interfaceNames)+2) + "|"}
	for _, row := range listFeatureRows() {
		t.Run(row.name, func(t *testing.T) {
			secondsByInterface := measureRow(t, api, row)
			cells := []string{row.name, row.input}
			for _, name := range interfaceNames {
				cells = append(cells, formatCell(secondsByInterface[name]))
			}
			lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		})
	}
	fmt.Printf("\nCPU per call in ms, and its factor on %d times the input:\n\n%s\n\n", inputScales[1], strings.Join(lines, "\n"))
}

// formatCell formats the CPU time at each of inputScales. seconds is empty for an interface that lacks the feature.
func formatCell(seconds []float64) string {
	if len(seconds) == 0 {
		return ""
	}
	milliseconds, decimalCount := seconds[0]*1e3, 0
	for limit := 10.0; milliseconds < limit && decimalCount < 3; limit /= 10 {
		decimalCount++
	}
	return fmt.Sprintf("%.*f ×%.1f", decimalCount, milliseconds, seconds[1]/seconds[0])
}

// measureRow returns the CPU time of one call at each of inputScales, by interface name. It warms all sessions up before
// it measures one, so that each server is past the first second, in which it collects garbage more often.
func measureRow(t *testing.T, api *warehouseAPI, row featureRow) map[string][]float64 {
	secondsByInterface := map[string][]float64{}
	var measurements []func()
	for _, name := range row.interfaces {
		for _, scale := range inputScales {
			workload := row.newWorkload(scale)
			if workload.isStartup {
				secondsByInterface[name] = append(secondsByInterface[name], measureSessionStartup(t, api, name, workload))
				continue
			}
			session := startFeatureSession(t, api, name, workload)
			callCount := session.warmUp(t)
			measurements = append(measurements, func() {
				secondsByInterface[name] = append(secondsByInterface[name], session.measureCalls(t, callCount))
			})
		}
	}
	for _, measure := range measurements {
		measure()
	}
	return secondsByInterface
}

// measureSessionStartup returns the median CPU time from the start of the process to its first result.
func measureSessionStartup(t *testing.T, api *warehouseAPI, interfaceName string, workload featureWorkload) float64 {
	var seconds []float64
	for range 3 {
		session := startFeatureSession(t, api, interfaceName, workload)
		session.runCalls(t, 1)
		seconds = append(seconds, session.readCPU())
	}
	return computeMedian(seconds)
}

// warmUp makes calls for at least a quarter of -phase-duration, and returns the number that would fill that duration.
func (s *featureSession) warmUp(t *testing.T) (callCount int) {
	s.runCalls(t, 1) // fills caches, and would distort the estimate
	for batchSize := 1; ; batchSize *= 2 {
		startTime := time.Now()
		s.runCalls(t, batchSize)
		if elapsed := time.Since(startTime); elapsed >= *phaseDuration/4 {
			return max(1, int(time.Duration(batchSize)**phaseDuration/elapsed))
		}
	}
}

// measureCalls returns the mean CPU time of callCount calls.
func (s *featureSession) measureCalls(t *testing.T, callCount int) float64 {
	cpuBefore := s.readCPU()
	s.runCalls(t, callCount)
	seconds := (s.readCPU() - cpuBefore) / float64(callCount)
	if s.workload.verifyFiles != nil {
		s.workload.verifyFiles(t, s.directory, s.totalCallCount)
	}
	return seconds
}

// runCalls makes callCount calls in series, and verifies their results and the number of backend requests.
func (s *featureSession) runCalls(t *testing.T, callCount int) {
	s.api.requestCount.Store(0)
	for remaining := callCount; remaining > 0; {
		output, completedCount := s.sendCalls(remaining)
		remaining -= completedCount
		isMissing := func(expected string) bool { return !strings.Contains(output, expected) }
		if slices.ContainsFunc(s.workload.expected, isMissing) || strings.Contains(output, `"isError":true`) {
			t.Fatalf("%s returned %.600s, expected a success that contains %q", s.interfaceName, output, s.workload.expected)
		}
	}
	s.totalCallCount += callCount
	if actual, expected := int(s.api.requestCount.Load()), callCount*s.workload.requestCount; actual != expected {
		t.Fatalf("%d calls through %s caused %d backend requests, expected %d", callCount, s.interfaceName, actual, expected)
	}
}
