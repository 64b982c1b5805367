package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestUnreadableSecretFileOfARemoteSpecStopsTheServer(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"openapi":"3.1.0","paths":{"/t":{"get":{"operationId":"list"}}},
			"components":{"securitySchemes":{"key":{"type":"apiKey","in":"header","name":"X-Key"}}}}`)
	}))
	defer service.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	server := exec.CommandContext(ctx, "gateway", "--spec", service.URL+"/openapi.json")
	server.Env = append(os.Environ(), "GATEWAY_AUTH_KEY_FILE=missing.txt")
	_, _ = server.StdinPipe() // stays open
	output, err := server.CombinedOutput()
	if server.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), "GATEWAY_AUTH_KEY_FILE: ") {
		t.Errorf("got %v and %q, expected exit code 2 and an error that names the variable", err, output)
	}
}
