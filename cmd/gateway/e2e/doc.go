// Package e2e tests the gateway binary against real external programs: FastAPI
// under uvicorn, Prefect, Gitea, Kubernetes, Vault, nginx, and the official MCP
// clients and tools.
//
// The tests have the build tag e2e and look for those programs on PATH:
//
//	eval "$(.ci/tools)"
//	make e2e
package e2e
