//go:build e2e

package e2e

import (
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
)

const s3Identities = `{"identities":[{"name":"test","actions":["Admin"],"credentials":[{"accessKey":"AKID","secretKey":"the-secret-key"}]}]}`

const s3Spec = `
openapi: 3.1.0
info: {title: S3, version: "1"}
paths:
  /{bucket}:
    parameters: [&bucket {name: bucket, in: path, required: true, schema: {type: string}}]
    put: {operationId: createBucket}
    get: {operationId: listObjects, parameters: [{name: prefix, in: query, schema: {type: string}}]}
  /{bucket}/{key}:
    parameters: [*bucket, {name: key, in: path, required: true, schema: {type: string}}]
    put: {operationId: putObject, requestBody: {content: {text/plain: {schema: {type: string}}}}}
`

// startSeaweedFS returns the URLs of its S3 endpoint and of its filer, which serves the stored objects without a signature.
func startSeaweedFS(t *testing.T) (s3URL, filerURL string) {
	t.Helper()
	args := []string{"server", "-dir=" + t.TempDir(), "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=10",
		"-volume.max=20", "-volume.preStopSeconds=0", "-s3", "-s3.port.iceberg=0", "-s3.config=" + writeTempFile(t, "s3.json", s3Identities)}
	addresses := map[string]string{}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port", "s3.port.grpc"} {
		addresses[flag] = allocateAddress(t)
		_, port, _ := net.SplitHostPort(addresses[flag])
		args = append(args, "-"+flag+"="+port)
	}
	startServer(t, newCommand(t, "weed", args...), addresses["s3.port"])
	return "http://" + addresses["s3.port"], "http://" + addresses["filer.port"]
}

func TestS3ServerAcceptsSignedRequests(t *testing.T) {
	s3URL, filerURL := startSeaweedFS(t)
	callSigned := func(secretKey, tool, arguments string) (text string, isError bool) {
		cmd := newGatewayCommand(t, "--spec", writeTempFile(t, "s3.yaml", s3Spec), "--base-url", s3URL, "--aws-sigv4", "s3", "--keep-slashes", "key")
		cmd.Env = append(removeVariables(cmd.Env, "AWS_"), "AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE="+os.DevNull,
			"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=AKID", "AWS_SECRET_ACCESS_KEY="+secretKey)
		return callTool(t, connectStdio(t, cmd, discoverProtocolVersion), tool, arguments)
	}
	if text, isError := callSigned("another-key", "createBucket", `{"bucket":"reports"}`); !isError || !strings.Contains(text, "SignatureDoesNotMatch") {
		t.Fatalf("a wrong key returned %s, expected SignatureDoesNotMatch", text)
	}
	for _, step := range []struct{ tool, arguments, expected string }{
		{"createBucket", `{"bucket":"reports"}`, "200"},
		{"putObject", `{"bucket":"reports","key":"2027/q 1+é.txt","body":"revenue"}`, "200"},
		{"listObjects", `{"bucket":"reports","prefix":"2027/q 1+"}`, "<Key>2027/q 1+é.txt</Key>"},
	} {
		if text, isError := callSigned("the-secret-key", step.tool, step.arguments); isError || !strings.Contains(text, step.expected) {
			t.Fatalf("%s returned %s, expected %s", step.tool, text, step.expected)
		}
	}
	if stored := (restClient{baseURL: filerURL}).requireSuccess(t, http.MethodGet, "/buckets/reports/2027/q%201+%C3%A9.txt", ""); string(stored) != "revenue" {
		t.Errorf("the stored object is %q, expected revenue", stored)
	}
}
