//go:build e2e && unix

package e2e

import (
	"encoding/json"
	"net/http"
	"testing"
)

const deploymentWithSidecar = `{
	"metadata": {"name": "web"},
	"spec": {
		"selector": {"matchLabels": {"app": "web"}},
		"template": {
			"metadata": {"labels": {"app": "web"}},
			"spec": {"containers": [{"name": "app", "image": "app:1"}, {"name": "sidecar", "image": "proxy:1"}]}
		}
	}
}`

// listObjectNames returns the names of the objects in the collection at path, which the API server sorts.
func (s kubernetesServer) listObjectNames(t *testing.T, path string) []string {
	t.Helper()
	type object struct{ Metadata struct{ Name string } }
	var names []string
	for _, item := range requestJSON[struct{ Items []object }](t, s.restClient, http.MethodGet, path, "").Items {
		names = append(names, item.Metadata.Name)
	}
	return names
}

func TestKubernetes(t *testing.T) {
	server := startKubernetes(t)
	coreSession := server.connectGateway(t, "/openapi/v3/api/v1", "--tools", "all")

	t.Run("an image patch keeps the sidecar", func(t *testing.T) {
		const deploymentsPath = "/apis/apps/v1/namespaces/default/deployments"
		server.requireSuccess(t, http.MethodPost, deploymentsPath, deploymentWithSidecar)
		requireToolSuccess(t, server.connectGateway(t, "/openapi/v3/apis/apps/v1", "--tools", "all"), "patchAppsV1NamespacedDeployment",
			`{"namespace":"default","name":"web","body":{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:2"}]}}}}}`)
		type container struct{ Name, Image string }
		type podTemplate struct {
			Spec struct{ Containers []container }
		}
		deployment := requestJSON[struct {
			Spec struct{ Template podTemplate }
		}](t, server.restClient, http.MethodGet, deploymentsPath+"/web", "")
		assertEqual(t, "containers", []container{{"app", "app:2"}, {"sidecar", "proxy:1"}}, deployment.Spec.Template.Spec.Containers)
	})

	// The two spec versions describe IntOrString differently: oneOf in v3, a string with a format in v2.
	for serviceName, specPath := range map[string]string{"v2": "/openapi/v2", "v3": "/openapi/v3/api/v1"} {
		t.Run("targetPort keeps its JSON type with OpenAPI "+serviceName, func(t *testing.T) {
			requireToolSuccess(t, server.connectGateway(t, specPath), "call_write_operation", formatDispatchArguments("createCoreV1NamespacedService",
				`{"namespace":"default","metadata":{"name":"`+serviceName+`"},
				"spec":{"ports":[{"name":"a","port":"80","targetPort":8080},{"name":"b","port":81,"targetPort":"http"}]}}`))
			type servicePort struct{ TargetPort json.RawMessage }
			service := requestJSON[struct{ Spec struct{ Ports []servicePort } }](t, server.restClient, http.MethodGet,
				"/api/v1/namespaces/default/services/"+serviceName, "")
			assertEqual(t, "ports", []servicePort{{json.RawMessage(`8080`)}, {json.RawMessage(`"http"`)}}, service.Spec.Ports)
		})
	}

	t.Run("an empty selector deletes no collection", func(t *testing.T) {
		const configMapsPath, tool = "/api/v1/namespaces/default/configmaps", "deleteCoreV1CollectionNamespacedConfigMap"
		for _, name := range []string{"production", "staging"} {
			server.requireSuccess(t, http.MethodPost, configMapsPath, `{"metadata":{"name":"`+name+`","labels":{"stage":"`+name+`"}}}`)
		}
		for _, selector := range []string{"labelSelector", "fieldSelector"} {
			for _, value := range []string{`null`, `""`, `" "`, `[]`, `[""]`, `{}`} {
				assertToolError(t, coreSession, tool, `{"namespace":"default","`+selector+`":`+value+`}`, selector)
			}
		}
		assertEqual(t, "config maps", []string{"production", "staging"}, server.listObjectNames(t, configMapsPath))
		requireToolSuccess(t, coreSession, tool, `{"namespace":"default","labelSelector":"stage=staging"}`)
		assertEqual(t, "config maps", []string{"production"}, server.listObjectNames(t, configMapsPath))
	})

	// This is the reason for rejecting a blank selector.
	t.Run("the API server reads a blank selector as no filter", func(t *testing.T) {
		const configMapsPath = "/api/v1/namespaces/kube-public/configmaps"
		for _, query := range []string{"?labelSelector=", "?labelSelector=%20"} {
			server.requireSuccess(t, http.MethodPost, configMapsPath, `{"metadata":{"name":"settings"}}`)
			server.requireSuccess(t, http.MethodDelete, configMapsPath+query, "")
			assertEqual(t, "config maps after "+query, nil, server.listObjectNames(t, configMapsPath))
		}
	})

	t.Run("a dry run deletes nothing", func(t *testing.T) {
		const secretsPath, tool = "/api/v1/namespaces/default/secrets", "deleteCoreV1NamespacedSecret"
		server.requireSuccess(t, http.MethodPost, secretsPath, `{"metadata":{"name":"tls"}}`)
		requireToolSuccess(t, coreSession, tool, `{"namespace":"default","name":"tls","query_dryRun":"All"}`)
		requireToolSuccess(t, coreSession, tool, `{"namespace":"default","name":"tls","dryRun":"All","propagationPolicy":"Background"}`)
		// The API server ignores the query options of a DELETE that has a body.
		assertToolError(t, coreSession, tool, `{"namespace":"default","name":"tls","query_dryRun":"All","propagationPolicy":"Background"}`, "dryRun")
		assertEqual(t, "secrets", []string{"tls"}, server.listObjectNames(t, secretsPath))
	})

	t.Run("the spec index is an error that lists its documents", func(t *testing.T) {
		cmd := newGatewayCommand(t, append([]string{"tools"}, server.buildGatewayFlags("/openapi/v3")...)...)
		assertCommandFails(t, cmd, "/openapi/v3/apis/apps/v1")
	})
}
