//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

func readDeployExample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(resolveRepositoryPath(t, "examples", "deploy", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// startCollector starts an OTLP collector that records the bodies posted to /v1/traces.
func startCollector(t *testing.T) (origin string, received *syncBuffer) {
	t.Helper()
	received = &syncBuffer{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/traces" {
			_, _ = io.Copy(received, r.Body)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, received
}

func TestServiceTelemetry(t *testing.T) {
	const (
		accessToken, backendToken, value = "sensitive-access-token", "sensitive-backend-token", "sensitive-argument"
		metaTrace, headerTrace           = "11111111111111111111111111111111", "22222222222222222222222222222222"
		parentSpan                       = "-aaaaaaaaaaaaaaaa-01"
	)
	api := startEchoAPI(t, "")
	collector, spans := startCollector(t)
	address := allocateAddress(t)
	cmd := newGatewayCommand(t, "--spec", api.spec, "--listen", address, "--log-level", "debug", "--log-format", "json")
	cmd.Env = append(cmd.Env, "GATEWAY_ACCESS_TOKENS="+accessToken, "GATEWAY_TOKEN="+backendToken,
		"OTEL_EXPORTER_OTLP_ENDPOINT="+collector, "OTEL_EXPORTER_OTLP_PROTOCOL=http/json", "OTEL_SERVICE_NAME=under-test")
	server := startServer(t, cmd, address)

	url, headers := "http://"+address, []string{"Authorization", "Bearer " + accessToken, "Traceparent", "00-" + headerTrace + parentSpan}
	meta := `,"_meta":{"traceparent":"00-` + metaTrace + parentSpan + `"}`
	requireHTTPStatus(t, 200, url+"/mcp", formatCallMessage("write", `{"id":"`+value+`","count":"7"}`+meta), headers...)
	requireHTTPStatus(t, 200, url+"/mcp", formatCallMessage("read", `{"id":"`+value+`"}`), headers...)
	requireHTTPStatus(t, 200, url+"/mcp", formatCallMessage("write", `{"count":"`+value+`"}`), headers...)
	requireHTTPStatus(t, 401, url+"/mcp", formatCallMessage("read", `{}`), "Authorization", "Bearer "+accessToken+"x")
	metrics := requireHTTPStatus(t, 200, url+"/metrics", "", headers...).body
	server.stopAndWait() // flushes the spans

	for _, expected := range []string{
		`gateway_calls_total{outcome="ok",status="2xx",tool="write"} 1`,
		`gateway_calls_total{outcome="refused",status="none",tool="write"} 1`,
		`gateway_call_duration_seconds_count{tool="write"} 2`,
		`gateway_calls_in_flight 0`,
		`gateway_repairs_total{kind="`,
		`gateway_denials_total{reason="invalid_token"} 1`,
	} {
		if !strings.Contains(metrics, expected) {
			t.Errorf("no %s in:\n%s", expected, metrics)
		}
	}
	for request, trace := range map[string]string{`{"id":"` + value + `","count":7}`: metaTrace, "id=" + value: headerTrace} {
		sent := api.getRequestHeaders(request)
		if len(sent) != 1 {
			t.Fatalf("the backend received %s %d times", request, len(sent))
		}
		parent := strings.Split(sent[0].Get("Traceparent"), "-")
		if len(parent) != 4 || parent[1] != trace || !strings.Contains(strings.ToLower(spans.String()), `"spanid":"`+parent[2]) {
			t.Errorf("the backend's parent %v is not an exported span of trace %s: %s", parent, trace, spans)
		}
		if actual := fmt.Sprint(sent[0]); strings.Contains(actual, accessToken) || !strings.Contains(actual, backendToken) {
			t.Errorf("the backend received the headers %s", actual)
		}
	}
	if !strings.Contains(spans.String(), "under-test") {
		t.Error("OTEL_SERVICE_NAME was ignored")
	}
	log := server.log.String()
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("log line is not JSON: %s", line)
		}
	}
	if n := strings.Count(log, `"msg":"tool call"`); n != 3 {
		t.Errorf("%d calls in the log, expected 3", n)
	}
	if all := log + metrics + spans.String(); strings.Contains(all, "sensitive") {
		t.Errorf("a secret or an argument was reported:\n%s", all)
	}
}

// This checks, without a cluster, that the binary accepts the manifest's arguments and responds to its probes.
func TestKubernetesManifestMatchesBinary(t *testing.T) {
	type probe struct {
		Get struct{ Path string } `yaml:"httpGet"`
	}
	type container struct {
		Args      []string
		Liveness  probe `yaml:"livenessProbe"`
		Readiness probe `yaml:"readinessProbe"`
	}
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	if err := yaml.NewDecoder(strings.NewReader(readDeployExample(t, "kubernetes.yaml"))).Decode(&deployment); err != nil {
		t.Fatal(err)
	}
	pod, address := deployment.Spec.Template.Spec.Containers[0], allocateAddress(t)
	local := map[string]string{"--spec": startEchoAPI(t, "").spec, "--listen": address, "--drain-delay": "1s"}
	for i, arg := range pod.Args {
		if flag, _, _ := strings.Cut(arg, "="); local[flag] != "" {
			pod.Args[i] = flag + "=" + local[flag]
		}
	}
	startServer(t, newGatewayCommand(t, pod.Args...), address)
	requireHTTPStatus(t, 200, "http://"+address+pod.Liveness.Get.Path, "")
	requireHTTPStatus(t, 200, "http://"+address+pod.Readiness.Get.Path, "")
	requireHTTPStatus(t, 200, "http://"+address+"/mcp", formatCallMessage("read", `{}`), "Host", "mcp-gateway")
}

func TestWrapAsAService(t *testing.T) {
	api, address := startEchoAPI(t, ""), allocateAddress(t)
	cmd := newGatewayCommand(t, "wrap", "--listen", address, "--rate-limit", "0.01", "--rate-burst", "1", "--", getGatewayPath(t), "--spec", api.spec)
	cmd.Env = append(cmd.Env, "GATEWAY_ACCESS_TOKENS=ann, bob")
	startServer(t, cmd, address)
	url, message := "http://"+address+"/mcp", formatCallMessage("read", `{"id":"wrapped"}`)
	requireHTTPStatus(t, 401, url, message)
	requireHTTPStatus(t, 403, url, message, "Authorization", "Bearer ann", "Origin", "https://foreign.example")
	for _, token := range []string{"Bearer ann", "Bearer bob"} {
		if actual := requireHTTPStatus(t, 200, url, message, "Authorization", token).getResultText(); actual != "id=wrapped" {
			t.Errorf("received %s", actual)
		}
		requireHTTPStatus(t, 429, url, message, "Authorization", token)
	}
}
