//go:build e2e && unix

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

// nginxMainConfig is the main configuration that includes the example. It confines nginx to one process and one
// directory.
const nginxMainConfig = `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    %s
}
`

// startNginx runs examples/deploy/nginx.conf, and returns its origin and a client that trusts its certificate.
func startNginx(t *testing.T, replicas [2]string) (string, *http.Client) {
	t.Helper()
	certificateFile, keyFile, client := writeLoopbackCertificate(t)
	address, example := allocateAddress(t), readDeployExample(t, "nginx.conf")
	for _, change := range [][2]string{
		{"server 127.0.0.1:8081 ", "server " + replicas[0] + " "},
		{"server 127.0.0.1:8082 ", "server " + replicas[1] + " "},
		{"listen 443 ", "listen " + address + " "},
		{"/etc/ssl/mcp.example.com/fullchain.pem", certificateFile},
		{"/etc/ssl/mcp.example.com/key.pem", keyFile},
	} {
		if !strings.Contains(example, change[0]) {
			t.Fatalf("the example no longer has %q", change[0])
		}
		example = strings.ReplaceAll(example, change[0], change[1])
	}
	config := writeTempFile(t, "nginx.conf", fmt.Sprintf(nginxMainConfig, example))
	startServer(t, newCommand(t, "nginx", "-p", t.TempDir(), "-c", config, "-e", "stderr"), address)
	client.Transport.(*http.Transport).MaxIdleConnsPerHost = 32
	return "https://" + address, client
}

// Each caller sends its calls sequentially, and one replica is stopped after responsesBeforeStop responses.
const callerCount, callsPerCaller, responsesBeforeStop = 16, 150, 600

func formatLoadArguments(user, call int) string { return fmt.Sprintf(`{"id":"%d-%d"}`, user, call) }

func TestReplicaStopsBehindNginx(t *testing.T) {
	api := startEchoAPI(t, `0"`) // every tenth call is slow, so some are in flight at SIGTERM
	var tokens []string
	for i := range callerCount {
		tokens = append(tokens, fmt.Sprint("token-of-", i))
	}
	var addresses [2]string
	var replicas [2]*serverProcess
	for i := range replicas {
		addresses[i] = allocateAddress(t)
		cmd := newGatewayCommand(t, "--spec", api.spec, "--listen", addresses[i], "--public-url", "https://mcp.example.com/mcp",
			"--header", fmt.Sprint("X-Replica: ", i), "--forward-header", "X-User")
		cmd.Env = append(cmd.Env, "GATEWAY_ACCESS_TOKENS="+strings.Join(tokens, ","))
		replicas[i] = startServer(t, cmd, addresses[i])
	}
	origin, client := startNginx(t, addresses)

	var responseCount atomic.Int64
	var load sync.WaitGroup
	for user, token := range tokens {
		load.Go(func() {
			for call := range callsPerCaller {
				response, err := sendHTTP(t.Context(), client, origin+"/mcp", formatCallMessage("write", formatLoadArguments(user, call)),
					"Host", "mcp.example.com", "Authorization", "Bearer "+token, "X-User", fmt.Sprint(user))
				if err != nil || response.getResultText() != formatLoadArguments(user, call) {
					t.Errorf("call %s: received %s, %v", formatLoadArguments(user, call), response.getResultText(), err)
					return
				}
				if responseCount.Add(1) == responsesBeforeStop {
					_ = replicas[0].cmd.Process.Signal(syscall.SIGTERM)
				}
			}
		})
	}
	load.Wait()
	select {
	case <-replicas[0].exited:
		if state := replicas[0].cmd.ProcessState; !state.Success() {
			t.Errorf("the stopped replica exited with %s", state)
		}
	default:
		t.Error("the replica did not stop while the load ran")
	}
	assertEachCallReceivedOnce(t, api)
}

func assertEachCallReceivedOnce(t *testing.T, api *echoAPI) {
	t.Helper()
	byReplica := map[string]int{}
	for user := range callerCount {
		for call := range callsPerCaller {
			sent := api.getRequestHeaders(formatLoadArguments(user, call))
			if len(sent) != 1 || sent[0].Get("X-User") != fmt.Sprint(user) || sent[0].Get("Authorization") != "" {
				t.Fatalf("call %s reached the backend as %v", formatLoadArguments(user, call), sent)
			}
			byReplica[sent[0].Get("X-Replica")]++
		}
	}
	t.Logf("calls by replica: %v", byReplica)
	if byReplica["0"] < responsesBeforeStop/3 || byReplica["1"] < callerCount*callsPerCaller/2 {
		t.Errorf("calls by replica are %v, expected an even distribution until SIGTERM", byReplica)
	}
}
